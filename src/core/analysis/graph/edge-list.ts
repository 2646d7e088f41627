import { GrowingTable } from '../../columns/table.ts'
import { none } from '../../trace/model.ts'
import type { Edges } from './order.ts'

const edgeSchema = { from: 'u32', type: 'i16' } as const
const nodeSchema = { edgesEnd: 'u32', call: 'i32' } as const

/** The edges into a run of consecutive nodes, written one node at a time. */
export class EdgeList {
  readonly edges: GrowingTable<typeof edgeSchema>
  readonly nodes: GrowingTable<typeof nodeSchema>

  constructor(expectedNodes?: number, expectedEdges?: number) {
    this.nodes = new GrowingTable(nodeSchema, expectedNodes)
    this.edges = new GrowingTable(edgeSchema, expectedEdges)
  }

  /** How many nodes have been closed. */
  get length(): number {
    return this.nodes.length
  }

  /** Adds an edge into the open node, unless `from` is `none`. */
  link(from: number, type: number): void {
    if (from === none) return
    const edge = this.edges.add()
    this.edges.columns.from[edge] = from
    this.edges.columns.type[edge] = type
  }

  /** Closes the open node, and returns its place in this list. */
  close(call: number): number {
    const node = this.nodes.add()
    this.nodes.columns.edgesEnd[node] = this.edges.length
    this.nodes.columns.call[node] = call
    return node
  }
}

export function concatenate(lists: readonly EdgeList[]): Edges & { readonly callOf: Int32Array } {
  const nodeCount = lists.reduce((sum, list) => sum + list.nodes.length, 0)
  const edgeCount = lists.reduce((sum, list) => sum + list.edges.length, 0)
  const edgesEnd = new Uint32Array(nodeCount)
  const callOf = new Int32Array(nodeCount)
  const edgeFrom = new Uint32Array(edgeCount)
  const edgeType = new Uint16Array(edgeCount)
  let firstNode = 0
  let firstEdge = 0
  for (const list of lists) {
    const nodes = list.nodes.view()
    const edges = list.edges.view()
    for (let node = 0; node < nodes.length; node++) edgesEnd[firstNode + node] = firstEdge + nodes.edgesEnd[node]
    callOf.set(nodes.call, firstNode)
    edgeFrom.set(edges.from, firstEdge)
    edgeType.set(edges.type, firstEdge)
    firstNode += nodes.length
    firstEdge += edges.length
  }
  return { edgesEnd, edgeFrom, edgeType, callOf }
}
