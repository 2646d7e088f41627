import type { Origin, RunListing } from '../run/model.ts'
import { minRepetitions } from './interval.ts'
import type { Comparison } from './model.ts'

export type RepeatOffer = { readonly repetitions: number } | { readonly obstacle: string }

const withoutCounts = (origin: Origin) =>
  JSON.stringify({ ...origin, repeat: undefined, warmup: undefined, timing: undefined })

/** Whether recording the runs again could settle a comparison; null when more repetitions would not help. */
export function repeatOffer(
  comparisons: readonly Comparison[],
  runs: readonly Pick<RunListing, 'origin' | 'imported'>[],
): RepeatOffer | null {
  const unsettled = comparisons.filter(({ doubt }) => doubt === 'too-few' || doubt === 'noise')
  if (unsettled.length === 0) return null
  if (runs.some((run) => run.imported))
    return { obstacle: 'An imported run must be recorded again where it came from.' }

  // A rerun takes today's files, so two versions of one program would both become the newer.
  const edited = comparisons.some(({ differences }) =>
    differences.some(({ topic, first, second }) => topic === 'source' && first && second),
  )
  const captures = runs.filter(({ origin }) => origin.type === 'capture').map(({ origin }) => withoutCounts(origin))
  if (edited || new Set(captures).size < captures.length) {
    return { obstacle: 'A rerun would use today’s program for both sides, so record each version again yourself.' }
  }
  const needed = unsettled.map(({ doubt, first, second }) =>
    doubt === 'noise' ? 2 * Math.max(first.spansNs.length, second.spansNs.length) : minRepetitions,
  )
  return { repetitions: Math.max(...needed) }
}
