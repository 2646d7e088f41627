// Writes the repetitive half of the capture library from the table of functions and the stream's format.
import { maxCommands } from '../../../core/limits.ts'
import { supervisorMark } from '../recording/supervised.ts'
import { controlFile } from '../stream/control.ts'
import { deviceNumbers, deviceTexts } from '../opencl/device-notes.ts'
import * as format from '../stream/format.ts'
import { launcherVariables } from '../stream/identity.ts'
import { extensionFunctions, noSlot, type ExtensionFunction } from './extension-functions.ts'
import { functions, type OpenClFunction } from './functions.ts'

/** Names the folder for the streams in the captured program's environment. */
export const spoolVariable = 'QUEUESCOPE_SPOOL'
/** A file in that folder, made once any process has enqueued a command. */
const commandsMark = 'has-commands'

const namesOf = ({ parameters }: OpenClFunction) => parameters.split(', ').map((one) => /\w+$/.exec(one)![0])

const constants = (prefix: string, values: Readonly<Record<string, number>>) =>
  Object.entries(values).map(([name, value]) => `#define ${prefix}_${name} ${value}`)

/** For `describe_device`. */
const devicePairs = (sort: string, queries: Readonly<Record<string, number>>) =>
  Object.entries(queries)
    .map(([key, query]) => `${sort}_PAIR("${key}", ${query})`)
    .join(' ')

/** The `struct part` initializers for a layout in `apis`. */
function partsOf(layout: string, spec: OpenClFunction): string[] {
  const words: string[] = []
  const lists: string[] = []
  for (const [, name, length, rest] of layout.matchAll(/(\w+)(?:\[(\d)\])?(\.\.\.)?/g)) {
    const given = spec.words?.[name]
    if (rest) lists.push(given ?? `LIST(${name}, ${name}Count)`)
    else if (!length) words.push(given ?? name)
    else {
      const element = given ?? (namesOf(spec).includes(name) ? `${name} ? ${name}[$i] : 0` : `${name}$i`)
      for (let index = 0; index < Number(length); index++) words.push(element.replaceAll('$i', String(index)))
    }
  }
  return words.length ? [`WORDS(${words.map((word) => `WORD((${word}))`).join(', ')})`, ...lists] : lists
}

/** What every enqueue adds to its wrapper: an event if the command is to be timed, and the start of its record. */
function enqueueSteps(name: string, spec: OpenClFunction) {
  const has = (parameter: string) => namesOf(spec).includes(parameter)
  const count = has('waits') ? 'waits ? waitsCount : 0' : '0'
  const bytes = has('size') ? 'size' : has('region') ? 'region ? region[0] * region[1] * region[2] : 0' : '0'
  const fields = [
    `.work = ${spec.work ?? `transfer_work(API_${name}, ${bytes})`}`,
    has('waits') && `.waits = waits, .wait_count = ${count}`,
    has('blocking') && '.blocking = blocking',
    '.program_has_event = taken',
    /Marker|Barrier/.test(name) && `.follows_queue = !(${count})`,
  ]
  const flags = [
    '(enqueue.blocking ? ENQUEUE_blocking : 0)',
    '(taken ? ENQUEUE_eventTaken : 0)',
    '(enqueue.timed ? 0 : ENQUEUE_skipped)',
    '(enqueue.watched ? 0 : ENQUEUE_unwatched)',
  ]
  return {
    before: [
      has('event') ? '' : 'handle *event = NULL;',
      'bool taken = event;',
      'handle ownEvent = NULL;',
      `struct enqueue enqueue = {${fields.filter(Boolean).join(', ')}};`,
      'prepare_enqueue(&enqueue, queue);',
      'if (!taken && enqueue.watched) event = &ownEvent;',
    ],
    parts: [`WORDS(WORD(queue), ${flags.join(' | ')}, enqueue.wait_count)`, 'LIST(enqueue.waits, enqueue.wait_count)'],
    after: 'finish_enqueue(&enqueue, error, taken && !error ? *event : ownEvent, enter, exit);',
  }
}

/** Statements that call the driver and leave `error` and, unless the function returns its error, `result`. */
function driverCall(name: string, spec: OpenClFunction): string[] {
  const names = namesOf(spec)
  const call = (spec.instead ?? `real.${name}($all)`).replace('$all', names.join(', '))
  if (!spec.returns) return [`cl_int error = ${call};`]
  if (spec.returns === 'void') return [`${call};`, 'cl_int error = CL_SUCCESS;']
  if (!names.includes('errorOut')) return [`void *result = ${call};`, 'cl_int error = CL_SUCCESS;']
  return [
    'cl_int ownError = CL_SUCCESS;',
    'if (!errorOut) errorOut = &ownError;',
    `void *result = ${call};`,
    'cl_int error = *errorOut;',
  ]
}

