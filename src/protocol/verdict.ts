import { z } from 'zod'
import type { RankActivity } from '../core/analysis/ranks/activity.ts'
import type { Figures, Finding, Summary } from '../core/run/summary.ts'
import { query, scopeInput, traceInput } from './declare.ts'

/** The verdict without its causes. */
export interface Glance {
  readonly headline: string
  readonly devices: readonly Figures[]
}

const scoped = z.object({ trace: traceInput, scope: scopeInput })

export const verdictCalls = {
  summary: query('analysis', scoped).returns<Summary>(),
  /** For a repetition that has completed and been read, though it may not be marked so yet. */
  faultsOfComplete: query('analysis', z.object({ trace: traceInput })).returns<Finding[]>(),
  /** For a selected range, and for a recording in progress. */
  glance: query('tables', scoped).returns<Glance>(),
  rankActivity: query('tables', scoped).returns<RankActivity>(),
}
