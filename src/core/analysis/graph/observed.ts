import { firstOf } from '../../columns/table.ts'
import { none, Role, type Trace } from '../../trace/model.ts'
import { Edge, type Precedence } from './model.ts'

/** By node: when any host thread first knew that it had finished, by a wait, a poll or a callback; else Infinity. */
export function firstObserved({ calls }: Trace, graph: Precedence): Float64Array {
  const { order, edgesEnd, edgeFrom, edgeType, callOf, firstHostNode } = graph
  const { role, enterNs, exitNs } = calls
  const observedNs = new Float64Array(graph.nodeCount).fill(Infinity)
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
      if (edgeType[edge] !== Edge.threadLife && observedNs[node] < observedNs[from]) observedNs[from] = observedNs[node]
    }
  }
  return observedNs
}
