import type { StampRules } from './header.ts'
import { Timing, stampNames, type StampName } from './model.ts'

/** Each stamp's bit in `raw.given`. */
export const Given = Object.fromEntries(stampNames.map((name, bit) => [name, 1 << bit])) as Record<StampName, number>

/** The stamps that a command's times are worked out from. */
export const judgedStamps = ['queued', 'submit', 'start', 'end', 'hostEnter'] as const

/** Their columns, as low and high halves. */
export type StampHalves = Readonly<Record<(typeof judgedStamps)[number], Uint32Array>>

/** 52 days: beyond it a difference of two stamps is no longer exact in a double, and no run is that long. */
const farthest = 2 ** 52
/** A zero is a time only where a file counts from its own start. A driver's clock has run for longer than this. */
const oldClock = 60e9
const period = 2 ** 32
/** On a clock that wraps, a stamp this little before the previous one is early, and not a whole period later. */
const earliestStep = -(2 ** 27)

const halvesOfText = (digits: string) => [Number(BigInt(digits) & 0xffffffffn), Number(BigInt(digits) >> 32n)]

const following = (previous: number, stamp: number) =>
  stamp - Math.floor((stamp - previous - earliestStep) / period) * period

/** Judges one device's stamps, a command at a time, and gives them in ticks after its origin. NaN is unknown. */
export class StampReader {
  queued = NaN
  submit = NaN
  start = NaN
  end = NaN
  /** Some stamp had wrapped. */
  unwrapped = false
  readonly #low: number
  readonly #high: number
  readonly #hostLow: number
  readonly #hostHigh: number
  readonly #wraps: boolean
  readonly #sharedClock: boolean
  readonly #placeholder: boolean
  readonly #fromTicks: number
  readonly #toTicks: number

  constructor(rules: StampRules) {
    ;[this.#low, this.#high] = halvesOfText(rules.origin)
    ;[this.#hostLow, this.#hostHigh] = halvesOfText(rules.hostAtOrigin ?? '0')
    this.#wraps = rules.hostAtOrigin !== undefined
    this.#sharedClock = rules.sharedClock
    this.#placeholder = rules.placeholder ?? false
    this.#fromTicks = rules.fromTicks ?? -farthest
    this.#toTicks = rules.toTicks ?? farthest
  }

  /** Returns the command's `Timing`. */
  read(stamps: StampHalves, row: number, given: number, status: number): number {
    const low = this.#low
    const high = this.#high
    const zero = -(high * period + low)
    let queued = given & Given.queued ? ticks(stamps.queued, row, low, high) : NaN
    let submit = given & Given.submit ? ticks(stamps.submit, row, low, high) : NaN
    let start = ticks(stamps.start, row, low, high)
    let end = ticks(stamps.end, row, low, high)
    const zeroIsMissing = !this.#sharedClock && Math.min(-zero, end - zero) > oldClock

    let timing: number = Timing.timed
    if (status !== 0) timing = status < 0 ? Timing.failed : Timing.unfinished
    else if (!(given & Given.start && given & Given.end)) timing = Timing.unprofiled
    else if (end === zero && !this.#sharedClock) timing = Timing.zero
    else if (start === zero && (zeroIsMissing || queued > zero)) timing = Timing.zero
    else if (this.#placeholder) timing = Timing.placeholder

    if (this.#wraps && given & Given.hostEnter && timing === Timing.timed) {
      // The enqueue's host time says how often the clock had wrapped by then.
      const earliest = Number.isNaN(queued) ? start : queued
      const hostNs = ticks(stamps.hostEnter, row, this.#hostLow, this.#hostHigh)
      const enqueued = earliest + Math.round((hostNs - earliest) / period) * period
      const stamped = end
      queued = following(enqueued, queued)
      submit = following(enqueued, submit)
      start = following(enqueued, start)
      end = following(start, end)
      if (end !== stamped) this.unwrapped = true
    }
    if (timing === Timing.timed) {
      if (end < start) timing = Timing.inverted
      else if (start < this.#fromTicks || end > this.#toTicks) timing = Timing.absurd
      else if (queued - start > 1e9 && Math.abs(queued) < Math.abs(start)) timing = Timing.absurd
    }

    const timed = timing === Timing.timed
    const missing = zeroIsMissing || !timed ? zero : NaN
    const usable = !this.#placeholder && (timed || !this.#wraps)
    this.queued = usable && queued !== missing && Math.abs(queued) < farthest ? queued : NaN
    this.submit = usable && submit !== missing && Math.abs(submit) < farthest ? submit : NaN
    this.start = timed ? start : NaN
    this.end = timed ? end : NaN
    return timing
  }
}

/** Subtracts half by half, which is exact where a double could not hold the stamp. */
function ticks(halves: Uint32Array, row: number, originLow: number, originHigh: number): number {
  return (halves[row * 2 + 1] - originHigh) * period + (halves[row * 2] - originLow)
}
