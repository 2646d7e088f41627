import { firstOf } from '../../columns/table.ts'
import { none, Role, type Trace } from '../../trace/model.ts'
import { awaitedEdges, Edge, observedEdges, type Precedence } from './model.ts'

/** By node: when any host thread first knew that it had finished, by a wait, a poll or a callback; else Infinity. */
export function firstObserved({ calls }: Trace, graph: Precedence): Float64Array {
  const { order, edgesEnd, edgeFrom, edgeType, callOf, firstHostNode } = graph
  const { role, enterNs, exitNs } = calls
  const observedNs = new Float64Array(graph.nodeCount).fill(Infinity)
  graph.carried.nodes.forEach((node, i) => (observedNs[node] = graph.carried.observedNs[i]))
  for (let i = order.length - 1; i >= 0; i--) {
    const node = order[i]
    const call = node < firstHostNode ? none : callOf[node]
    if (call !== none) {
      const learnedNs = role[call] === Role.callback ? enterNs[call] : exitNs[call]
      if (Number.isNaN(learnedNs)) continue
      observedNs[node] = Math.min(observedNs[node], learnedNs)
    }
    for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
      const from = edgeFrom[edge]
      if (edgeType[edge] & observedEdges && observedNs[node] < observedNs[from]) observedNs[from] = observedNs[node]
    }
  }
  return observedNs
}

const neededEdges = awaitedEdges | Edge.blockingWrite | Edge.poll | Edge.callback

/** Whether a wait or a poll that needs `node` needs this predecessor too. A user event needs the callback that sets it. */
export function isNeeded({ calls }: Trace, graph: Precedence, node: number, edge: number): boolean {
  if (graph.edgeType[edge] & neededEdges) return true
  const isUserEvent = node >= graph.commandCount && node < graph.firstHostNode
  return (
    isUserEvent &&
    graph.edgeType[edge] === Edge.program &&
    calls.role[graph.callOf[graph.edgeFrom[edge]]] === Role.callback
  )
}

/** By node: 1 if a wait or a poll among the host nodes before `endHostNode` needed it, or an earlier one did. */
export function awaitedByHost(trace: Trace, graph: Precedence, endHostNode: number): Uint8Array {
  const { calls } = trace
  const { order, edgesEnd, edgeFrom, callOf, firstHostNode, carried } = graph
  const awaited = new Uint8Array(graph.nodeCount)
  carried.nodes.forEach((node, i) => (awaited[node] = carried.awaited[i]))
  for (let node = firstHostNode; node < endHostNode; node++) {
    if (callOf[node] !== none && calls.role[callOf[node]] !== Role.callback) awaited[node] = 1
  }
  for (let i = order.length - 1; i >= 0; i--) {
    const node = order[i]
    if (!awaited[node]) continue
    for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
      if (isNeeded(trace, graph, node, edge)) awaited[edgeFrom[edge]] = 1
    }
  }
  return awaited
}
