import { agreeWithWaits, fitClock, noiseNs, type Agreement, type ClockFit } from './clock.ts'
import type { Readings, StampSummary } from './device-survey.ts'
import type { StampRules } from './header.ts'

/** No real command is over within this many ticks, whatever a tick is. */
const fewTicks = 8
/** Stamps that contradict the host by this much are from another clock, and are no times of this run. */
const anotherClockNs = 1e9

export interface HostClockFacts {
  readonly origin: bigint
  readonly firstNs: number
  readonly lastNs: number
  /** The host's waits were recorded. */
  readonly synchronization: boolean
}

/** How to read one device's stamps, and where they lie on the host's clock. */
export interface DeviceClock {
  readonly rules: StampRules
  /** Null if nothing ties it to the host. */
  readonly fit: (ClockFit & Agreement) | null
  /** The number and the extent in ticks of its timed kernels and transfers. */
  readonly count: number
  readonly firstQueued: number
  readonly firstStart: number
  readonly lastEnd: number
  readonly startBeforeSubmit: number
  /** The least offset to host time at which no command starts before it is enqueued. */
  readonly causalOffset: number
}

function fitOfQueued(stamps: StampSummary, host: HostClockFacts): ClockFit | null {
  const brackets = stamps.queued.brackets.toSorted((a, b) => a.enter - b.enter)
  if (brackets.length === 0) return null
  const fit = fitClock(brackets)
  // A driver that stamps QUEUED late, in batches, can mimic a slow clock. Rescaled, its work would outlast the program.
  const overshoot = fit.offset + fit.rate * stamps.lastEnd - host.lastNs
  const spanNs = fit.rate * (stamps.lastEnd - Math.min(stamps.firstQueued, stamps.firstStart))
  const outlasts = host.synchronization && overshoot > 0.25 * spanNs
  return fit.misScaled && fit.rate > 1 && outlasts ? fitClock(brackets, false) : fit
}

/** Constants or a counter in place of a clock. */
function arePlaceholders(stamps: StampSummary, fit: ClockFit | null): boolean {
  const { count, shortest, longest, firstStart, lastStart } = stamps
  if (count === 0 || stamps.rules.sharedClock) return false
  const constant = count > 1 && firstStart === lastStart && shortest === longest
  const evenlyStepped = stamps.evenlyStepped === count && shortest === longest
  if (!fit) return constant && evenlyStepped
  if (longest <= fewTicks && lastStart - firstStart <= 2 * fewTicks * count) return true
  const followsHost = !fit.misScaled && fit.errorNs <= noiseNs
  return (constant || (evenlyStepped && count > 1 && longest > 0)) && !followsHost && !fitsEveryCall(stamps, fit)
}

/** A large error may come from slow enqueues alone. */
function fitsEveryCall({ queued }: StampSummary, { offset, rate, misScaled }: ClockFit): boolean {
  const fits = (ticks: number, enter: number, exit: number) =>
    offset + rate * ticks >= enter && offset + rate * ticks <= exit
  return !misScaled && queued.brackets.every(({ ticks, enter, exit }) => fits(ticks, enter, exit))
}

/** A clock wraps if some stamp needed unwrapping, and the result keeps time with the host. */
function bestReading({ plain, wrapping }: Readings, host: HostClockFacts): [StampSummary, ClockFit | null] {
  const fit = fitOfQueued(plain, host)
  const unwrapped = wrapping?.reader.unwrapped && !arePlaceholders(plain, fit) ? fitOfQueued(wrapping, host) : null
  const keepsTime =
    unwrapped && !unwrapped.misScaled && (unwrapped.errorNs < 1e6 || fitsEveryCall(wrapping!, unwrapped))
  return keepsTime ? [wrapping!, unwrapped] : [plain, fit]
}

export function deviceClockOf(readings: Readings, host: HostClockFacts): DeviceClock {
  const [stamps, queuedFit] = bestReading(readings, host)
  const { rules, count, firstQueued, firstStart, lastEnd, startBeforeSubmit } = stamps
  const causalOffset = Math.max(...stamps.started.brackets.map(({ ticks, enter }) => enter - ticks))
  const clock = { rules, fit: null, count, firstQueued, firstStart, lastEnd, startBeforeSubmit, causalOffset }
  if (rules.sharedClock) {
    const offset = Number(BigInt(rules.origin) - host.origin)
    return { ...clock, fit: { offset, rate: 1, errorNs: 0, misScaled: false, shiftNs: 0, earlyNs: 0, lateNs: 0 } }
  }
  if (arePlaceholders(stamps, queuedFit)) {
    const nothing = { count: 0, firstQueued: Infinity, firstStart: Infinity, lastEnd: -Infinity, startBeforeSubmit: 0 }
    return { ...clock, ...nothing, rules: { ...rules, placeholder: true } }
  }
  if (!queuedFit) return clock
  const fit = agreeWithWaits(queuedFit, stamps.queued.brackets, stamps.started.brackets, stamps.ended.brackets)
  return withinRun({ ...clock, fit, startBeforeSubmit: fit.shiftNs === 0 ? startBeforeSubmit : 0 }, host)
}

/** Leaves untimed the commands that another clock has put before or after the host's whole run. */
function withinRun(clock: DeviceClock & { fit: ClockFit & Agreement }, host: HostClockFacts): DeviceClock {
  const { fit } = clock
  const ticksAt = (hostNs: number) => Math.round((hostNs - fit.offset - fit.shiftNs) / fit.rate)
  const [fromTicks, toTicks] = [ticksAt(host.firstNs), ticksAt(host.lastNs)]
  const outside = (ticks: number) => ticks * fit.rate > anotherClockNs
  const early = fit.earlyNs > anotherClockNs && outside(fromTicks - clock.firstStart)
  const late = fit.lateNs > anotherClockNs && outside(clock.lastEnd - toTicks)
  return {
    ...clock,
    ...(early && { firstQueued: fromTicks, firstStart: fromTicks, startBeforeSubmit: 0 }),
    ...(late && { lastEnd: toTicks, fit: { ...fit, lateNs: 0 } }),
    rules: { ...clock.rules, ...(early && { fromTicks }), ...(late && { toTicks }) },
  }
}
