import { rowsWhere, sortRows } from '../columns/order.ts'
import { Access, CommandFlag, none, type Trace } from '../trace/model.ts'
import { narrowToChunks } from './chunks.ts'
import { findConflicts } from './conflicts.ts'
import { baseOf } from './footprints.ts'
import { Hazard, type Dependencies, type Footprints, type Graph } from './model.ts'

export const writesForCertain = (mode: number): boolean => (mode & (Access.write | Access.guessed)) === Access.write

/** Whether a kernel's access may have missed the bytes of another, whose range it shares. */
function mayMiss(trace: Trace, { commandOf }: Footprints, access: number, other: number): boolean {
  const { mode, begin, end, stride } = trace.accesses
  if (!(mode[access] & Access.somewhere)) return false
  if (trace.commands.flags[commandOf[access]] & CommandFlag.offsetLaunch) return true
  if (mode[other] & Access.somewhere) return false
  const shift = baseOf(trace, other) - baseOf(trace, access)
  return stride[other] !== none || begin[other] + shift > begin[access] || end[other] + shift < end[access]
}

/** The `Hazard` bits of two accesses that share a range. */
export function hazardOf(trace: Trace, footprints: Footprints, earlier: number, later: number): number {
  const { mode } = trace.accesses
  const first = mode[earlier]
  const second = mode[later]
  let hazard = 0
  if (first & Access.write && second & Access.read) hazard |= Hazard.readAfterWrite
  if (first & Access.read && second & Access.write) hazard |= Hazard.writeAfterRead
  if (first & Access.write && second & Access.write) hazard |= Hazard.writeAfterWrite
  if (!writesForCertain(first) && !writesForCertain(second)) hazard |= Hazard.guessed
  if (mayMiss(trace, footprints, earlier, later) || mayMiss(trace, footprints, later, earlier)) hazard |= Hazard.partial
  return hazard
}

export function buildDependencies(trace: Trace, graph: Omit<Graph, 'dependencies'>): Dependencies {
  const { footprints } = graph
  const chunks = narrowToChunks(trace, footprints)
  const { earlier, later, length, tangled } =
    chunks === footprints ? graph.conflicts : findConflicts(trace, graph, chunks, trace.accesses.mode)
  const { commandOf } = footprints
  const { mode } = trace.accesses
  const located = (access: number) =>
    !(mode[access] & Access.somewhere) ||
    chunks.firstCell[access] !== footprints.firstCell[access] ||
    chunks.endCell[access] !== footprints.endCell[access]
  const pairs = sortRows(
    rowsWhere(length, () => true),
    later,
  )
  const end = new Uint32Array(graph.commandCount)
  const on = new Uint32Array(length)
  const hazard = new Uint8Array(length)
  const earlierAccess = new Uint32Array(length)
  const laterAccess = new Uint32Array(length)
  for (let d = 0; d < length; d++) {
    earlierAccess[d] = earlier[pairs[d]]
    laterAccess[d] = later[pairs[d]]
    on[d] = commandOf[earlierAccess[d]]
    hazard[d] = hazardOf(trace, footprints, earlierAccess[d], laterAccess[d])
    if (hazard[d] & Hazard.partial && located(earlierAccess[d]) && located(laterAccess[d])) hazard[d] &= ~Hazard.partial
    end[commandOf[laterAccess[d]]]++
  }
  for (let command = 1; command < end.length; command++) end[command] += end[command - 1]
  return { end, on, hazard, earlierAccess, laterAccess, complete: tangled.size === 0 }
}
