import { firstOf } from '../../columns/table.ts'
import { Access, type Trace } from '../../trace/model.ts'
import { observedEdges, type Graph } from '../graph/model.ts'

// In a program with a race, the times can suggest an order or an independence that is not there. These check the two.

/** A command and the last user of its buffer are only a few nodes apart in the graph. */
const mostVisited = 256
const pending = new Uint32Array(mostVisited)

/** False if the graph certainly does not put `earlier` before `later`. */
export function mayPrecede({ edgesEnd, edgeFrom, edgeType, rank }: Graph, earlier: number, later: number): boolean {
  pending[0] = later
  for (let next = 0, count = 1; next < count; next++) {
    const node = pending[next]
    for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
      const from = edgeFrom[edge]
      if (!(edgeType[edge] & observedEdges) || rank[from] < rank[earlier]) continue
      if (from === earlier || count === mostVisited) return true
      pending[count++] = from
    }
  }
  return false
}

/** Whether one of two commands may write bytes that the other touches. */
export function mayConflict({ commands, accesses }: Trace, { footprints }: Graph, one: number, other: number): boolean {
  const { accessesEnd } = commands
  const { firstCell, endCell } = footprints
  for (let a = firstOf(accessesEnd, one); a < accessesEnd[one]; a++) {
    for (let b = firstOf(accessesEnd, other); b < accessesEnd[other]; b++) {
      const writes = (accesses.mode[a] | accesses.mode[b]) & Access.write
      if (writes && firstCell[a] < endCell[b] && firstCell[b] < endCell[a]) return true
    }
  }
  return false
}
