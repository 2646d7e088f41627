import { firstAbove } from '../../columns/order.ts'
import { firstOf } from '../../columns/table.ts'
import { Access, none } from '../../trace/model.ts'
import { baseOf } from '../graph/footprints.ts'
import { likelyEdges } from '../graph/model.ts'
import type { Segment } from './model.ts'

/** Ascending and apart: begin, end, begin, end and so on. They are places on the axis of `placeOf`. */
type Intervals = Float64Array

/**
 * Accesses of one queue that may still race, and that there was no room to carry. A later command that follows the
 * witness, or that keeps clear of these places, cannot race with them. Any other leaves the race search incomplete.
 */
export interface ForgottenAccesses {
  /** `none` for the accesses of all the queues beyond `mostWitnesses`. */
  readonly queue: number
  /** An index in `graph.carried.nodes` of a node that follows them all, or `none`. */
  readonly witness: number
  readonly reads: Intervals
  readonly writes: Intervals
}

export const mostWitnesses = 30
const mostIntervals = 256

/**
 * A byte of an access, on one axis for all memory of the run. Host addresses are positive. Each root memory has one
 * unit of the negative side.
 */
function placeOf({ trace, graph }: Segment, access: number, byte: number): number {
  const { memories, ids } = trace
  const space = graph.footprints.space[access]
  if (space >= memories.length) return (space - memories.length) * 2 ** 48 + baseOf(trace, access) + byte
  const share = memories.size[space] > 0 ? Math.min(byte / memories.size[space], 1) : Number(byte > 0)
  return share - ids.memories[space] - 1
}

/** The places of some accesses, widened where that keeps their number down. */
export class PlaceList {
  readonly #begins: number[] = []
  readonly #ends: number[] = []
  /** For the host's and the device's side: the latest interval. */
  readonly #latest = [none, none]

  constructor(intervals: Intervals = new Float64Array()) {
    intervals.forEach((bound, i) => (i % 2 === 0 ? this.#begins : this.#ends).push(bound))
  }

  add(segment: Segment, access: number): void {
    const begin = placeOf(segment, access, segment.trace.accesses.begin[access])
    const end = placeOf(segment, access, segment.trace.accesses.end[access])
    const side = Number(begin < 0)
    const latest = this.#latest[side]
    // A stream of fresh memory would otherwise need a long sort.
    const slack = this.#begins.length > 2 * mostIntervals ? 8 * (end - begin) : 0
    if (latest !== none && begin <= this.#ends[latest] + slack && end >= this.#begins[latest] - slack) {
      this.#begins[latest] = Math.min(this.#begins[latest], begin)
      this.#ends[latest] = Math.max(this.#ends[latest], end)
    } else {
      this.#begins.push(begin)
      this.#latest[side] = this.#ends.push(end) - 1
    }
  }

  /** Only the widest gaps stay open. */
  intervals(): Intervals {
    const [begins, ends] = [this.#begins, this.#ends].map((bounds) => Float64Array.from(bounds).sort())
    if (begins.length === 0) return begins
    // On the device's side a gap counts in memories, each of which weighs as much as a mebibyte.
    const gaps = begins.subarray(1).map((begin, i) => (begin - ends[i]) * (ends[i] <= 0 ? 2 ** 20 : 1))
    const widestClosed = Math.max(gaps.toSorted().at(-mostIntervals) ?? 0, 0)
    const bounds = [begins[0]]
    gaps.forEach((gap, i) => gap > widestClosed && bounds.push(ends[i], begins[i + 1]))
    return Float64Array.of(...bounds, ends.at(-1)!)
  }
}

function meets(intervals: Intervals, begin: number, end: number): boolean {
  const next = firstAbove(intervals, begin)
  return next % 2 === 1 || intervals[next] < end
}

/** Whether one of the segment's own commands may race with an access that was not carried. */
export function mayRaceWithForgotten(segment: Segment): boolean {
  const forgotten = segment.leftOut.accesses
  if (forgotten.length === 0) return false
  const { trace, graph, own } = segment
  const { order, edgesEnd, edgeFrom, edgeType } = graph
  /** By node: a bit for each witness that it follows. */
  const follows = new Int32Array(graph.nodeCount)
  forgotten.forEach(({ witness }, bit) => witness !== none && (follows[graph.carried.nodes[witness]] |= 1 << bit))
  for (let i = 0; i < order.length; i++) {
    for (let edge = firstOf(edgesEnd, order[i]); edge < edgesEnd[order[i]]; edge++) {
      if (edgeType[edge] & likelyEdges) follows[order[i]] |= follows[edgeFrom[edge]]
    }
  }
  const { accessesEnd } = trace.commands
  const { mode, begin, end } = trace.accesses
  for (let access = firstOf(accessesEnd, own.firstCommand); access < firstOf(accessesEnd, own.endCommand); access++) {
    const followed = follows[graph.footprints.commandOf[access]]
    const from = placeOf(segment, access, begin[access])
    const to = placeOf(segment, access, end[access])
    for (let bit = 0; bit < forgotten.length; bit++) {
      if (followed & (1 << bit) || !(mode[access] & (Access.read | Access.write))) continue
      const { reads, writes } = forgotten[bit]
      if (meets(writes, from, to) || (mode[access] & Access.write && meets(reads, from, to))) return true
    }
  }
  return false
}
