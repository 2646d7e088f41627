import { firstOf } from '../../columns/table.ts'

export interface Edges {
  readonly edgesEnd: Uint32Array
  readonly edgeFrom: Uint32Array
  readonly edgeType: Uint16Array
}

const unvisited = 2 ** 32 - 1
const visiting = 2 ** 32 - 2

/**
 * Puts every node after its predecessors, keeping to `preferred` where it can. No execution has a cycle, but a damaged
 * file can: the edges that close one are dropped.
 */
export function sortTopologically(edges: Edges, preferred: Uint32Array) {
  const { edgesEnd, edgeFrom } = edges
  const order = new Uint32Array(edgesEnd.length)
  const rank = new Uint32Array(edgesEnd.length).fill(unvisited)
  const suspended: number[] = []
  let placed = 0
  let cyclic = false
  for (let i = 0; i < preferred.length; i++) {
    let node = preferred[i]
    if (rank[node] !== unvisited) continue
    let edge = firstOf(edgesEnd, node)
    rank[node] = visiting
    for (;;) {
      if (edge < edgesEnd[node]) {
        const from = edgeFrom[edge++]
        if (rank[from] === visiting) cyclic = true
        if (rank[from] !== unvisited) continue
        suspended.push(node, edge)
        node = from
        edge = firstOf(edgesEnd, node)
        rank[node] = visiting
      } else {
        order[placed] = node
        rank[node] = placed++
        if (suspended.length === 0) break
        edge = suspended.pop()!
        node = suspended.pop()!
      }
    }
  }
  return { ...(cyclic ? forwardEdges(edges, rank) : edges), order, rank }
}

function forwardEdges({ edgesEnd, edgeFrom, edgeType }: Edges, rank: Uint32Array): Edges {
  let kept = 0
  for (let node = 0, edge = 0; node < edgesEnd.length; node++) {
    for (; edge < edgesEnd[node]; edge++) {
      if (rank[edgeFrom[edge]] >= rank[node]) continue
      edgeFrom[kept] = edgeFrom[edge]
      edgeType[kept++] = edgeType[edge]
    }
    edgesEnd[node] = kept
  }
  return { edgesEnd, edgeFrom: edgeFrom.subarray(0, kept), edgeType: edgeType.subarray(0, kept) }
}
