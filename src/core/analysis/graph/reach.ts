import { firstOf } from '../../columns/table.ts'
import { none } from '../../trace/model.ts'
import { Edge, promisedEdges, type Precedence } from './model.ts'

export const Order = { unordered: 0, ordered: 1, undecided: 2 } as const

/** Searches may take this many times the graph's size in all, which keeps the worst case linear. */
const stepsPerElement = 24
const leastSteps = 20_000_000
const freeSteps = 12

/**
 * For each i, whether a path of edges of the types in `mask` leads from node `before[i]` to node `after[i]`.
 *
 * It equals a search backwards from each `after[i]`, which is how it starts, since most answers lie a few edges away.
 * The graph is cut into chains, and the steps are charged to the chain that they are taken on. A chain that has cost
 * as much as a sweep gets one, which settles every question about a path through it, and is never entered again.
 * So queues, threads and runs of barriers cost one sweep each at most, however wide an out-of-order queue is.
 */
export function orderOfPairs(graph: Precedence, before: Uint32Array, after: Uint32Array, mask = promisedEdges) {
  const answers = new Uint8Array(before.length).fill(Order.undecided)
  if (before.length === 0) return answers
  const { edgesEnd, edgeFrom, edgeType, rank, nodeCount } = graph
  const size = nodeCount + edgeFrom.length
  const chainOf = chainsOf(graph, mask)
  const joinOf = firstJoins(graph, mask)
  /** By chain: the steps taken on it, or -1 once it has been swept. */
  const cost = new Int32Array(nodeCount)
  const visitedFor = new Int32Array(nodeCount).fill(none)
  const pending = new Uint32Array(nodeCount)
  let stepsLeft = leastSteps + stepsPerElement * size
  let costly = none

  function search(pair: number): number {
    const source = before[pair]
    const sourceChain = chainOf[source]
    const sourceRank = rank[source]
    if (sourceRank >= rank[after[pair]]) return Order.unordered
    if (sourceChain === chainOf[after[pair]]) return Order.ordered
    if (cost[sourceChain] < 0 || cost[chainOf[after[pair]]] < 0) return Order.unordered
    pending[0] = after[pair]
    for (let head = 0, tail = 1; head < tail; head++) {
      const node = pending[head]
      if (node === joinOf[source]) return Order.ordered
      const first = firstOf(edgesEnd, node)
      const steps = 1 + edgesEnd[node] - first
      // The first few steps are free: no sweep would be cheaper, and they are allowed when the rest are spent.
      if (tail + steps > freeSteps) {
        if ((stepsLeft -= steps) < 0) return Order.undecided
        if ((cost[chainOf[node]] += steps) > size / 4) costly = chainOf[node]
      }
      for (let edge = first; edge < edgesEnd[node]; edge++) {
        const from = edgeFrom[edge]
        if (!(edgeType[edge] & mask) || rank[from] < sourceRank || visitedFor[from] === pair) continue
        if (chainOf[from] === sourceChain) return Order.ordered
        visitedFor[from] = pair
        if (cost[chainOf[from]] >= 0) pending[tail++] = from
      }
    }
    return Order.unordered
  }

  for (let pair = 0; pair < before.length; pair++) {
    if (answers[pair] === Order.undecided) answers[pair] = search(pair)
    if (costly === none) continue
    const { latestBefore, earliestAfter } = sweep(graph, mask, chainOf, costly)
    for (let other = pair + 1; other < before.length; other++) {
      const through = earliestAfter[before[other]] <= latestBefore[after[other]]
      if (through && before[other] !== after[other]) answers[other] = Order.ordered
    }
    cost[costly] = -1
    costly = none
  }
  if (graph.incomplete.length > 0 && answers.includes(Order.unordered)) {
    const behind = incompleteAncestors(graph)
    for (let pair = 0; pair < before.length; pair++) {
      // Neither of two nodes that follow the same incomplete one can be among its unknown predecessors.
      const alike = behind[before[pair]] === behind[after[pair]] && behind[after[pair]] !== several
      if (answers[pair] === Order.unordered && !alike) answers[pair] = Order.undecided
    }
  }
  return answers
}

const several = -2

/** By node: the one node of `graph.incomplete` that it is or follows, `none`, or `several`. */
function incompleteAncestors({ order, edgesEnd, edgeFrom, incomplete }: Precedence): Int32Array {
  const behind = new Int32Array(order.length).fill(none)
  for (const node of incomplete) behind[node] = node
  for (let i = 0; i < order.length; i++) {
    const node = order[i]
    for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
      const other = behind[edgeFrom[edge]]
      if (other !== none && other !== behind[node]) behind[node] = behind[node] === none ? other : several
    }
  }
  return behind
}

/** By node: its first successor that has many edges. A search that gets there need not go through them. */
function firstJoins({ order, edgesEnd, edgeFrom, edgeType }: Precedence, mask: number): Int32Array {
  const joinOf = new Int32Array(order.length).fill(none)
  for (let i = order.length - 1; i >= 0; i--) {
    const node = order[i]
    const first = firstOf(edgesEnd, node)
    if (edgesEnd[node] - first <= freeSteps) continue
    for (let edge = first; edge < edgesEnd[node]; edge++) if (edgeType[edge] & mask) joinOf[edgeFrom[edge]] = node
  }
  return joinOf
}

/** By node: the first node of its chain, a path along which each node has one successor. */
export function chainsOf({ order, edgesEnd, edgeFrom, edgeType, commandCount }: Precedence, mask: number): Uint32Array {
  const chainOf = new Uint32Array(order.length)
  // A queue's or thread's own next node has first claim, so that each stays one chain.
  const predecessor = new Int32Array(order.length).fill(none)
  const taken = new Uint8Array(order.length)
  const claim = (node: number, wanted: number) => {
    for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
      if (!(edgeType[edge] & wanted) || taken[edgeFrom[edge]]) continue
      predecessor[node] = edgeFrom[edge]
      taken[edgeFrom[edge]] = 1
      return
    }
  }
  for (let node = 0; node < order.length; node++)
    claim(node, mask & (node < commandCount ? Edge.queueOrder : Edge.program))
  for (let node = 0; node < order.length; node++) if (predecessor[node] === none) claim(node, mask & ~Edge.program)
  for (let i = 0; i < order.length; i++) {
    const node = order[i]
    chainOf[node] = predecessor[node] === none ? node : chainOf[predecessor[node]]
  }
  return chainOf
}

/** For every node, the ranks of the chain's last node that leads to it and of its first node that it leads to. */
function sweep({ order, edgesEnd, edgeFrom, edgeType }: Precedence, mask: number, chainOf: Uint32Array, chain: number) {
  const latestBefore = new Int32Array(order.length)
  const earliestAfter = new Int32Array(order.length).fill(order.length)
  for (let i = 0; i < order.length; i++) {
    const node = order[i]
    let latest = chainOf[node] === chain ? i : none
    for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
      if (edgeType[edge] & mask) latest = Math.max(latest, latestBefore[edgeFrom[edge]])
    }
    latestBefore[node] = latest
  }
  for (let i = order.length - 1; i >= 0; i--) {
    const node = order[i]
    if (chainOf[node] === chain) earliestAfter[node] = i
    const earliest = earliestAfter[node]
    for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
      if (edgeType[edge] & mask && earliest < earliestAfter[edgeFrom[edge]]) earliestAfter[edgeFrom[edge]] = earliest
    }
  }
  return { latestBefore, earliestAfter }
}
