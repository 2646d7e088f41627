import { median } from 'simple-statistics'

/** A stamp, in device ticks, fell between the host times `enter` and `exit`, of which one may be infinite. */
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
export const noiseNs = 20_000
/** Fewer brackets fit some rate by chance. */
const leastToRescale = 4
/** A fit with a larger error is worth narrowing. */
const looseNs = 5000
/** Some drivers stamp START up to this long before the enqueue, and END rightly. The clock's error covers that. */
const earlyStartNs = 1e6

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
  const spreadAt = (slope: number) => {
    const offsets = brackets.map(({ ticks, enter }) => enter - slope * ticks)
    const centre = median(offsets)
    return { offsets, centre, spread: median(offsets.map((offset) => Math.abs(offset - centre))) }
  }
  // Where a third of the stamps are on another clock, most slopes are wrong.
  const [measured, usual] = [spreadAt(median(slopes)), spreadAt(1)]
  const { offsets, centre, spread } = usual.spread * 10 < measured.spread ? usual : measured
  const tolerance = noiseNs + 20 * spread
  return brackets.filter(({ enter, exit }, i) => Math.abs(offsets[i] - centre) <= tolerance + exit - enter)
}

/** Fits QUEUED into the enqueue calls. `all` is in enqueue order and not empty. The rate is exactly 1 whenever one offset fits. */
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

/** How START and END stand to the host's calls. */
export interface Agreement {
  /** To add to the fit's offset, for START and END only. */
  readonly shiftNs: number
  /** Where no fit agrees: the most by which a START precedes its enqueue, and an END follows the return of its wait. */
  readonly earlyNs: number
  readonly lateNs: number
}

/** The rate nearest to the fit's that suits all brackets, if there is one within 1%. */
function refitted(fit: ClockFit, brackets: readonly Bracket[]): ClockFit | null {
  let good = bestRate(brackets, fit.rate * 0.99, fit.rate * 1.01)
  const allowed = Math.max(bestOffset(brackets, good).miss, 0)
  if (allowed > noiseNs) return null
  for (let bad = fit.rate; Math.abs(good - bad) > 1e-13 * good;) {
    const rate = (good + bad) / 2
    if (bestOffset(brackets, rate).miss <= allowed) good = rate
    else bad = rate
  }
  return {
    ...fit,
    rate: good,
    offset: bestOffset(brackets, good).offset,
    errorNs: Math.ceil(Math.max(fit.errorNs, allowed)),
  }
}

/** Changes a fit of QUEUED so that no command starts before its enqueue, or ends after a wait for it has returned. */
export function agreeWithWaits(
  fit: ClockFit,
  queued: readonly Bracket[],
  started: readonly Bracket[],
  ended: readonly Bracket[],
): ClockFit & Agreement {
  const { offset, rate, errorNs } = fit
  const agreed = { shiftNs: 0, earlyNs: 0, lateNs: 0 }
  const earliest = Math.max(...started.map(({ ticks, enter }) => enter - rate * ticks))
  const latest = Math.min(...ended.map(({ ticks, exit }) => exit - rate * ticks))
  const [earlyNs, lateNs] = [earliest - offset, offset - latest]
  const tolerance = errorNs + noiseNs
  if (lateNs <= tolerance && earlyNs <= tolerance + earlyStartNs) {
    // A few slow enqueues, such as one that compiles, leave the offset loose. The waits then narrow it.
    const least = offset - errorNs
    const narrows = rate === 1 && (errorNs > looseNs || lateNs > 0) && Math.abs(lateNs) <= errorNs
    const narrowed = { offset: (least + latest) / 2, errorNs: Math.ceil((latest - least) / 2) }
    return { ...fit, ...agreed, ...(narrows && narrowed) }
  }

  // Enqueues that all come early in a long run say little about the drift.
  const fitting = queued.filter(({ ticks, enter, exit }) => {
    const hostNs = offset + rate * ticks
    return hostNs >= enter - tolerance && hostNs <= exit + tolerance
  })
  const drifting = fitting.length > 0 && refitted(fit, [...fitting, ...started, ...ended])
  if (drifting) return { ...drifting, ...agreed }

  if (earliest > latest + noiseNs) return { ...fit, shiftNs: 0, earlyNs, lateNs: lateNs > tolerance ? lateNs : 0 }
  // With no wait to go by, the promptest command starts as it is enqueued.
  if (latest === Infinity) return { ...fit, ...agreed, shiftNs: earlyNs }
  const shiftNs = (earliest + latest) / 2 - offset
  return { ...fit, ...agreed, shiftNs, errorNs: Math.ceil(Math.max(errorNs, Math.abs(latest - earliest) / 2)) }
}
