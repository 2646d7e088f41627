import { firstOf } from '../../columns/table.ts'
import { Edge, type Graph } from '../graph/model.ts'
import { isFence, none, type Trace } from '../../trace/model.ts'

/**
 * Of everything that the graph puts before a command, what finished last. Markers and barriers order commands and time
 * nothing, so these columns see through them to the commands behind.
 */
export interface Predecessors {
  /** By command: the one before it in its in-order queue. */
  readonly inQueue: Int32Array
  /** By command: the last to finish of those that it follows by a wait list or a barrier. */
  readonly waitedFor: Int32Array
  /** By command: the last call to set a user event that it waits for. */
  readonly setBy: Int32Array
  /** The calls in which a thread learned that something had finished, ascending, and the last such command. */
  readonly waitingCalls: Uint32Array
  readonly awaited: Int32Array
}

/** The orderings that a program asks for by events, as against those that a queue implies. */
export const explicitEdges = Edge.waitList | Edge.barrier | Edge.drain
/** The ways in which a thread learns that something has finished. */
export const learningEdges = Edge.hostWait | Edge.blockingWrite | Edge.callback | Edge.poll

export function findPredecessors(trace: Trace, graph: Graph): Predecessors {
  const { kind, endNs } = trace.commands
  const { enterNs } = trace.calls
  const { order, edgesEnd, edgeFrom, edgeType, callOf, commandCount, firstHostNode, nodeCount } = graph
  const inQueue = new Int32Array(commandCount).fill(none)
  const waitedFor = new Int32Array(nodeCount).fill(none)
  const setBy = new Int32Array(commandCount).fill(none)

  // An untimed command may have ended at any time, so it counts as last if it was enqueued last.
  const later = (a: number, b: number) => {
    if (a === none || b === none) return Math.max(a, b)
    return endNs[a] > endNs[b] ? a : endNs[b] > endNs[a] ? b : Math.max(a, b)
  }
  const laterCall = (a: number, b: number) => (b === none || (a !== none && enterNs[a] >= enterNs[b]) ? a : b)
  const lastBehind = (node: number) => {
    if (node >= commandCount) return waitedFor[node]
    return isFence(kind[node]) ? later(inQueue[node], waitedFor[node]) : node
  }

  for (let i = 0; i < nodeCount; i++) {
    const node = order[i]
    for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
      const from = edgeFrom[edge]
      const type = edgeType[edge]
      if (node >= commandCount) {
        if (type & learningEdges) waitedFor[node] = later(waitedFor[node], lastBehind(from))
      } else if (type & explicitEdges) {
        waitedFor[node] = later(waitedFor[node], lastBehind(from))
        if (from >= commandCount) setBy[node] = laterCall(setBy[node], callOf[from])
        else if (isFence(kind[from])) setBy[node] = laterCall(setBy[node], setBy[from])
      } else if (type & Edge.queueOrder) {
        inQueue[node] = isFence(kind[from]) ? inQueue[from] : from
        if (!isFence(kind[from])) continue
        waitedFor[node] = later(waitedFor[node], waitedFor[from])
        setBy[node] = laterCall(setBy[node], setBy[from])
      }
    }
  }

  const waitingCalls = new Uint32Array(nodeCount - firstHostNode)
  const awaited = new Int32Array(waitingCalls.length)
  let count = 0
  for (let node = firstHostNode; node < nodeCount; node++) {
    if (callOf[node] === none) continue
    waitingCalls[count] = callOf[node]
    awaited[count++] = waitedFor[node]
  }
  return { inQueue, waitedFor, setBy, waitingCalls: waitingCalls.subarray(0, count), awaited }
}
