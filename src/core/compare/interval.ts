import { probit } from 'simple-statistics'
import { medianTime } from '../run/median.ts'

/** A side needs this many repetitions for a verdict. */
export const minRepetitions = 5
/** A change within this fraction either way counts as none. */
export const negligibleChange = 0.03

const tail = 0.025
/** Above this many pairs the normal approximation of the rank sum is as good as its exact distribution. */
const exactPairs = 400
/** Bounds the pairs held in memory. Longer samples are thinned evenly, which only widens the interval. */
const maxSample = 1000

export type ComparisonVerdict = 'faster' | 'slower' | 'no-change' | 'inconclusive'

export interface Ratio {
  /** The second median over the first. */
  readonly ratio: number
  /** Its 95% confidence interval; null with fewer than `minRepetitions` on a side. */
  readonly interval: readonly [low: number, high: number] | null
}

/**
 * Compares two samples of positive times; null if either is empty or holds a zero. The interval inverts the
 * Mann-Whitney test: timings are skewed and have outliers, and it keeps its level whatever their distribution.
 */
export function ratioOf(first: readonly number[], second: readonly number[]): Ratio | null {
  if (![first, second].every((times) => times.length > 0 && times.every((time) => time > 0))) return null
  const ratio = medianTime(second) / medianTime(first)
  if (Math.min(first.length, second.length) < minRepetitions) return { ratio, interval: null }

  const [before, after] = [thinned(first), thinned(second)]
  const pairs = Float64Array.from(before.flatMap((a) => after.map((b) => b / a))).sort()
  const dropped = criticalRankSum(before.length, after.length)
  return { ratio, interval: [Math.min(ratio, pairs[dropped]), Math.max(ratio, pairs[pairs.length - 1 - dropped])] }
}

/** How the second sample stands against the first. */
export function verdictOf(ratio: Ratio | null): ComparisonVerdict {
  if (!ratio?.interval) return 'inconclusive'
  const [low, high] = ratio.interval
  if (low >= 1 - negligibleChange && high <= 1 + negligibleChange) return 'no-change'
  if (high < 1) return 'faster'
  return low > 1 ? 'slower' : 'inconclusive'
}

function thinned(times: readonly number[]): readonly number[] {
  const step = Math.ceil(times.length / maxSample)
  return times.filter((_, index) => index % step === 0)
}

/** The largest u with P(U <= u) <= `tail`, for samples of m and n from one distribution. */
function criticalRankSum(m: number, n: number): number {
  if (m * n > exactPairs) {
    return Math.floor((m * n) / 2 + probit(tail) * Math.sqrt((m * n * (m + n + 1)) / 12) - 0.5)
  }
  // The orderings with U = u are the coefficients of the product of (1 - x^(n+i)) / (1 - x^i) for i up to m.
  const ways = new Float64Array(m * n + 1)
  ways[0] = 1
  for (let i = 1; i <= m; i++) {
    for (let u = m * n; u >= n + i; u--) ways[u] -= ways[u - n - i]
    for (let u = i; u <= m * n; u++) ways[u] += ways[u - i]
  }
  let allowed = tail * ways.reduce((total, count) => total + count)
  return ways.findIndex((count) => (allowed -= count) < 0) - 1
}
