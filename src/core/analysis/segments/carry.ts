import { firstOf } from '../../columns/table.ts'
import { runId, type Position } from '../../trace/ids.ts'
import { none, Role } from '../../trace/model.ts'
import { condense } from '../graph/condense.ts'
import { awaitedEdges } from '../graph/model.ts'
import { chainsOf } from '../graph/reach.ts'
import { hostNode, noPast, withNodes, type Past, type ReplayState } from '../graph/span.ts'
import type { GatheredRows, OtherRows } from './excerpt.ts'
import type { LeftOut, Segment } from './model.ts'
import type { Plan } from './plan.ts'
import { selectCarried } from './selection.ts'

/** What a segment takes over from before its span, by the run's ids. */
export interface Carried {
  readonly rows: OtherRows
  readonly past: Past
  readonly leftOut: LeftOut
}

export const nothingCarried: Carried = {
  rows: {},
  past: noPast,
  leftOut: { accesses: [], maps: false, unfinished: false },
}

/** A segment, at the place where the next one's span begins. */
export interface Boundary {
  readonly segment: Segment
  /** The past that the segment itself was built on. */
  readonly past: Past
  readonly state: ReplayState
  /** In the segment's rows. */
  readonly end: Position
  readonly plan: Plan
  readonly nextSpan: number
  /** `SegmentSizes.carried`. */
  readonly quota: number
}

export function carryOver(boundary: Boundary): Carried {
  const { segment, end, quota } = boundary
  const { trace, graph } = segment
  const { commandCount, firstHostNode } = graph
  const chainOf = chainsOf(graph, awaitedEdges)
  const { fate, calls, knowledge, unordered, forgotten, observedNs, awaited, leftOut } = selectCarried(
    boundary,
    chainOf,
  )
  const condensed = condense(graph, chainOf, fate, [...unordered.values()], 4 * quota)
  const { nodes, indexOf, groupEnds, incomplete, edgesEnd, edgeFrom, edgeType } = condensed
  const queueEnds = new Map(unordered.keys().map((queue, group) => [queue, groupEnds[group]]))

  const rows = { commands: [] as number[], accesses: [] as number[], userEvents: [] as number[] }
  const event = new Int32Array(nodes.length).fill(hostNode)
  const call = new Int32Array(nodes.length).fill(none)
  const { accessesEnd } = trace.commands
  const keepsCall = (row: number) => Number.isNaN(trace.calls.exitNs[row]) || trace.calls.role[row] === Role.callback
  nodes.forEach((node, i) => {
    if (node === none) return
    if (node < commandCount) {
      rows.commands.push((event[i] = runId(trace, 'commands', node)))
      for (let a = firstOf(accessesEnd, node); a < accessesEnd[node]; a++) rows.accesses.push(trace.ids.accesses[a])
      if (graph.flushedBy[node] < end.call) call[i] = runId(trace, 'calls', graph.flushedBy[node])
    } else if (node < firstHostNode) {
      event[i] = ~runId(trace, 'userEvents', node - commandCount)
      rows.userEvents.push(~event[i])
    } else if (keepsCall(graph.callOf[node])) call[i] = runId(trace, 'calls', graph.callOf[node])
  })
  const accesses = forgotten.map((accesses) => ({
    ...accesses,
    witness: graph.inOrder[accesses.queue] ? indexOf[accesses.witness] : (queueEnds.get(accesses.queue) ?? none),
  }))
  return {
    rows: { ...rows, calls: [...call, ...calls.map((row) => runId(trace, 'calls', row))] },
    past: {
      edgesEnd,
      edgeFrom,
      edgeType,
      event,
      call,
      observedNs: Float64Array.from(nodes, (node) => observedNs[node] ?? Infinity),
      awaited: Uint8Array.from(nodes, (node) => awaited[node] ?? 0),
      incomplete,
      queueEnds,
      knowledge: withNodes(knowledge, (node) => indexOf[node]),
    },
    leftOut: { ...leftOut, accesses },
  }
}

/** A past with the rows of an excerpt in place of the run's ids. */
export function pastIn({ commands, userEvents, calls }: GatheredRows, past: Past): Past {
  const rowOfEvent = (event: number) =>
    event >= 0 ? commands.numbering.rowOf(event) : ~userEvents.numbering.rowOf(~event)
  return {
    ...past,
    event: past.event.map((event) => (event === hostNode ? event : rowOfEvent(event))),
    call: calls.numbering.rowsOf(past.call),
  }
}
