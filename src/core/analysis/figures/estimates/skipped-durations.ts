import { Timing } from '../../../trace/model.ts'
import type { Reading } from '../block-pass.ts'
import { isEstimated, withEstimates } from './estimated-source.ts'
import { likenessColumns, likenessOf } from './likeness.ts'

/** By row: what a skipped command would have measured, and its share of the error of that. Both are 0 for any other. */
export interface SkippedDurations {
  readonly ns: Float64Array
  readonly errorNs: Float64Array
}

/** For tables of totals, which are to agree with those of a run that timed everything. Null if nothing was skipped. */
export function skippedDurations(run: Reading): ((first: number, end: number) => SkippedDurations) | null {
  const { source } = withEstimates(run)
  if (!isEstimated(source)) return null
  const byLikeness = new Map(source.survey.timedNs.map((entry) => [entry[0], entry]))
  return (first, end) => {
    const rows = run.source.load('commands', [...likenessColumns, 'timing'], first, end)
    const likeness = likenessOf(run.source, rows)
    const [ns, errorNs] = [new Float64Array(rows.length), new Float64Array(rows.length)]
    for (let row = 0; row < rows.length; row++) {
      if (rows.timing[row] !== Timing.skipped) continue
      const entry = byLikeness.get(likeness[row])!
      ns[row] = entry[1]
      errorNs[row] = entry[2]
    }
    return { ns, errorNs }
  }
}
