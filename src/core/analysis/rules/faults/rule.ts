import type { Circumstances, Finding, CallOrigin } from '../../../run/summary.ts'
import type { TraceHeader } from '../../../trace/header.ts'
import type { TraceSource } from '../../../trace/source.ts'
import type { Races } from '../../races/races.ts'
import type { Segment } from '../../segments/model.ts'

export interface RuleContext {
  readonly source: TraceSource
  readonly header: TraceHeader
  readonly circumstances: Circumstances
}

export interface Fault extends Finding {
  /** Every distinct call, or pair of calls, at which it occurs. `check` needs them; no summary has them. */
  readonly origins?: readonly (readonly CallOrigin[])[]
}

export const withoutOrigins = ({ origins: _origins, ...finding }: Fault): Finding => finding

/** One rule at work on one run. It judges each segment's own rows, and keeps words and run ids, never a segment. */
export interface Check {
  add(segment: Segment, races: Races): void
  /** One finding for each distinct problem, in any order. */
  result(): Fault[]
}

/** Null when the run lacks the data that the rule needs. A fault is a fault in every scope, so a rule has none. */
export type Rule = (context: RuleContext) => Check | null

/** The most commands that a finding gives as evidence. */
export const maxEvidence = 24
