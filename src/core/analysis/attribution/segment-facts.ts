import { commandsInScope, type Scope } from '../../trace/scope.ts'
import type { Segment } from '../segments/segments.ts'
import { findDataFlow, findRoundTrips } from './data-flow.ts'
import type { SegmentFacts } from './device-work.ts'
import { findNeededReads } from './needed-reads.ts'
import { Readiness } from './readiness.ts'
import { firstAbove } from '../../columns/order.ts'
import type { Excerpt } from '../../trace/ids.ts'

/** A phase names its commands by the run's ids. An excerpt's regions have been renumbered already. */
export function scopeInRows({ ids }: Excerpt, scope: Scope): Scope {
  if (scope.type !== 'phase') return scope
  const [firstCommand, endCommand] = [scope.firstCommand, scope.endCommand].map((id) =>
    firstAbove(ids.commands, id - 1),
  )
  return { ...scope, firstCommand, endCommand }
}

/** 1 for each of the segment's commands that is in the scope. */
export const rowsInScope = ({ trace }: Segment, scope: Scope): Uint8Array =>
  commandsInScope(trace, scopeInRows(trace, scope))

export function factsOf({ trace, graph, own, isLast }: Segment, inScope: Uint8Array, weight = 1): SegmentFacts {
  const flow = findDataFlow(trace, graph)
  const readiness = new Readiness(trace, graph)
  return {
    trace,
    readiness,
    flow,
    roundTrips: findRoundTrips(trace, flow),
    neededReads: findNeededReads(trace, readiness.predecessors),
    inScope,
    firstOwn: own.firstCommand,
    endOwn: own.endCommand,
    seesEnd: isLast,
    weight,
  }
}

/** A device's timed kernels and transfers in the scope, by START. */
export function workOn(
  { readiness, inScope }: Pick<SegmentFacts, 'readiness' | 'inScope'>,
  device: number,
): Uint32Array {
  const all = readiness.occupancy.byStart[device]
  if (!inScope.includes(0)) return all
  const work = new Uint32Array(all.length)
  let count = 0
  for (let i = 0; i < all.length; i++) if (inScope[all[i]]) work[count++] = all[i]
  return work.subarray(0, count)
}

export function ownCommandsInScope({
  inScope,
  firstOwn,
  endOwn,
}: Pick<SegmentFacts, 'inScope' | 'firstOwn' | 'endOwn'>): number {
  let count = 0
  for (let command = firstOwn; command < endOwn; command++) count += inScope[command]
  return count
}
