import type { RunDetails } from '../run/model.ts'
import type { Build } from '../trace/header.ts'
import { none, Role } from '../trace/model.ts'
import { pickRows, valueAt } from '../trace/pick.ts'
import { blockRows, scan, type TraceSource } from '../trace/source.ts'
import { formatBytes } from '../units.ts'
import { callStack, type StackFrame } from './call-stack.ts'
import { describeCall, describeMemory, eventLink, maxListed, type CallFacts, type LinkList } from './details.ts'
import { callSource, type Excerpt } from './source-excerpt.ts'

/** What a call acted on, as far as the recording says. */
interface Subject {
  readonly queue?: string
  readonly kernel?: string
  readonly memory?: string
  readonly build?: Build
  readonly events?: LinkList
  /** The last command that was put in `queue` before the call. */
  readonly lastEnqueued?: LinkList
}

export interface CallDetails extends CallFacts, Subject {
  readonly role: number
  /** The OpenCL error code that it returned. */
  readonly status: number
  /** Innermost first. Empty if none was recorded. */
  readonly stack: readonly StackFrame[]
  readonly source: Excerpt | null
}

export function callDetails(source: TraceSource, call: number, sources?: RunDetails['sources']): CallDetails {
  const [role, status, target, siteIndex] = (['role', 'status', 'target', 'site'] as const).map((column) =>
    valueAt(source, 'calls', column, call),
  )
  const site = source.header.sites[siteIndex]
  return {
    ...describeCall(source, call),
    ...(status === 0 || role === Role.build ? subjectOf(source, call, role, target) : {}),
    role,
    status,
    stack: callStack(source.header, site),
    source: site ? callSource(sources, site) : null,
  }
}

function subjectOf(source: TraceSource, call: number, role: number, target: number): Subject {
  const { queues, signatures, builds } = source.header
  switch (role) {
    case Role.poll:
    case Role.pollFinished:
    case Role.setUserEvent:
    case Role.setCallback:
    case Role.callback:
      return { events: linksTo(source, [target]) }
    case Role.create:
      return memorySubject(source, memoryMadeBy(source, call))
  }
  // Among events, this number is the first user event.
  if (target === none) return {}
  switch (role) {
    case Role.flush:
    case Role.finish:
      return { queue: queues[target].name, lastEnqueued: linksTo(source, lastEnqueued(source, call, target)) }
    case Role.wait: {
      const count = valueAt(source, 'eventLists', 'value', target)
      const { value } = source.load('eventLists', ['value'], target + 1, target + 1 + Math.min(count, maxListed))
      return { events: { ...linksTo(source, [...value]), count } }
    }
    case Role.setArgument:
      return { kernel: signatures[valueAt(source, 'kernels', 'signature', target)].name }
    case Role.build:
      return { build: builds?.[target] }
    case Role.free:
    case Role.destroyed:
      return memorySubject(source, target)
    default:
      return {}
  }
}

function linksTo(source: TraceSource, events: readonly number[]): LinkList {
  return { count: events.length, links: events.map((event) => eventLink(source, event)) }
}

function memorySubject(source: TraceSource, memory: number): Subject {
  if (memory === none) return {}
  const { name, size } = describeMemory(source, memory)
  return { memory: size >= 0 ? `${name} (${formatBytes(size)})` : name }
}

function memoryMadeBy(source: TraceSource, call: number): number {
  for (const { createdBy, first } of scan(source, 'memories', ['createdBy'])) {
    const row = createdBy.indexOf(call)
    if (row >= 0) return first + row
  }
  return none
}

/** One command, or none if there is none among the nearest calls. */
function lastEnqueued(source: TraceSource, call: number, queue: number): number[] {
  const first = Math.max(0, call - blockRows)
  const { role, target, enterNs } = source.load('calls', ['role', 'target', 'enterNs'], first, call + 1)
  // The calls of different threads are not stored in order of time.
  const commands = target.filter(
    (command, row) => role[row] === Role.enqueue && command !== none && enterNs[row] <= enterNs[call - first],
  )
  const last = pickRows(source, 'commands', ['queue'], commands).queue.lastIndexOf(queue)
  return last < 0 ? [] : [commands[last]]
}
