import { firstOf, GrowingTable } from '../../columns/table.ts'
import { none } from '../../trace/model.ts'
import { alwaysPromisedEdges, awaitedEdges, Edge, observedEdges, promisedEdges, type Precedence } from './model.ts'
import type { Edges } from './order.ts'

/** What becomes of a node. */
export const Fate = {
  dropped: 0,
  kept: 1,
  /** It is not part of the past, so its edges are ignored. */
  later: 2,
  /** It is kept, but its own predecessors come later. */
  keptAlone: 3,
  /** It is dropped, and its own predecessors come later, so what follows it is incomplete. */
  droppedAlone: 4,
} as const

export interface Condensed extends Edges {
  /** By new node: the graph's node, or `none` for one that only joins paths. */
  readonly nodes: readonly number[]
  /** By the graph's kept node: its new node. */
  readonly indexOf: Int32Array
  /** By group: the new node that follows all of it. */
  readonly groupEnds: readonly number[]
  readonly incomplete: readonly number[]
}

// A path is as weak as its weakest edge. Weakness 0 to 4 picks the mask that the path needs, and its implied edge.
const masks = [awaitedEdges, alwaysPromisedEdges, promisedEdges, observedEdges]
const weaknessOf = (type: number) =>
  type & masks[1] ? Number(!(type & masks[0])) : type & masks[2] ? 2 : type & masks[3] ? 3 : 4
const impliedEdge = (weakness: number) => Edge.impliedByDevice << weakness
const weaknessBits = 3
const weaknessMask = (1 << weaknessBits) - 1

/** A dropped node with more nearest kept ancestors than this is kept, without its identity, to join their paths. */
const mostAncestors = 96

/**
 * The graph cut down to its kept nodes, such that one leads to another, under each mask of model.ts, exactly if it did
 * before. Each of `groups` gets a new node that follows all its members. Past `mostJoins` nodes that only join paths,
 * paths are given up, and what they led to is reported as incomplete. `chainOf` has chains of `awaitedEdges`.
 */
export function condense(
  graph: Precedence,
  chainOf: Uint32Array,
  fate: Uint8Array,
  groups: readonly number[][],
  mostJoins: number,
): Condensed {
  const { order, edgesEnd, edgeFrom, edgeType, nodeCount } = graph
  const sets = new AncestorSets()
  /** By node: its nearest kept ancestors; for a kept node, itself. */
  const setOf = new Int32Array(nodeCount)
  const lacking = new Uint8Array(nodeCount)
  for (const node of graph.incomplete) if (fate[node] !== Fate.keptAlone) lacking[node] = 1
  const indexOf = new Int32Array(nodeCount).fill(none)
  const nodes: number[] = []
  const incomplete: number[] = []
  const ends: number[] = []
  const edges = new GrowingTable({ from: 'u32', type: 'i16' })
  /** By new node and by set: the last new node that was linked to it, times eight, plus how weakly. */
  const linkedTo: number[] = []
  const setLinkedTo: number[] = []

  function link(from: number, type: number): void {
    const edge = edges.add()
    edges.columns.from[edge] = from
    edges.columns.type[edge] = type
  }
  function linkThrough(from: number, type: number, keepsType: boolean): void {
    if (keepsType && indexOf[from] !== none) return link(indexOf[from], type)
    const set = sets.weakened(setOf[from], weaknessOf(type))
    if (setLinkedTo[set] === nodes.length) return
    setLinkedTo[set] = nodes.length
    for (const entry of sets.entries[set]) {
      const stamp = (nodes.length << weaknessBits) | (entry & weaknessMask)
      const earlier = linkedTo[entry >> weaknessBits]
      if (earlier >> weaknessBits === nodes.length && earlier <= stamp) continue
      linkedTo[entry >> weaknessBits] = stamp
      link(entry >> weaknessBits, impliedEdge(entry & weaknessMask))
    }
  }
  function close(node: number, lacks: number): number {
    if (lacks) incomplete.push(nodes.length)
    ends.push(edges.length)
    linkedTo.push(none)
    return nodes.push(node) - 1
  }

  function inheritsLack(first: number, end: number): number {
    for (let edge = first; edge < end; edge++) {
      const from = edgeFrom[edge]
      if (indexOf[from] === none && (lacking[from] || fate[from] === Fate.droppedAlone)) return 1
    }
    return 0
  }

  let anyLacking = graph.incomplete.length > 0 || fate.includes(Fate.droppedAlone)
  let joins = 0
  for (let i = 0; i < order.length; i++) {
    const node = order[i]
    if (fate[node] === Fate.later || fate[node] === Fate.droppedAlone) continue
    const first = firstOf(edgesEnd, node)
    const end = fate[node] === Fate.keptAlone ? first : edgesEnd[node]
    const named = fate[node] !== Fate.dropped
    const set = named ? none : sets.inherited(graph, node, setOf)
    if (anyLacking) lacking[node] |= inheritsLack(first, end)
    if (!named && set !== none) setOf[node] = set
    else if (!named && ++joins > mostJoins) {
      lacking[node] = 1
      anyLacking = true
    } else {
      for (let edge = first; edge < end; edge++) linkThrough(edgeFrom[edge], edgeType[edge], named)
      const index = close(named ? node : none, lacking[node])
      if (named) indexOf[node] = index
      setOf[node] = sets.single(index, chainOf[node])
    }
  }
  const groupEnds = groups.map((group) => {
    for (const node of group) linkThrough(node, Edge.hostWait, true)
    return close(none, Number(group.some((node) => indexOf[node] === none && lacking[node])))
  })
  const { from, type } = edges.view()
  const newEdges = { edgesEnd: Uint32Array.from(ends), edgeFrom: from, edgeType: Uint16Array.from(type) }
  return { ...newEdges, nodes, indexOf, groupEnds, incomplete }
}

