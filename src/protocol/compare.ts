import { z } from 'zod'
import type { Alignment, Anchor } from '../core/compare/alignment.ts'
import type { Comparison } from '../core/compare/model.ts'
import type { Verdict } from '../core/run/model.ts'
import type { NamedScope, Scope } from '../core/trace/scope.ts'
import { searchInput } from './commands.ts'
import { query, runInput } from './declare.ts'
import type { TraceRef } from './protocol.ts'

/** More timelines than this cannot be read on one page. */
export const maxCompared = 8

export const alignmentInput: z.ZodType<Alignment, Alignment> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('start') }),
  z.object({ type: z.literal('region'), name: z.string() }),
  z.object({ type: z.literal('command'), search: searchInput, chosen: z.record(z.string(), z.int().nonnegative()) }),
])

/** One run's timeline on the Compare page. */
export interface Stacked extends Anchor {
  /** The id by which the user knows `command`. */
  readonly commandId: number | null
  readonly trace: TraceRef
  readonly scope: Scope
  /** Those of its devices in the compared scope, each once. */
  readonly verdicts: readonly Verdict[]
  /** Its devices, queues and threads, by which to size its chart. */
  readonly lanes: number
  readonly namedScopes: readonly NamedScope[]
}

/** The baseline first. Without a `scope` each run has its default. */
export const comparedInput = z.object({
  runs: z.array(runInput).min(2).max(maxCompared).readonly(),
  scope: z.string().optional(),
})

export const compareCalls = {
  /** Each of the others against the baseline. */
  runs: query('analysis', comparedInput).returns<Comparison[]>(),
  /** Null for a run that recorded nothing. */
  stack: query('tables', comparedInput.extend({ alignment: alignmentInput })).returns<(Stacked | null)[]>(),
}
