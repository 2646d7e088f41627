import type { Finding } from '../../run/summary.ts'
import type { DataFlow } from '../attribution/data-flow.ts'
import { firstOf } from '../../columns/table.ts'
import { describeCall, describeMemory, describeQueue } from '../../trace/describe.ts'
import { Kind, Role, kindNames, none, type Trace } from '../../trace/model.ts'
import { siteName } from '../../trace/names.ts'
import { formatBytes, plural } from '../../units.ts'
import type { Machine } from './machine.ts'
import type { SingleChange } from './model.ts'
import type { Plan } from './plan.ts'

export interface StepContext {
  readonly trace: Trace
  readonly flow: DataFlow
  readonly machine: Machine
  readonly plan: Plan
  /** 1 for each command between set-up and tear-down. */
  readonly inFocus: Uint8Array
  /** The trace holds the whole scope, so its counts are the scope's. */
  readonly isWhole: boolean
  readonly findings: readonly Finding[]
}

const mostNamed = 5
/** A loop shows all its kinds of command and dependency in its first rounds. */
const mostExamined = 10_000

function listed(names: Iterable<string>): string {
  const all = [...new Set(names)]
  return new Intl.ListFormat('en-GB').format(
    all.length > mostNamed ? [...all.slice(0, mostNamed - 1), `${all.length - mostNamed + 1} more`] : all,
  )
}

function marked(marks: Uint8Array): number[] {
  const rows: number[] = []
  for (let row = marks.indexOf(1); row >= 0 && rows.length < mostExamined; row = marks.indexOf(1, row + 1))
    rows.push(row)
  return rows
}

/** All commands like this one: `kernel "scale" (main.c:40)` or `the write (main.c:38)`. */
function sortOf(trace: Trace, command: number): string {
  const { kind, name, call } = trace.commands
  const site = siteName(trace, call[command])
  const noun =
    kind[command] === Kind.kernel ? `kernel "${trace.strings[name[command]]}"` : `the ${kindNames[kind[command]]}`
  return site ? `${noun} (${site})` : noun
}

/** The events that queue order and blocking calls have stood in for. */
function eventSteps({ trace, flow: { dependencies }, machine: { engine }, plan }: StepContext): string[] {
  if (!dependencies) return ['Keep every wait list as it is.']
  const { waitsEnd } = trace.commands
  const needs = new Map<string, Set<string>>()
  for (const command of marked(plan.inScope)) {
    const listedAlready = trace.waits.event.subarray(firstOf(waitsEnd, command), waitsEnd[command])
    for (let d = firstOf(dependencies.end, command); d < dependencies.end[command]; d++) {
      const earlier = dependencies.on[d]
      if (engine[earlier] === engine[command] || !plan.inScope[earlier] || listedAlready.includes(earlier)) continue
      const later = sortOf(trace, command)
      needs.set(later, (needs.get(later) ?? new Set()).add(sortOf(trace, earlier)))
    }
  }
  const steps = [...needs].map(
    ([later, earlier]) => `Give ${later} a wait list: the event of ${listed(earlier)} that last used its memory.`,
  )
  if (steps.length <= 2 * mostNamed) return steps
  return [...steps.slice(0, mostNamed), `Do likewise for ${steps.length - mostNamed} more commands that share memory.`]
}

const flushStep = 'Call clFlush on a queue after each enqueue whose event another queue waits for.'

function splitSteps(context: StepContext): string[] {
  const { trace, machine, plan } = context
  const work = marked(plan.inScope).filter((command) => machine.engine[command] !== none && context.inFocus[command])
  const steps = marked(plan.mixedQueues)
    .slice(0, mostNamed)
    .map((q) => {
      const byEngine = Map.groupBy(
        work.filter((command) => trace.commands.queue[command] === q),
        (command) => machine.engine[command],
      )
      const groups = [...byEngine.values()].map(
        (commands) => `one for ${listed(commands.map((command) => sortOf(trace, command)))}`,
      )
      return `Replace ${describeQueue(trace, q)} with in-order queues: ${groups.join('; ')}.`
    })
  return [...steps, ...eventSteps(context), flushStep]
}

function doubleSteps({ trace, flow, plan }: StepContext): string[] {
  const memories = [
    ...new Set(marked(plan.reuses).map((d) => trace.accesses.memory[flow.dependencies!.laterAccess[d]])),
  ]
  const bytes = memories.reduce((sum, memory) => sum + (trace.memories.size[memory] || 0), 0)
  return [
    `Create a twin of ${listed(memories.map((memory) => describeMemory(trace, memory)))} (${formatBytes(bytes)} more), and use each pair in turn. Whatever overwrites a buffer then waits only for that buffer's last users, two rounds back.`,
  ]
}

function unblockSteps(context: StepContext): string[] {
  const { trace, plan } = context
  const { enqueues = [], waits = [] } = Object.groupBy(marked(plan.blockers), (call) =>
    trace.calls.role[call] === Role.enqueue ? 'enqueues' : 'waits',
  )
  const named = (calls: number[]) => listed(calls.map((call) => describeCall(trace, call)))
  return [
    ...(enqueues.length > 0
      ? [
          `Pass CL_FALSE for blocking to ${named(enqueues)}, and leave each one's host memory alone until its event completes.`,
        ]
      : []),
    ...(waits.length > 0 ? [`Wait once, at the end, in place of ${named(waits)}.`] : []),
    ...eventSteps(context),
    flushStep,
  ]
}

function pinSteps({ trace, plan, isWhole }: StepContext): string[] {
  const count = plan.pageable.reduce((sum, mark) => sum + mark, 0)
  const sorts = listed(marked(plan.pageable).map((command) => sortOf(trace, command)))
  const inAll = isWhole ? `, ${plural(count, 'transfer')} in all,` : ''
  return [
    `Allocate the host memory of ${sorts}${inAll} as a CL_MEM_ALLOC_HOST_PTR buffer. Map it once, and use that pointer for the data itself.`,
  ]
}

/** What the user must do for each change. */
export const stepsOf: Readonly<Record<SingleChange, (context: StepContext) => string[]>> = {
  'split-queues': splitSteps,
  'double-buffers': doubleSteps,
  'non-blocking': unblockSteps,
  'pin-memory': pinSteps,
  'drop-needless-waits': ({ findings }) =>
    findings.filter(({ rule }) => rule === 'needless-wait').map(({ fix }) => fix),
}
