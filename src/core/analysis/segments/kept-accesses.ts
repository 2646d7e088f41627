import { firstOf } from '../../columns/table.ts'
import { runId } from '../../trace/ids.ts'
import { Access, none } from '../../trace/model.ts'
import { Fate } from '../graph/condense.ts'
import { likelyEdges } from '../graph/model.ts'
import type { Knowledge } from '../graph/span.ts'
import type { Boundary } from './carry.ts'
import { mostWitnesses, PlaceList, type ForgottenAccesses } from './forgotten.ts'
import { liveAccesses } from './live-accesses.ts'

/** Each thread or callback that goes on takes one bit of a small integer. */
const mostSources = 30

/**
 * Keeps the commands whose accesses later ones may meet: first those that may yet race, then the latest of the rest.
 * Gives what may race and found no room. There, each `witness` is a node of this segment's graph.
 */
export function keepAccesses(
  at: Boundary,
  fate: Uint8Array,
  knowledge: Knowledge,
  chainOf: Uint32Array,
): ForgottenAccesses[] {
  const { segment, end, quota } = at
  const { trace, graph } = segment
  const { latest, hidden, repeated } = liveAccesses(segment, end.command, chainOf, quota / 4)
  const keepCommands = (accesses: readonly number[], most: number) => {
    const left: number[] = []
    for (const access of accesses) {
      const command = graph.footprints.commandOf[access]
      if (fate[command] === Fate.kept) continue
      if (most-- > 0) fate[command] = Fate.kept
      else left.push(access)
    }
    return left
  }
  keepCommands(repeated, Infinity)
  keepCommands(hidden.slice(0, quota / 4), Infinity)
  if (latest.length <= quota && segment.leftOut.accesses.length === 0) {
    keepCommands(latest, quota)
    return []
  }
  const settled = settledTest(at, knowledge)
  const isSettled = (access: number) => settled(graph.footprints.commandOf[access])
  const unsettled = latest.filter((access) => !isSettled(access))
  const left = keepCommands(unsettled, quota)
  keepCommands(
    latest
      .values()
      .filter(isSettled)
      .take(Math.max(quota - unsettled.length, 0))
      .toArray(),
    Infinity,
  )

  const lists = new Map<number, { witness: number; reads: PlaceList; writes: PlaceList }>()
  for (const { queue, witness, reads, writes } of segment.leftOut.accesses) {
    const node = witness === none ? none : graph.carried.nodes[witness]
    if (!settled(node)) lists.set(queue, { witness: node, reads: new PlaceList(reads), writes: new PlaceList(writes) })
  }
  for (const access of left) {
    const command = graph.footprints.commandOf[access]
    const own = trace.commands.queue[command]
    const queue = lists.has(own) || lists.size < mostWitnesses ? own : none
    if (!lists.has(queue)) lists.set(queue, { witness: none, reads: new PlaceList(), writes: new PlaceList() })
    const list = lists.get(queue)!
    list.witness = Math.max(list.witness, command)
    list[trace.accesses.mode[access] & Access.write ? 'writes' : 'reads'].add(segment, access)
  }
  return Array.from(lists, ([queue, { witness, reads, writes }]) => {
    if (graph.inOrder[queue]) fate[witness] = Fate.kept
    return { queue, witness, reads: reads.intervals(), writes: writes.intervals() }
  })
}

/** Tells whether a node comes before whatever any thread or callback enqueues from here on, so that it cannot race. */
function settledTest(at: Boundary, { known, callbacks, knownWhenRegistered }: Knowledge): (node: number) => boolean {
  const { segment, plan, nextSpan } = at
  const { order, edgesEnd, edgeFrom, edgeType, nodeCount } = segment.graph
  const { threads } = segment.trace
  const sources = new Set([
    ...knownWhenRegistered.values(),
    ...callbacks.values().flatMap((open) => open.map((one) => one.known)),
  ])
  const endCall = runId(segment.trace, 'calls', at.end.call - 1) + 1
  const unborn = new Map(
    plan.handOvers
      .filter(({ call, to }) => call >= endCall && !plan.firstThreads.has(to))
      .map(({ from, to }) => [to, from]),
  )
  for (let thread = 0; thread < threads.length; thread++) {
    if (plan.lastSpanOfThread[thread] >= nextSpan) sources.add(known.get(unborn.get(thread) ?? thread) ?? none)
  }
  if (sources.has(none) || sources.size > mostSources) return () => false
  const leadsTo = new Int32Array(nodeCount)
  sources.values().forEach((node, bit) => (leadsTo[node] = 1 << bit))
  for (let i = order.length - 1; i >= 0; i--) {
    for (let edge = firstOf(edgesEnd, order[i]); edge < edgesEnd[order[i]]; edge++) {
      if (edgeType[edge] & likelyEdges) leadsTo[edgeFrom[edge]] |= leadsTo[order[i]]
    }
  }
  const all = (1 << sources.size) - 1
  return (node) => leadsTo[node] === all
}
