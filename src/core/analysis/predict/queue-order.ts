import { firstOf } from '../../columns/table.ts'
import { isFence, Kind, none } from '../../trace/model.ts'
import type { SegmentFacts } from '../attribution/device-work.ts'
import { enginesPerDevice, type Machine } from './machine.ts'
import type { SingleChange } from './model.ts'
import type { Plan } from './plan.ts'
import type { Require } from './prerequisites.ts'

/** Orders commands by their queues: as the driver ran them, or with a mixed queue split into one for each engine. */
export class QueueOrder {
  readonly #segment: SegmentFacts
  readonly #engine: Int8Array
  readonly #plan: Plan
  readonly #splits: boolean
  readonly #dropsWaits: boolean
  readonly #require: Require
  // By queue.
  readonly #serialized: Uint8Array
  readonly #lastWork: Int32Array
  /** The last command that holds back all parts of a split queue. */
  readonly #fence: Int32Array
  /** By queue and engine: the newest command of each part of a split queue. */
  readonly #newest: Int32Array

  constructor(
    segment: SegmentFacts,
    { engine }: Machine,
    plan: Plan,
    changes: ReadonlySet<SingleChange>,
    require: Require,
  ) {
    const { length } = segment.trace.queues
    this.#segment = segment
    this.#engine = engine
    this.#plan = plan
    this.#splits = changes.has('split-queues')
    this.#dropsWaits = changes.has('drop-needless-waits')
    this.#require = require
    this.#serialized = serializedQueues(segment, engine)
    this.#lastWork = new Int32Array(length).fill(none)
    this.#fence = new Int32Array(length).fill(none)
    this.#newest = new Int32Array(length * enginesPerDevice).fill(none)
  }

  /** Whether `command` still follows the one before it in its in-order queue. */
  stillFollows(previous: number, command: number): boolean {
    return !this.#isInSplitQueue(command) || !this.#plan.inScope[previous] || this.#engine[command] === none
  }

  add(command: number): void {
    const q = this.#segment.trace.commands.queue[command]
    const engine = this.#engine[command]
    if (engine !== none && this.#isInSplitQueue(command)) {
      this.#require(this.#newest[q * enginesPerDevice + engine], command)
      this.#require(this.#fence[q], command)
      this.#lastWork[q] = this.#newest[q * enginesPerDevice + engine] = command
      return
    }
    if (this.#splits && this.#plan.mixedQueues[q] && this.#segment.readiness.graph.inOrder[q]) {
      this.requireAllOf(q, command)
      if (this.#holdsBackAllParts(command)) this.#fence[q] = command
    }
    if (engine === none) return
    if (this.#serialized[q]) this.#require(this.#lastWork[q], command)
    this.#lastWork[q] = command
  }

  /** Makes `node` wait for every part of a queue that has been split. */
  requireAllOf(queue: number, node: number): void {
    for (let engine = 0; engine < enginesPerDevice; engine++)
      this.#require(this.#newest[queue * enginesPerDevice + engine], node)
  }

  #isInSplitQueue(command: number): boolean {
    const { inScope, mixedQueues } = this.#plan
    return this.#splits && inScope[command] === 1 && mixedQueues[this.#segment.trace.commands.queue[command]] === 1
  }

  /** A bare marker only marks its place, and a fence that is dropped as needless orders nothing. */
  #holdsBackAllParts(command: number): boolean {
    if (!this.#isInSplitQueue(command)) return true
    const { kind, waitsEnd } = this.#segment.trace.commands
    const onlyMarks = kind[command] === Kind.marker && waitsEnd[command] === firstOf(waitsEnd, command)
    return !onlyMarks && !(this.#dropsWaits && isFence(kind[command]))
  }
}

/** By queue: 1 if it is out of order, yet ran its commands one at a time in the order given, as some drivers do. */
function serializedQueues({ trace, readiness }: SegmentFacts, engine: Int8Array): Uint8Array {
  const { queue, startNs, endNs, length } = trace.commands
  const serialized = readiness.graph.inOrder.map((inOrder) => 1 - inOrder)
  const busyUntil = new Float64Array(serialized.length)
  for (let command = 0; command < length; command++) {
    if (engine[command] === none) continue
    if (startNs[command] < busyUntil[queue[command]]) serialized[queue[command]] = 0
    busyUntil[queue[command]] = endNs[command]
  }
  return serialized
}
