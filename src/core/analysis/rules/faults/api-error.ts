import { errorName } from '../../../trace/error-names.ts'
import { plainLine } from '../../../text.ts'
import { none, Role, type Trace } from '../../../trace/model.ts'
import { scan, type TraceSource } from '../../../trace/source.ts'
import { placeIds } from '../../../trace/places.ts'
import { runId } from '../../../trace/ids.ts'
import type { Segment } from '../../segments/model.ts'
import { describeCall, describeCommand, sentence } from '../../../trace/describe.ts'
import type { Rule } from './rule.ts'
import { Tally, type Words } from './tally.ts'

/** How a program learns what a device offers: no such device, compiler, image format, queue mode or cached binary. */
const refusals = new Set([-1, -2, -3, -10, -35, -42])
/** A failed compile or link is such a question too, if the program then builds something else. */
const buildFailures = new Set([-11, -15, -17, -43])

const fixes: Readonly<Record<string, string>> = {
  CL_MEM_OBJECT_ALLOCATION_FAILURE: 'The device ran out of memory: release buffers, or work in smaller chunks.',
  CL_OUT_OF_RESOURCES:
    'Look for an access out of bounds in the kernels before it; otherwise use a smaller work-group or less local memory.',
  CL_BUILD_PROGRAM_FAILURE: "Read the compiler's log with clGetProgramBuildInfo and CL_PROGRAM_BUILD_LOG.",
  CL_MISALIGNED_SUB_BUFFER_OFFSET:
    'Start each sub-buffer at a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN, which counts bits.',
  CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: 'Something that it waited for failed: mend the first failure.',
  CL_INVALID_VALUE: "Check the call's flags and pointers, and that its offset and size lie within the object.",
  CL_INVALID_MEM_OBJECT: 'Check that the buffer was created, and has not been released.',
  CL_INVALID_KERNEL_NAME: 'Check the name against the kernels in the program.',
  CL_INVALID_ARG_INDEX: "Check the index against the kernel's parameters, which count from 0.",
  CL_INVALID_ARG_SIZE: "Pass the size of the parameter's type: sizeof(cl_mem) for a buffer.",
  CL_INVALID_KERNEL_ARGS: 'Set every argument of the kernel before enqueueing it.',
  CL_INVALID_WORK_GROUP_SIZE:
    'Choose a local size that divides the global size and is within CL_KERNEL_WORK_GROUP_SIZE, or pass NULL.',
  CL_INVALID_EVENT_WAIT_LIST: 'List only live events, and pass NULL for the list exactly when its count is 0.',
  CL_INVALID_EVENT: 'Check that the event came from a successful enqueue, and has not been released.',
  CL_INVALID_BUFFER_SIZE: 'Ask for more than 0 bytes and no more than CL_DEVICE_MAX_MEM_ALLOC_SIZE.',
}

/** Programs release NULL as they would free it. */
const isRelease = (trace: Trace, call: number) => trace.strings[trace.calls.name[call]].startsWith('clRelease')

/** By function's name: the run's last call of it that succeeded. */
function lastSuccesses(source: TraceSource): Int32Array {
  const last = new Int32Array(source.header.strings.length).fill(none)
  for (const { status, name, exitNs, first } of scan(source, 'calls', ['status', 'name', 'exitNs'])) {
    for (let row = 0; row < status.length; row++)
      if (status[row] >= 0 && !Number.isNaN(exitNs[row])) last[name[row]] = first + row
  }
  return last
}

/** The first error in the log of a failed build, without the path of a temporary file. Null if there is no log. */
function compilerError({ calls, builds }: Trace, call: number): string | null {
  const log = calls.role[call] === Role.build && builds?.[calls.target[call]]?.log?.trim()
  if (!log) return null
  const lines = log.split('\n')
  const first = lines.find((line) => /\berror\b/i.test(line)) ?? lines[0]
  return plainLine(first.replace(/\S*\/tempfile[-_]\S*?:(?=\d)/, 'line ').trim(), 300)
}

function callWords(trace: Trace, call: number, handled: boolean): Words {
  const { status, name } = trace.calls
  const error = errorName(status[call])
  const said = compilerError(trace, call)
  const ifHandled = isRelease(trace, call)
    ? 'Nothing, if it released NULL. Otherwise look for a second release of one object, which can crash.'
    : 'Nothing, if the program was finding out what the device offers and has a fallback.'
  return {
    rule: 'api-error',
    severity: handled ? 'note' : 'error',
    message: `${describeCall(trace, call)} failed with ${error}${handled ? ', and the program went on to finish' : ''}.${said ? ` The compiler said: ${said}` : ''}`,
    fix: handled
      ? ifHandled
      : said
        ? 'Mend what the compiler reports. "queuescope stats RUN --by build", and Builds under Statistics in the window, have each log.'
        : (fixes[error] ??
          `Look ${error} up under ${trace.strings[name[call]]} in the specification, and check each call's result.`),
  }
}

function commandWords(trace: Trace, command: number, source: TraceSource): Words {
  const aborted = scan(source, 'userEvents', ['status']).some(({ status }) => status.some((code) => code < 0))
  const error = errorName(trace.commands.status[command])
  return {
    rule: 'api-error',
    severity: 'error',
    message: sentence(`${describeCommand(trace, command, { queue: true })} ended with ${error}.`),
    fix: aborted
      ? 'The program set a user event to an error, which ends every command that waits for it. Set it to CL_COMPLETE to let them run.'
      : `${fixes[error] ?? 'Mend the first failure: what waits for a failed command never runs.'} clFinish can succeed even so; the event's status tells.`,
  }
}

/** A call or a command failed. */
export const apiError: Rule = ({ source, circumstances }) => {
  const [calls, commands] = [new Tally(), new Tally()]
  const places = placeIds(source.header)
  let successes: Int32Array | undefined

  function addCall(trace: Trace, call: number): void {
    const { status, name, site, target } = trace.calls
    const recovered = () => (successes ??= lastSuccesses(source))[name[call]] > runId(trace, 'calls', call)
    const harmless =
      refusals.has(status[call]) || isRelease(trace, call) || (buildFailures.has(status[call]) && recovered())
    const handled = circumstances.status === 'complete' && harmless
    const key = (((places[site[call]] ?? none) + 1) * trace.strings.length + name[call]) * 2 ** 15 - status[call]
    const command = trace.commands.call[target[call]] === call ? target[call] : none
    const problem = calls.problem(Number(handled), key, () => callWords(trace, call, handled))
    problem.add(trace, command)
    if (command === none) problem.occursIn(trace, call)
  }

  function add({ trace, own }: Segment): void {
    const { status, call } = trace.commands
    const callStatus = trace.calls.status
    for (let row = own.firstCall; row < own.endCall; row++) if (callStatus[row] < 0) addCall(trace, row)
    for (let command = own.firstCommand; command < own.endCommand; command++) {
      // One that failed in its own call has been reported with that.
      if (status[command] >= 0 || callStatus[call[command]] < 0) continue
      commands.problem(0, status[command], () => commandWords(trace, command, source)).add(trace, command)
    }
  }
  return { add, result: () => [...calls.findings(), ...commands.findings()] }
}