const partsList = (parts: readonly string[]) => (parts.length ? `PARTS(${parts.join(', ')})` : 'NULL, 0')

const hasResult = ({ returns }: OpenClFunction) => returns !== undefined && returns !== 'void'

const returning = (spec: OpenClFunction) =>
  spec.returns === 'void' ? 'return;' : `return ${hasResult(spec) ? 'result' : 'error'};`

const block = (statements: readonly (string | false | undefined)[]) => statements.filter(Boolean).join('\n  ')

function whilePaused(name: string, spec: OpenClFunction): string {
  const { paused } = spec
  const enqueues = name.startsWith('clEnqueue')
  const words = partsOf(format.apis[name as format.ApiName], spec)
  const note = (result: string) =>
    `note_paused_call(API_${name}, ${result}, ${partsList(enqueues ? ['WORDS(WORD(queue), 0, 0)', ...words] : words)});`
  const call = [enqueues && 'leave_unprofiled(find_queue(queue));', ...driverCall(name, spec), spec.returned]
  if (paused === 'release') return block([note('0'), ...call, returning(spec)])
  if (paused !== 'creation') return block([...call, paused && `if (!error) ${paused}`, returning(spec)])
  return block([
    spec.before,
    ...call,
    enqueues && hasResult(spec) && 'mapped = result;',
    `if (!error) ${note(hasResult(spec) && !enqueues ? 'WORD(result)' : '0')}`,
    spec.after,
    returning(spec),
  ])
}

/** With `symbol`, it is for a function that the program got by name; see `struct recorded_extension`. */
function wrapper(name: string, spec: OpenClFunction, symbol?: string): string {
  const { noted = 'around', returns = 'cl_int' } = spec
  const enqueue = name.startsWith('clEnqueue') ? enqueueSteps(name, spec) : undefined
  const layout = noted === 'never' ? '' : format.apis[name as format.ApiName]
  const parts = partsList([...(enqueue?.parts ?? []), ...partsOf(layout, spec)])
  const result = enqueue ? 'error || !event ? 0 : WORD(*event)' : hasResult(spec) ? 'WORD(result)' : '0'
  const maps = enqueue && hasResult(spec)
  const whole = noted === 'after' || noted === 'brief'
  const exit = noted === 'brief' ? 'brief_call_exit(enter)' : 'now_ns()'
  const probing = (...statements: string[]) => (noted === 'never' ? [] : statements)
  const body = block([
    'if (!__atomic_load_n(&loader_adopted, __ATOMIC_ACQUIRE)) adopt_loader();',
    spec.first,
    maps && 'void *mapped = NULL;',
    noted !== 'never' && `if (is_paused()) {\n  ${whilePaused(name, spec)}\n  }`,
    ...probing('struct probe probe;', 'bool probed = is_probe_due();', 'if (probed) start_probe(&probe);'),
    !symbol && (noted !== 'never' || /\bsite\b/.test(spec.instead ?? '')) && 'void *site = CALL_SITE();',
    ...(enqueue?.before ?? []),
    spec.before,
    noted === 'around' && `${enqueue ? 'uint64_t enter = ' : ''}enter_call(API_${name}, site, ${parts});`,
    whole && 'uint64_t enter = now_ns();',
    spec.entered,
    ...probing('if (probed) probe.ns += now_ns();'),
    ...driverCall(name, spec),
    ...probing('if (probed) probe.ns -= now_ns();'),
    spec.returned,
    noted === 'around' && `uint64_t exit = leave_call(error, ${result}, ${maps ? 'result' : 'NULL'});`,
    whole && `write_call(RECORD_call, API_${name}, &(struct call){site, enter, ${exit}, error, ${result}}, ${parts});`,
    enqueue?.after,
    spec.after,
    ...probing('if (probed) finish_probe(&probe);'),
    returning(spec),
  ])
  const head = symbol
    ? `static ${returns} ${symbol}(${returns} (*driver)(${spec.parameters}), void *site, ${spec.parameters})`
    : `EXPORT ${returns} ${name}(${spec.parameters})`
  return `${head} {\n  ${body}\n}\n`
}

