import { rowsWhere, sortRows } from '../../columns/order.ts'
import { Access, type Trace } from '../../trace/model.ts'
import { narrowToChunks } from './chunks.ts'
import { findConflicts } from './conflicts.ts'
import { hazardsIn } from './hazards.ts'
import { Hazard, type Conflicts, type Dependencies, type Graph } from './model.ts'

export function buildDependencies(trace: Trace, graph: Omit<Graph, 'dependencies'>): Dependencies {
  const { footprints } = graph
  const { commandOf } = footprints
  const { mode } = trace.accesses
  const chunks = narrowToChunks(trace, footprints)
  const conflicts = chunks === footprints ? graph.conflicts : findConflicts(trace, graph, chunks, mode)
  const { earlier, later } = byLaterAccess(conflicts)
  const hazardOf = hazardsIn(trace, footprints)
  const located = (access: number) =>
    !(mode[access] & Access.somewhere) ||
    chunks.firstCell[access] !== footprints.firstCell[access] ||
    chunks.endCell[access] !== footprints.endCell[access]

  const end = new Uint32Array(graph.commandCount)
  const on = new Uint32Array(later.length)
  const hazard = new Uint8Array(later.length)
  for (let d = 0; d < later.length; d++) {
    on[d] = commandOf[earlier[d]]
    hazard[d] = hazardOf(earlier[d], later[d])
    if (hazard[d] & Hazard.partial && located(earlier[d]) && located(later[d])) hazard[d] &= ~Hazard.partial
    end[commandOf[later[d]]]++
  }
  for (let command = 1; command < end.length; command++) end[command] += end[command - 1]
  return { end, on, hazard, earlierAccess: earlier, laterAccess: later, complete: conflicts.tangled.size === 0 }
}

/** They come in the graph's order, which is that of the commands unless a user event is set late. */
function byLaterAccess({ earlier, later, length }: Conflicts): Pick<Conflicts, 'earlier' | 'later'> {
  let sorted = 1
  while (sorted < length && later[sorted - 1] <= later[sorted]) sorted++
  if (sorted >= length) return { earlier, later }
  const pairs = sortRows(
    rowsWhere(length, () => true),
    later,
  )
  return { earlier: pairs.map((pair) => earlier[pair]), later: pairs.map((pair) => later[pair]) }
}
