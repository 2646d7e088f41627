import { firstOf } from '../../columns/table.ts'
import { firstAbove } from '../../columns/order.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { CommandFlag, isFence, isWork, Kind, none } from '../../trace/model.ts'
import { engineCount, engineOf } from '../device/device-model.ts'
import { Need } from './data-flow.ts'
import { cannotMove, isOwn, type DeviceWork, type SegmentFacts } from './device-work.ts'
import { EngineTracks } from './engine-tracks.ts'
import { explicitEdges } from './predecessors.ts'

/** One device's run, had nothing but true dependencies and its engines held any command back. */
export interface Ideal {
  readonly busyNs: number
  readonly overlapNs: number
  /** The time on each engine, which is the same as in the recording. */
  readonly engineNs: readonly number[]
}

/** The recorded work that a schedule can move. */
export interface MovableWork {
  /** The time in which the device did any of it. */
  busyNs: number
  /** The part of it that was pageable transfers. */
  pageableNs: number
}

/**
 * Replays the commands in the graph's order, each as early as its engine and its inputs allow, with a second buffer
 * wherever one is overwritten. That schedule is a possible one, so it never promises too much.
 */
export class IdealSchedule {
  readonly #header: TraceHeader
  #dropsUncertain = false
  #tracks: EngineTracks[]
  /** By in-order queue: what its markers and barriers waited for, and when all in it is done. */
  readonly #fencedNs: Float64Array
  readonly #drainedNs: Float64Array
  /** When each command of the previous segment was done. */
  #previous: { readonly ids: Int32Array; readonly doneNs: Float64Array } | null = null

  constructor(header: TraceHeader) {
    const { devices, queues } = header
    this.#header = header
    this.#tracks = devices.map(() => new EngineTracks())
    this.#fencedNs = new Float64Array(queues.length)
    this.#drainedNs = new Float64Array(queues.length)
  }

  /** A copy that from now on also drops the dependencies that may not be real. */
  bolder(): IdealSchedule {
    const copy = new IdealSchedule(this.#header)
    copy.#dropsUncertain = true
    copy.#tracks = this.#tracks.map((tracks) => tracks.copy())
    copy.#fencedNs.set(this.#fencedNs)
    copy.#drainedNs.set(this.#drainedNs)
    copy.#previous = this.#previous
    return copy
  }

  /** See `measureMovable` for `durationsNs`. */
  add(segment: SegmentFacts, durationsNs: Float64Array): void {
    const { trace, readiness, flow, firstOwn, endOwn, weight } = segment
    const { kind, direction, queue, detail } = trace.commands
    const { order, commandCount, edgesEnd, edgeFrom, edgeType, inOrder } = readiness.graph
    const { dependencies, needs, fromWaitLists } = flow
    const [fencedNs, drainedNs] = [this.#fencedNs, this.#drainedNs]
    const enginesOfQueue = trace.queues.map(({ device }) => this.#tracks[device].engines)
    const keepsUncertain = !this.#dropsUncertain
    const doneNs = this.#carriedOver(segment)

    for (let i = 0; i < order.length; i++) {
      const command = order[i]
      if (command < firstOwn || command >= endOwn) continue
      const q = queue[command]
      let ready = 0
      if (dependencies) {
        for (let d = firstOf(dependencies.end, command); d < dependencies.end[command]; d++) {
          const needed = needs[d] === Need.result || (needs[d] === Need.perhapsResult && keepsUncertain)
          if (needed) ready = Math.max(ready, doneNs[dependencies.on[d]])
        }
        if (kind[command] === Kind.unmap && detail[command] !== none) ready = Math.max(ready, doneNs[detail[command]])
      }
      if (fromWaitLists) {
        ready = Math.max(ready, fencedNs[q])
        for (let edge = firstOf(edgesEnd, command); edge < edgesEnd[command]; edge++) {
          if (edgeType[edge] & explicitEdges && edgeFrom[edge] < commandCount)
            ready = Math.max(ready, doneNs[edgeFrom[edge]])
        }
        if (inOrder[q] && isFence(kind[command])) {
          fencedNs[q] = ready
          ready = Math.max(ready, drainedNs[q])
        }
      }
      if (durationsNs[command] > 0 && isWork(kind[command])) {
        ready = enginesOfQueue[q][engineOf(kind[command], direction[command])].run(ready, weight * durationsNs[command])
      }
      doneNs[command] = ready
      if (ready > drainedNs[q]) drainedNs[q] = ready
    }
    for (const tracks of this.#tracks) tracks.trim()
    this.#previous = { ids: trace.ids.commands, doneNs }
  }

  result(device: number): Ideal {
    return this.#tracks[device].totals()
  }

  #carriedOver({ trace, firstOwn }: SegmentFacts): Float64Array {
    const doneNs = new Float64Array(trace.commands.length)
    const previous = this.#previous
    for (let command = 0; previous && command < firstOwn; command++) {
      const row = firstAbove(previous.ids, trace.ids.commands[command]) - 1
      if (previous.ids[row] === trace.ids.commands[command]) doneNs[command] = previous.doneNs[row]
    }
    return doneNs
  }
}

/**
 * Fills in how long each own command takes its engine, and adds to `movable`. Commands that ran together on one engine
 * share that time. The maps of set-up and tear-down take none, since they cannot move, and nor does compilation.
 */
export function measureMovable(work: DeviceWork, durationsNs: Float64Array, movable: MovableWork): void {
  const { kind, direction, flags, startNs, endNs } = work.trace.commands
  const { byStart } = work
  const freeNs = new Float64Array(engineCount).fill(work.startNs)
  let busyUntil = work.startNs
  let busyNs = 0
  let pageableNs = 0
  for (let i = 0; i < byStart.length; i++) {
    const command = byStart[i]
    const end = Math.min(endNs[command], work.endNs)
    if (cannotMove(work, kind[command], startNs[command], end)) continue
    const engine = engineOf(kind[command], direction[command])
    if (isOwn(work, command)) {
      durationsNs[command] = Math.max(end - Math.max(startNs[command], freeNs[engine]), 0)
      busyNs += Math.max(end - Math.max(startNs[command], busyUntil), 0)
      if (flags[command] & CommandFlag.pageable) pageableNs += durationsNs[command]
    }
    if (end > freeNs[engine]) freeNs[engine] = end
    if (end > busyUntil) busyUntil = end
  }
  for (const [command, excessNs] of work.compilingNs) {
    const droppedNs = Math.min(excessNs, durationsNs[command])
    durationsNs[command] -= droppedNs
    busyNs -= droppedNs
  }
  movable.busyNs += work.weight * busyNs
  movable.pageableNs += work.weight * pageableNs
}
