import { firstOf } from '../../columns/table.ts'
import { Edge } from '../graph/model.ts'
import { isFence, isWork, Kind, none } from '../../trace/model.ts'
import { Need, type DataFlow } from './data-flow.ts'
import { engineCount, engineOf } from './engines.ts'
import type { Holds } from './holds.ts'
import { cannotMove, type Stage } from './stage.ts'

/** One device's run, had nothing but true dependencies and its engines held any command back. */
export interface Ideal {
  readonly overlapNs: number
  /** How much less time the device would have been busy. */
  readonly savedNs: number
}

/**
 * Replays the stages' commands in the graph's order, each as early as its engine and its inputs allow, with a second
 * buffer wherever one is overwritten. That schedule is a possible one, so it never promises too much.
 * `daring` also drops the dependencies that may not be real.
 */
export function idealOf(holds: Holds, flow: DataFlow, stages: readonly Stage[], daring = false): Ideal[] {
  const { trace, graph } = holds
  const { kind, direction, queue, detail, length } = trace.commands
  const { order, commandCount, edgesEnd, edgeFrom, edgeType, inOrder } = graph
  const { dependencies, needs, fromWaitLists } = flow
  const durations = new Float64Array(length)
  const tracks = stages.map((stage) => tracksOf(holds, stage, durations))
  const tracksOfQueue = trace.queues.map(({ device }) => tracks[device].engines)
  const done = new Float64Array(length)
  // By in-order queue: what its markers and barriers waited for, and when all in it is done.
  const fenced = new Float64Array(trace.queues.length)
  const drained = new Float64Array(trace.queues.length)

  for (let i = 0; i < order.length; i++) {
    const command = order[i]
    if (command >= commandCount) continue
    const q = queue[command]
    let ready = 0
    if (dependencies) {
      for (let d = firstOf(dependencies.end, command); d < dependencies.end[command]; d++) {
        const needed = needs[d] === Need.result || (needs[d] === Need.perhapsResult && !daring)
        if (needed) ready = Math.max(ready, done[dependencies.on[d]])
      }
      if (kind[command] === Kind.unmap && detail[command] !== none) ready = Math.max(ready, done[detail[command]])
    }
    if (fromWaitLists) {
      ready = Math.max(ready, fenced[q])
      for (let edge = firstOf(edgesEnd, command); edge < edgesEnd[command]; edge++) {
        const explicit = edgeType[edge] & (Edge.waitList | Edge.barrier | Edge.drain)
        if (explicit && edgeFrom[edge] < commandCount) ready = Math.max(ready, done[edgeFrom[edge]])
      }
      if (inOrder[q] && isFence(kind[command])) {
        fenced[q] = ready
        ready = Math.max(ready, drained[q])
      }
    }
    if (durations[command] > 0 && isWork(kind[command])) {
      ready = tracksOfQueue[q][engineOf(kind[command], direction[command])].run(ready, durations[command])
    }
    done[command] = ready
    drained[q] = Math.max(drained[q], ready)
  }

  return tracks.map(({ engines, busyNs }) => {
    const idealBusyNs = unionNs(engines)
    const overlapNs = engines[0].totalNs + unionNs(engines.slice(1)) - idealBusyNs
    return { overlapNs, savedNs: Math.max(busyNs - idealBusyNs, 0) }
  })
}

/** What one engine does: ascending, disjoint intervals. */
class Track {
  /** Start, end, start, end and so on. */
  readonly times: Float64Array
  length = 0
  totalNs = 0

  constructor(commands: number) {
    this.times = new Float64Array(2 * commands)
  }

  /** Returns the end. */
  run(readyNs: number, durationNs: number): number {
    this.totalNs += durationNs
    if (this.length > 0 && readyNs <= this.times[this.length - 1]) return (this.times[this.length - 1] += durationNs)
    this.times[this.length++] = readyNs
    return (this.times[this.length++] = readyNs + durationNs)
  }
}

/**
 * Fills in how long each command takes its engine. Commands that ran together on one engine share that time, and the
 * maps of set-up and tear-down take none: they cannot move. Nor does compilation.
 */
function tracksOf({ trace }: Holds, stage: Stage, durations: Float64Array): { engines: Track[]; busyNs: number } {
  const { kind, direction, startNs, endNs } = trace.commands
  const { work } = stage
  const counts = new Uint32Array(engineCount)
  const freeNs = new Float64Array(engineCount).fill(stage.startNs)
  let busyUntil = stage.startNs
  let busyNs = 0
  for (let i = 0; i < work.length; i++) {
    const command = work[i]
    const end = Math.min(endNs[command], stage.endNs)
    if (cannotMove(stage, kind[command], startNs[command], end)) continue
    const engine = engineOf(kind[command], direction[command])
    counts[engine]++
    durations[command] = Math.max(end - Math.max(startNs[command], freeNs[engine]), 0)
    freeNs[engine] = Math.max(freeNs[engine], end)
    busyNs += Math.max(end - Math.max(startNs[command], busyUntil), 0)
    busyUntil = Math.max(busyUntil, end)
  }
  for (const [command, excessNs] of stage.compiling) {
    const droppedNs = Math.min(excessNs, durations[command])
    durations[command] -= droppedNs
    busyNs -= droppedNs
  }
  return { engines: Array.from(counts, (count) => new Track(count)), busyNs }
}

function unionNs(tracks: readonly Track[]): number {
  const next = new Uint32Array(tracks.length)
  let total = 0
  for (let until = 0; ;) {
    let first = none
    let start = Infinity
    for (let t = 0; t < tracks.length; t++) {
      if (next[t] === tracks[t].length || tracks[t].times[next[t]] >= start) continue
      first = t
      start = tracks[t].times[next[t]]
    }
    if (first === none) return total
    const end = tracks[first].times[next[first] + 1]
    next[first] += 2
    if (end <= until) continue
    total += end - Math.max(start, until)
    until = end
  }
}
