import { median } from 'simple-statistics'

/** A command's QUEUED, in device ticks, fell between the host times `enter` and `exit` of its enqueue call. */
export interface Bracket {
  readonly ticks: number
  readonly enter: number
  readonly exit: number
}

/** Host time is `offset + rate * ticks`, give or take `errorNs`. */
export interface ClockFit {
  readonly offset: number
  readonly rate: number
  readonly errorNs: number
  /** No rate within 1% of one nanosecond a tick explains the brackets, and `rate` does. */
  readonly misScaled: boolean
}

/** A miss that timer resolution and a driver's own clock conversion can cause. */
const noiseNs = 20_000
/** Fewer brackets fit some rate by chance. */
const leastToRescale = 4

/** The offset that suits `rate` best, and by how much it misses the worst bracket; negative when it misses none. */
function bestOffset(brackets: readonly Bracket[], rate: number): { offset: number; miss: number } {
  let least = -Infinity
  let most = Infinity
  for (const { ticks, enter, exit } of brackets) {
    least = Math.max(least, enter - rate * ticks)
    most = Math.min(most, exit - rate * ticks)
  }
  return { offset: (least + most) / 2, miss: (least - most) / 2 }
}

/** The miss is convex in the rate, so a ternary search finds its minimum. */
function bestRate(brackets: readonly Bracket[], from: number, to: number): number {
  while (to - from > 1e-13 * to) {
    const third = (to - from) / 3
    if (bestOffset(brackets, from + third).miss < bestOffset(brackets, to - third).miss) to -= third
    else from += third
  }
  return from
}

/** Without the brackets that lie far off the line through the rest: one garbage stamp would decide a minimax fit. */
function withoutOutliers(brackets: readonly Bracket[]): readonly Bracket[] {
  const half = brackets.length >> 1
  const slopes = brackets
    .slice(0, half)
    .map((early, i) => (brackets[i + half].enter - early.enter) / (brackets[i + half].ticks - early.ticks))
    .filter(Number.isFinite)
  if (slopes.length < 3) return brackets
  const slope = median(slopes)
  const offsets = brackets.map(({ ticks, enter }) => enter - slope * ticks)
  const centre = median(offsets)
  const tolerance = noiseNs + 20 * median(offsets.map((offset) => Math.abs(offset - centre)))
  return brackets.filter(({ enter, exit }, i) => Math.abs(offsets[i] - centre) <= tolerance + exit - enter)
}

/** `all` is in enqueue order and not empty. The rate is exactly 1 whenever one offset fits. */
export function fitClock(all: readonly Bracket[], mayRescale = true): ClockFit {
  const fitted = (brackets: readonly Bracket[], rate: number, misScaled = false): ClockFit => {
    const { offset, miss } = bestOffset(brackets, rate)
    return { offset, rate, errorNs: Math.ceil(Math.abs(miss)), misScaled }
  }
  if (bestOffset(all, 1).miss <= 0) return fitted(all, 1)

  const brackets = withoutOutliers(all)
  const missAt = (rate: number) => bestOffset(brackets, rate).miss
  if (missAt(1) <= 0) return fitted(brackets, 1)
  const near = bestRate(brackets, 0.99, 1.01)
  if (mayRescale && brackets.length >= leastToRescale && missAt(near) > noiseNs) {
    const far = bestRate(brackets, 1e-3, 1e4)
    if (missAt(far) < missAt(near) / 10) return fitted(brackets, far, true)
  }
  const rate = missAt(near) < missAt(1) / 2 ? near : 1
  if (missAt(near) <= noiseNs) return fitted(brackets, rate)

  // No line fits. A driver may stamp QUEUED late, but never before the call, so the earliest stamps are the true ones.
  const { offset, miss } = bestOffset(brackets, rate)
  const prompt = brackets.filter(({ ticks, exit }) => offset + miss + rate * ticks <= exit + noiseNs)
  if (prompt.length > brackets.length / 2) return fitted(prompt, rate)
  return { offset: offset + miss, rate, errorNs: Math.ceil(2 * miss), misScaled: false }
}
