import { usualSizes } from '../../src/core/analysis/segments/plan.ts'
import { segmentsOf } from '../../src/core/analysis/segments/segments.ts'
import { sourceOf } from '../../src/core/trace/source.ts'

/** A trace in memory as one segment, whose commands and calls keep their numbers. */
export function onlySegment(trace) {
  return segmentsOf(sourceOf(trace), { ...usualSizes(trace), rows: Infinity }).next().value
}
