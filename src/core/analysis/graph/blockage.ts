import { runId } from '../../trace/ids.ts'
import { firstCommandSincePause } from '../../trace/pauses.ts'
import { firstOf } from '../../columns/table.ts'
import { isWork, none, Role, Status, type Trace } from '../../trace/model.ts'
import { awaitedEdges, Edge, type Precedence } from './model.ts'
import { firstObserved } from './observed.ts'
import { nodeOfEvent } from './precedence.ts'

/** What a chain of waits ends in, from the most telling to the least. */
const roots = ['user-event', 'running', 'unflushed', 'unfinished', 'driver'] as const

/** A thread that was in a call or a loop of polls when the trace ended. Failing those, one whose callback had not run. */
export interface Blockage {
  readonly call: number
  readonly sinceNs: number
  /** How long it has waited with no command ending. */
  readonly stalledNs: number
  /** Unfinished commands and user events, each waiting for the next. Empty when the root is the driver. */
  readonly chain: readonly number[]
  readonly root: (typeof roots)[number]
  /** How many commands wait for the chain's last node. */
  readonly behind: number
  /** A callback that has not returned or, behind a user event, the call that set one which has not run. */
  readonly callback?: Pick<Blockage, 'call' | 'chain' | 'root'>
}

const blockingEdges = awaitedEdges | Edge.blockingWrite
/** Each blocked thread costs a search of the graph. */
const mostThreads = 16

/** The most telling first. */
export function findBlockages(trace: Trace, graph: Precedence): Blockage[] {
  const { role, target, enterNs, exitNs } = trace.calls
  const waits = openWaits(trace).slice(0, mostThreads)
  if (waits.length === 0 && !role.includes(Role.setCallback)) return []
  const unfinished = unfinishedNodes(trace, graph)
  const eventOf = (call: number) => nodeOfEvent(graph.commandCount, target[call])
  const namesEvent = (call: number) => role[call] === Role.poll || role[call] === Role.setCallback
  const pending = role.findIndex((one, call) => one === Role.setCallback && unfinished[eventOf(call)] === 1)
  const running = role.findIndex((one, call) => one === Role.callback && Number.isNaN(exitNs[call]))
  if (waits.length === 0 && pending !== none) {
    waits.push({ call: pending, sinceNs: exitNs.reduce((last, ns) => (ns > last ? ns : last), enterNs[pending]) })
  }
  const callbackFor = (call: number, root: Blockage['root']): Blockage['callback'] => {
    if (running !== none && root !== 'running') return { call: running, chain: [], root: 'driver' }
    if (pending === none || pending === call || root !== 'user-event') return undefined
    return { call: pending, ...chainFrom(trace, graph, unfinished, eventOf(pending)) }
  }
  const lastEndNs = trace.commands.endNs.reduce((last, end) => (end > last ? end : last), 0)
  const blockages = waits.map(({ call, sinceNs }) => {
    const start = namesEvent(call) ? eventOf(call) : graph.callOf.lastIndexOf(call)
    const { chain, root } = chainFrom(trace, graph, unfinished, start)
    const stalledNs = Math.max(0, trace.endNs - Math.max(sinceNs, lastEndNs))
    const behind = chain.length > 0 ? countBehind(graph, chain.at(-1)!) : 0
    return { call, sinceNs, stalledNs, chain, root, behind, callback: callbackFor(call, root) }
  })
  return blockages
    .filter(({ call, root }) => root !== 'driver' || !namesEvent(call))
    .sort((a, b) => roots.indexOf(a.root) - roots.indexOf(b.root) || a.sinceNs - b.sinceNs)
}

/** Each thread's innermost call that has not returned, or the loop of polls that it ended in. */
function openWaits({ calls, threads, endNs }: Trace): { call: number; sinceNs: number }[] {
  const { role, thread, enterNs, exitNs, length } = calls
  const open = new Int32Array(threads.length).fill(none)
  const firstPoll = new Int32Array(threads.length).fill(none)
  const last = new Int32Array(threads.length)
  for (let call = 0; call < length; call++) {
    const t = thread[call]
    if (Number.isNaN(exitNs[call]) && !Number.isNaN(enterNs[call]) && role[call] !== Role.callback) open[t] = call
    if (role[call] !== Role.poll) firstPoll[t] = none
    else if (firstPoll[t] === none) firstPoll[t] = call
    last[t] = call
  }
  return threads.flatMap((_, t) => {
    if (open[t] !== none) return { call: open[t], sinceNs: enterNs[open[t]] }
    // A thread that polled for a moment, long before the end, has gone on to something else.
    const sinceNs = enterNs[firstPoll[t]]
    return exitNs[last[t]] - sinceNs > endNs - exitNs[last[t]] ? { call: last[t], sinceNs } : []
  })
}

