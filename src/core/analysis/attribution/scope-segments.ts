import type { Remember } from '../../byte-cache.ts'
import type { Scope } from '../../trace/scope.ts'
import type { TraceSource } from '../../trace/source.ts'
import { commandsOfScope } from '../figures/scope-commands.ts'
import { isOneSegment, segmentsOf, segmentsOver, type Segment } from '../segments/segments.ts'

/** Segments that stand alone overlap by half, so they are the quicker way only to less than half of a run. */
const standAloneUpTo = 0.4

/** Segments that own all of a scope's commands. For a small range of a long run, they are only those near it. */
export function* segmentsOfScope(source: TraceSource, scope: Scope, remember: Remember): Generator<Segment> {
  const commands = scope.type === 'range' && !isOneSegment(source) && commandsOfScope(source, scope, remember)
  if (!commands || commands.count > standAloneUpTo * commands.length) return yield* segmentsOf(source)
  for (const { first } of commands.blocks()) {
    const rows = commands.rowsIn(first)
    yield* segmentsOver(source, first + rows[0], first + rows.at(-1)! + 1)
  }
}
