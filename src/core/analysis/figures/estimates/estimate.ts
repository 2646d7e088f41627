/** The durations of some like commands that were timed. */
export interface Sample {
  readonly count: number
  readonly sumNs: number
  readonly squaresNs: number
}

/**
 * The total of a sample's commands and of `skipped` more like them. The error is two standard errors, so the true total
 * lies within it about 19 times in 20. One timed command says nothing of the spread, so the error is then the estimate.
 */
export function estimateTotal(
  { count, sumNs, squaresNs }: Sample,
  skipped: number,
): { totalNs: number; errorNs: number } {
  const meanNs = count > 0 ? sumNs / count : 0
  const variance = Math.max(squaresNs - sumNs * meanNs, 0) / (count - 1)
  const errorNs = count > 1 ? 2 * Math.sqrt(variance * skipped * (1 + skipped / count)) : meanNs * skipped
  return { totalNs: Math.round(sumNs + meanNs * skipped), errorNs: Math.round(errorNs) }
}