function unfinishedNodes(trace: Trace, graph: Precedence): Uint8Array {
  const { order, edgesEnd, edgeFrom, edgeType, commandCount, firstHostNode, flushedBy } = graph
  const { status, kind } = trace.commands
  const observedNs = firstObserved(trace, graph)
  const firstId = firstCommandSincePause(trace)
  const unfinished = new Uint8Array(graph.nodeCount)
  for (const node of order) {
    if (observedNs[node] < Infinity || (node < commandCount && status[node] <= 0)) continue
    // It may have been waited for in a pause, which only its event could deny.
    if (node < commandCount && status[node] === Status.unseen && runId(trace, 'commands', node) < firstId) continue
    // A barrier may have no event to tell its status, so only what it waits for can.
    if (node < commandCount)
      unfinished[node] = Number(isWork(kind[node]) || flushedBy[node] === none || status[node] !== Status.unseen)
    else if (node < firstHostNode) unfinished[node] = Number(mayBeUnset(trace, node - commandCount))
    for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
      if (edgeType[edge] & blockingEdges) unfinished[node] |= unfinished[edgeFrom[edge]]
    }
  }
  return unfinished
}

/** A user event from before a pause may have been set in it. */
function mayBeUnset(trace: Trace, event: number): boolean {
  const { setBy, createdBy } = trace.userEvents
  const lastPause = trace.pauses?.at(-1)
  return setBy[event] === none && !(lastPause && runId(trace, 'calls', createdBy[event]) < lastPause.nextCall)
}

function rootAt(trace: Trace, { commandCount, firstHostNode, flushedBy }: Precedence, node: number): Blockage['root'] {
  if (node >= firstHostNode) return 'driver'
  if (node >= commandCount)
    return trace.userEvents.createdBy[node - commandCount] === none ? 'unfinished' : 'user-event'
  const status = trace.commands.status[node]
  if (status === Status.running) return 'running'
  return flushedBy[node] === none && status !== Status.submitted ? 'unflushed' : 'unfinished'
}

/** The shortest way, through unfinished nodes, to the most telling one that waits for nothing. */
function chainFrom(
  trace: Trace,
  graph: Precedence,
  unfinished: Uint8Array,
  start: number,
): Pick<Blockage, 'chain' | 'root'> {
  if (!unfinished[start]) return { chain: [], root: 'driver' }
  const { edgesEnd, edgeFrom, edgeType } = graph
  const reachedFrom = new Int32Array(graph.nodeCount).fill(none)
  const reached = [start]
  let end = none
  let root: Blockage['root'] = 'driver'
  for (const node of reached) {
    let waits = false
    for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
      const from = edgeFrom[edge]
      if (!(edgeType[edge] & blockingEdges) || !unfinished[from]) continue
      waits = true
      if (reachedFrom[from] !== none) continue
      reachedFrom[from] = node
      reached.push(from)
    }
    // A command that runs waits for nothing, whatever the stale status of those before it says.
    const here = rootAt(trace, graph, node)
    if ((!waits || here === 'running') && roots.indexOf(here) < roots.indexOf(root)) [end, root] = [node, here]
  }
  const chain: number[] = []
  for (let node = end; node !== none; node = reachedFrom[node]) if (node < graph.firstHostNode) chain.push(node)
  return { chain: chain.reverse(), root }
}

function countBehind(
  { order, rank, edgesEnd, edgeFrom, edgeType, nodeCount, commandCount }: Precedence,
  root: number,
): number {
  const behind = new Uint8Array(nodeCount)
  behind[root] = 1
  let count = 0
  for (const node of order.subarray(rank[root] + 1)) {
    for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
      if (edgeType[edge] & awaitedEdges) behind[node] |= behind[edgeFrom[edge]]
    }
    if (node < commandCount) count += behind[node]
  }
  return count
}