/** The parameters of a function in each `enum revision` that it is wrapped in. */
const revisionsOf = ({ revised, parameters, earlierParameters = parameters }: ExtensionFunction) =>
  revised ? { WITHOUT_PROPERTIES: earlierParameters, WITH_PROPERTIES: parameters } : { ANY_REVISION: parameters }

function extensionSource(): string {
  const variants = Object.entries(extensionFunctions).flatMap(([name, spec]) =>
    Object.entries(revisionsOf(spec)).map(([revision, parameters]) => {
      const symbol = `${name}_${revision}`
      const code = wrapper(name, { instead: 'driver($all)', ...spec, parameters }, symbol)
      return { code, row: `  {"${name}", ${revision}, ${symbol}},` }
    }),
  )
  const table = [
    'const struct recorded_extension recorded_extensions[] = {',
    ...variants.map(({ row }) => row),
    '{0}};',
  ]
  return `${['#include "recorder.h"', ...variants.map(({ code }) => code), ...table].join('\n')}\n`
}

/** The name of what stands in for the function where the loader lacks it, and its definition if it needs its own. */
function standIn(name: string, spec: OpenClFunction): { name: string; definition?: string } {
  if (!namesOf(spec).includes('errorOut')) return { name: spec.returns ? 'missing_pointer' : 'missing_status' }
  const body = 'if (errorOut) *errorOut = CL_INVALID_OPERATION; return NULL;'
  return { name: `missing_${name}`, definition: `static void *missing_${name}(${spec.parameters}) { ${body} }` }
}

function hook(name: string, spec: OpenClFunction): string {
  const intercepting = spec.noted === 'unwrapped' ? 'NULL' : name
  const perLoader = spec.instead?.includes('IN_CALLERS_LOADER') ?? false
  return `  {"${name}", ${spec.slot}, ${intercepting}, (void **)&real.${name}, ${standIn(name, spec).name}, ${perLoader}},`
}

/** By file name. */
export function generatedSources(): Record<string, string> {
  const entries = [...Object.entries(functions), ...Object.entries(extensionFunctions)].filter(
    ([, { slot }]) => slot !== noSlot,
  )
  const names = [
    `#define COMMANDS_MARK "${commandsMark}"`,
    `#define SUPERVISOR_MARK "${supervisorMark}"`,
    `#define STREAM_EXTENSION "${format.streamExtension}"`,
  ]
  const header = [
    '#include "generated_names.h"',
    `#define SPOOL_VARIABLE "${spoolVariable}"`,
    `#define LAUNCHER_VARIABLES ${launcherVariables.map((name) => `"${name}"`).join(', ')}`,
    `#define DEVICE_PAIRS ${devicePairs('TEXT', deviceTexts)} ${devicePairs('NUMBER', deviceNumbers)}`,
    `#define STREAM_MAGIC "${format.streamMagic}"`,
    `#define STREAM_VERSION ${format.streamVersion}`,
    `#define MAX_ARGUMENT_BYTES ${format.maxArgumentBytes}`,
    `#define MAX_COMMANDS ${maxCommands}`,
    `#define CONTROL_FILE "${controlFile}"`,
    `#define API_COUNT ${format.apiNames.length}`,
    `#define HOOK_COUNT ${entries.length}`,
    ...constants('RECORD', format.RecordType),
    ...constants('STATE', format.RecordingState),
    ...constants('RANGE', format.RangeStep),
    ...constants('NOTICE', format.Notice),
    ...constants('ENQUEUE', format.EnqueueFlag),
    ...constants('API', format.Api),
    'struct functions {',
    ...entries.map(([name, { returns = 'cl_int', parameters }]) => `  ${returns} (*${name})(${parameters});`),
    '};',
  ]
  const source = [
    '#include "recorder.h"',
    ...entries.filter(([, spec]) => spec.noted !== 'unwrapped').map(([name, spec]) => wrapper(name, spec)),
    'static cl_int missing_status(void) { return CL_INVALID_OPERATION; }',
    'static void *missing_pointer(void) { return NULL; }',
    ...entries.flatMap(([name, spec]) => standIn(name, spec).definition ?? []),
    'const struct hook hooks[] = {',
    ...entries.map(([name, spec]) => hook(name, spec)),
    '};',
  ]
  return {
    'generated_names.h': `${names.join('\n')}\n`,
    'generated.h': `${header.join('\n')}\n`,
    'generated_extensions.c': extensionSource(),
    'generated.c': `${source.join('\n')}\n`,
  }
}