const recentBits = 10

/**
 * Sets of new nodes, each with the weakness of its path. Set 0 is empty. Of several nodes on one chain a set holds only
 * the last, unless an earlier one has a stronger path. So a loop's nodes soon share a few sets, and cost a look-up each.
 */
class AncestorSets {
  /** By set: each node times eight plus its weakness, in descending order of nodes. */
  readonly entries: number[][] = [[]]
  /** By set and weakness. */
  readonly #weakened: number[][] = [[0, 0, 0, 0, 0]]
  /** By new node. */
  readonly #chainOf: number[] = []
  /** Two sets and their union, for some recent pairs. */
  readonly #recent = new Int32Array(3 << recentBits)

  single(node: number, chain: number): number {
    this.#chainOf[node] = chain
    return this.#add([node << weaknessBits])
  }

  /** The union of the sets of a node's predecessors, or `none` if that is too large. */
  inherited({ edgesEnd, edgeFrom, edgeType }: Precedence, node: number, setOf: Int32Array): number {
    let set = 0
    for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
      const other = setOf[edgeFrom[edge]]
      if (other === 0 || other === set) continue
      set = this.union(set, this.weakened(other, weaknessOf(edgeType[edge])))
      if (this.entries[set].length > mostAncestors) return none
    }
    return set
  }

  /** The same nodes after an edge of this weakness. */
  weakened(set: number, weakness: number): number {
    if (weakness === 0) return set
    const known = (this.#weakened[set] ??= [set, none, none, none, none])
    if (known[weakness] === none) {
      const entries = this.entries[set]
      const weaker = entries.map((entry) => (entry & ~weaknessMask) | Math.max(entry & weaknessMask, weakness))
      known[weakness] = this.#setOf(weaker, set, set)
    }
    return known[weakness]
  }

  union(a: number, b: number): number {
    if (a === b || a === 0) return b
    const recent = this.#recent
    const slot = 3 * ((Math.imul(a, 0x9e3779b1) + Math.imul(b, 0x85ebca6b)) >>> (32 - recentBits))
    if (recent[slot] !== a || recent[slot + 1] !== b) {
      const all = this.entries[a]
        .concat(this.entries[b])
        .sort((x, y) => (y >> weaknessBits) - (x >> weaknessBits) || x - y)
      recent[slot] = a
      recent[slot + 1] = b
      recent[slot + 2] = this.#setOf(all, Math.min(a, b), Math.max(a, b))
    }
    return recent[slot + 2]
  }

  /** Leaves out what other entries imply, and gives one of two known sets if that is the result. */
  #setOf(candidates: readonly number[], a: number, b: number): number {
    const strongest = new Map<number, number>()
    const entries = candidates.filter((entry) => {
      const chain = this.#chainOf[entry >> weaknessBits]
      return (entry & weaknessMask) < (strongest.get(chain) ?? Infinity) && strongest.set(chain, entry & weaknessMask)
    })
    const equals = (set: number) =>
      this.entries[set].length === entries.length && this.entries[set].every((entry, i) => entry === entries[i])
    return equals(a) ? a : equals(b) ? b : this.#add(entries)
  }

  #add(entries: number[]): number {
    return this.entries.push(entries) - 1
  }
}
