import { sum } from 'simple-statistics'
import type { Remember } from '../../byte-cache.ts'
import type { Scope } from '../../trace/scope.ts'
import type { TraceSource } from '../../trace/source.ts'
import { stretchesWithWork } from '../attribution/scope-commands.ts'
import { isOneSegment, segmentAround, segmentsOf, type Segment } from '../segments/segments.ts'

const mostSamples = 6
/** About as many as `segmentAround` holds. */
const sampleCommands = 1 << 16

/** The parts of a scope to replay: all of a run that is one segment, else a few that are spread evenly. Never none. */
export function* sampleSegments(source: TraceSource, scope: Scope, remember: Remember): Generator<Segment> {
  if (isOneSegment(source)) return yield* segmentsOf(source)
  const stretches = stretchesWithWork(source, scope, remember)
  const total = sum(stretches.map(([first, end]) => end - first))
  const count = Math.min(Math.max(Math.floor(total / sampleCommands), 1), mostSamples)
  for (let sample = 0; sample < count; sample++) {
    yield segmentAround(source, commandAt(stretches, Math.floor(((sample + 0.5) * total) / count)))
  }
}

function commandAt(stretches: readonly (readonly [number, number])[], place: number): number {
  for (const [first, end] of stretches) {
    if (first + place < end) return first + place
    place -= end - first
  }
  return 0
}
