import type { Graph } from '../graph/model.ts'
import { CommandFlag, none, type Trace } from '../../trace/model.ts'
import { findOccupancy, type Occupancy } from './occupancy.ts'
import { findPredecessors, type Predecessors } from './predecessors.ts'
import { HostCalls } from './host.ts'
import { queuesWith } from '../device/traits.ts'

export type WaitReason = 'not-enqueued' | 'not-submitted' | 'queue-order' | 'event' | 'not-started' | 'unknown'

/** A time that holds nothing back. The axis starts at zero. */
export const never = -1

/** Submitting takes a driver about this long even when nothing holds it up. */
const promptNs = 20_000

/** When each thing that a command needs was there. None is later than its START. `Readiness.of` fills it. */
export class Constraints {
  enqueuedNs = never
  /** `never` unless submission came clearly after all else. */
  submittedNs = never
  queueNs = never
  waitNs = never
  userEventNs = never
  /** The latest of these times, apart from `submittedNs`. */
  submittableNs = never
  /** The latest of them all. */
  readyNs = never
  /** Something that may have held it is not on record. */
  blind = false
  /** Which of these came last: never `not-started`. */
  last: WaitReason = 'unknown'
}

/** What held each command back, worked out on demand from a few columns. */
export class Readiness {
  readonly trace: Trace
  readonly graph: Graph
  readonly predecessors: Predecessors
  readonly occupancy: Occupancy
  readonly host: HostCalls
  readonly #commands: Pick<
    Trace['commands'],
    'queue' | 'flags' | 'call' | 'queuedNs' | 'submitNs' | 'startNs' | 'endNs'
  >
  readonly #enterNs: Float64Array
  readonly #exitNs: Float64Array
  // By queue.
  readonly #errorNs: Float64Array
  readonly #joined: Uint8Array
  readonly #stampsSubmitWhenReady: Uint8Array
  readonly #submitsAtOnce: Uint8Array
  readonly #constraints = new Constraints()

  constructor(trace: Trace, graph: Graph) {
    const { queue, flags, call, queuedNs, submitNs, startNs, endNs } = trace.commands
    const devices = trace.queues.map(({ device }) => trace.devices[device])
    this.trace = trace
    this.graph = graph
    this.predecessors = findPredecessors(trace, graph)
    this.occupancy = findOccupancy(trace)
    this.host = new HostCalls(trace, this.predecessors)
    this.#commands = { queue, flags, call, queuedNs, submitNs, startNs, endNs }
    this.#enterNs = trace.calls.enterNs
    this.#exitNs = trace.calls.exitNs
    this.#errorNs = Float64Array.from(devices, ({ clock }) => clock.errorNs)
    this.#joined = Uint8Array.from(devices, ({ clock }) => Number(clock.joined))
    this.#stampsSubmitWhenReady = queuesWith(trace, 'stampsSubmitWhenReady')
    this.#submitsAtOnce = queuesWith(trace, 'submitsAtOnce')
  }

  /** For a timed command. The next use overwrites the result. */
  of(command: number): Constraints {
    const { inQueue, waitedFor, setBy } = this.predecessors
    const { startNs, endNs } = this.#commands
    const start = startNs[command]
    const held = this.#constraints
    const enqueuedNs = this.#enqueuedNs(command)
    const queueNs = inQueue[command] === none ? never : endNs[inQueue[command]]
    const waitNs = waitedFor[command] === none ? never : endNs[waitedFor[command]]
    const userEventNs = setBy[command] === none ? never : this.#enterNs[setBy[command]]
    held.blind = Number.isNaN(enqueuedNs + queueNs + waitNs + userEventNs)
    const enqueued = (held.enqueuedNs = upTo(start, enqueuedNs))
    const queued = (held.queueNs = upTo(start, queueNs))
    const eventNs = later((held.waitNs = upTo(start, waitNs)), (held.userEventNs = upTo(start, userEventNs)))
    const submittableNs = (held.submittableNs = later(later(enqueued, queued), eventNs))
    const submittedNs = (held.submittedNs = held.blind ? never : this.#lateSubmission(command, submittableNs))
    const readyNs = (held.readyNs = later(submittableNs, submittedNs))
    if (readyNs === never) held.last = 'unknown'
    else if (readyNs === submittedNs) held.last = 'not-submitted'
    else if (readyNs === eventNs) held.last = 'event'
    else held.last = readyNs === queued ? 'queue-order' : 'not-enqueued'
    return held
  }

  /** The command that kept the device from a ready one, or `none` if the driver only took its time. */
  occupiedBy(command: number, readyNs: number): number {
    const { startNs, endNs } = this.#commands
    const other = this.occupancy.behind[command]
    // It counts only if the start followed its end more closely than it followed being ready.
    return other !== none && endNs[other] - readyNs > startNs[command] - endNs[other] ? other : none
  }

  /** The call that enqueued a command, if its times can be held against the device's. */
  callOf(command: number): number {
    return this.#joined[this.#commands.queue[command]] ? this.#commands.call[command] : none
  }

  /** The call that had flushed a command by `timeNs`, or `none`. */
  flushBy(command: number, timeNs: number): number {
    const flush = this.graph.flushedBy[command]
    return this.trace.has.synchronization && flush !== none && this.#enterNs[flush] <= timeNs ? flush : none
  }

  /** Without host calls, all that is known of a thread is that a blocking command ends before the next is enqueued. */
  blockingBefore(command: number): number {
    return command > 0 && this.#commands.flags[command - 1] & CommandFlag.blocking ? command - 1 : none
  }

  #enqueuedNs(command: number): number {
    const queuedNs = this.#commands.queuedNs[command]
    const call = this.callOf(command)
    if (call === none) return queuedNs
    if (Number.isNaN(queuedNs)) return this.#enterNs[call]
    // Some drivers stamp QUEUED long after the call.
    const latest = this.#exitNs[call] + this.#errorNs[this.#commands.queue[command]]
    return queuedNs > latest ? latest : queuedNs
  }

  #lateSubmission(command: number, othersNs: number): number {
    const { queue, submitNs, startNs } = this.#commands
    const errorNs = this.#errorNs[queue[command]]
    if (this.#submitsAtOnce[queue[command]] || !(submitNs[command] > othersNs + promptNs + errorNs)) return never
    const flush = this.graph.flushedBy[command]
    const flushNs = flush === none || !this.trace.has.synchronization ? Infinity : this.#enterNs[flush]
    if (this.#stampsSubmitWhenReady[queue[command]] && flushNs > submitNs[command] + errorNs) return never
    const submittedNs = Math.min(flushNs, submitNs[command], startNs[command])
    return submittedNs > othersNs + promptNs + errorNs ? submittedNs : never
  }
}

/** For times that are never NaN. `Math.max` would have to check for that. */
const later = (a: number, b: number): number => (a > b ? a : b)

function upTo(limit: number, time: number): number {
  return time > limit ? limit : time >= 0 ? time : never
}
