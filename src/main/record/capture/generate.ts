// Writes the repetitive half of the capture library from the table of functions and the stream's format.
import { maxCommands } from '../../../core/limits.ts'
import { supervisorMark } from '../recording/supervised.ts'
import * as format from '../stream/format.ts'
import { functions, type OpenClFunction } from './functions.ts'

/** Names the folder for the streams in the captured program's environment. */
export const spoolVariable = 'QUEUESCOPE_SPOOL'
/** A file in that folder, made once any process has enqueued a command. */
const commandsMark = 'has-commands'

const namesOf = ({ parameters }: OpenClFunction) => parameters.split(', ').map((one) => /\w+$/.exec(one)![0])

const constants = (prefix: string, values: Readonly<Record<string, number>>) =>
  Object.entries(values).map(([name, value]) => `#define ${prefix}_${name} ${value}`)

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

/** What every enqueue adds to its wrapper: an event even when the program wants none, and the start of its record. */
function enqueueSteps(names: readonly string[]) {
  const has = (name: string) => names.includes(name)
  const blocking = has('blocking') ? 'blocking' : 'false'
  const [waits, count] = has('waits') ? ['waits', 'waits ? waitsCount : 0'] : ['(handle *)NULL', '0']
  const flags = `(${blocking} ? ENQUEUE_blocking : 0) | (taken ? ENQUEUE_eventTaken : 0)`
  return {
    before: [
      has('event') ? '' : 'handle *event = NULL;',
      'bool taken = event;',
      'handle ownEvent = NULL;',
      'if (!taken) event = &ownEvent;',
      `if (${blocking}) queue_flushed(queue);`,
    ],
    parts: [`WORDS(WORD(queue), ${flags}, ${count})`, `LIST(${waits}, ${count})`],
    after: `if (!error) command_enqueued(queue, *event, taken, ${blocking});`,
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

function wrapper(name: string, spec: OpenClFunction): string {
  const { noted = 'around', returns = 'cl_int' } = spec
  const enqueue = name.startsWith('clEnqueue') ? enqueueSteps(namesOf(spec)) : undefined
  const layout = noted === 'never' ? '' : format.apis[name as format.ApiName]
  const pieces = [...(enqueue?.parts ?? []), ...partsOf(layout, spec)]
  const parts = pieces.length ? `PARTS(${pieces.join(', ')})` : 'NULL, 0'
  const hasResult = returns !== 'cl_int' && returns !== 'void'
  const result = enqueue ? 'error ? 0 : WORD(*event)' : hasResult ? 'WORD(result)' : '0'
  const body = [
    (noted !== 'never' || /\bsite\b/.test(spec.instead ?? '')) && 'void *site = CALL_SITE();',
    'if (!__atomic_load_n(&loader_adopted, __ATOMIC_ACQUIRE)) adopt_loader();',
    ...(enqueue?.before ?? []),
    spec.before,
    noted === 'around' && `enter_call(API_${name}, site, ${parts});`,
    noted === 'after' && 'uint64_t enter = now_ns();',
    ...driverCall(name, spec),
    noted === 'around' && `leave_call(error, ${result}, ${enqueue && hasResult ? 'result' : 'NULL'});`,
    noted === 'after' && `note_call(API_${name}, site, enter, error, ${result}, ${parts});`,
    enqueue?.after,
    enqueue && 'mark_first_command();',
    spec.after,
    returns !== 'void' && `return ${hasResult ? 'result' : 'error'};`,
  ]
  return `EXPORT ${returns} ${name}(${spec.parameters}) {\n  ${body.filter(Boolean).join('\n  ')}\n}\n`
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
  const entries = Object.entries(functions)
  const names = [
    `#define COMMANDS_MARK "${commandsMark}"`,
    `#define SUPERVISOR_MARK "${supervisorMark}"`,
    `#define STREAM_EXTENSION "${format.streamExtension}"`,
  ]
  const header = [
    '#include "generated_names.h"',
    `#define SPOOL_VARIABLE "${spoolVariable}"`,
    `#define STREAM_MAGIC "${format.streamMagic}"`,
    `#define STREAM_VERSION ${format.streamVersion}`,
    `#define MAX_ARGUMENT_BYTES ${format.maxArgumentBytes}`,
    `#define MAX_COMMANDS ${maxCommands}`,
    `#define HOOK_COUNT ${entries.length}`,
    ...constants('RECORD', format.RecordType),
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
    'generated.c': `${source.join('\n')}\n`,
  }
}
