import { tooMany } from '../../../../core/limits.ts'
import type { Trace } from '../../../../core/trace/model.ts'
import { ImportedTrace } from '../imported-trace.ts'
import { importLimits } from '../limits.ts'

/** An object of the file's list. Nothing about it has been checked. */
export interface TraceEvent {
  readonly ph?: unknown
  readonly pid?: unknown
  readonly tid?: unknown
  readonly name?: unknown
  readonly cat?: unknown
  readonly ts?: unknown
  readonly dur?: unknown
  readonly id?: unknown
  readonly id2?: unknown
  readonly args?: Readonly<Record<string, unknown>> | null
}

export type TrackKey = number | string

/** `7` and `"7"` are one track. */
export function keyOf(value: unknown): TrackKey {
  if (typeof value === 'string') return /^-?\d{1,15}(\.\d+)?$/.test(value) ? Number(value) : value
  return typeof value === 'number' ? value : 0
}

export const textOf = (value: unknown): string => (typeof value === 'string' ? value : '')

export const numberOf = (value: unknown): number =>
  typeof value === 'number' ? value : typeof value === 'string' && value !== '' ? Number(value) : NaN

/** NaN unless it is a whole number of 0 or more. */
export const wholeOf = (value: unknown): number =>
  Number.isSafeInteger(value) && (value as number) >= 0 ? (value as number) : NaN

/** Something for each pair of `pid` and `tid`. */
export class Tracks<Track> {
  readonly all: Track[] = []
  readonly #byProcess = new Map<TrackKey, Map<TrackKey, Track>>()
  readonly #make: (pid: TrackKey, tid: TrackKey) => Track

  constructor(make: (pid: TrackKey, tid: TrackKey) => Track) {
    this.#make = make
  }

  of({ pid, tid }: TraceEvent): Track {
    let byThread = this.#byProcess.get(keyOf(pid))
    if (!byThread) this.#byProcess.set(keyOf(pid), (byThread = new Map()))
    let track = byThread.get(keyOf(tid))
    if (track === undefined) {
      if (this.all.length === importLimits.queues) throw tooMany(importLimits.queues, 'tracks')
      byThread.set(keyOf(tid), (track = this.#make(keyOf(pid), keyOf(tid))))
      this.all.push(track)
    }
    return track
  }
}

/** 26 days either way, so that any two times differ by a whole number that a double holds. */
const farthestNs = 2 ** 51

/** A trace whose times are microseconds on one clock, which are kept as whole nanoseconds after an origin. */
export class ChromeTrace extends ImportedTrace {
  #originSeconds = NaN

  constructor() {
    super()
    this.builder.sharedClock = true
  }

  /** NaN for a time that is missing, negative or absurd. The first usable one sets the origin. */
  timeOf(microseconds: number): number {
    if (!(microseconds >= 0 && microseconds < 1e16)) return NaN
    if (Number.isNaN(this.#originSeconds)) this.#setOrigin(Math.floor(microseconds / 1e6))
    const ns = Math.round((microseconds - this.#originSeconds * 1e6) * 1000)
    return Math.abs(ns) < farthestNs ? ns : NaN
  }

  /** The same for nanoseconds, which may have more digits than a number holds. */
  timeOfNanoseconds(digits: string): number {
    if (!/^\d{1,19}$/.test(digits)) return NaN
    const seconds = Number(digits.slice(0, -9))
    if (Number.isNaN(this.#originSeconds)) this.#setOrigin(seconds)
    const ns = (seconds - this.#originSeconds) * 1e9 + Number(digits.slice(-9))
    return Math.abs(ns) < farthestNs ? ns : NaN
  }

  /** NaN for a duration that is missing, negative or absurd. */
  endOf(startNs: number, microseconds: number): number {
    const endNs = startNs + Math.round(microseconds * 1000)
    return microseconds >= 0 && endNs < farthestNs ? endNs : NaN
  }

  /** Leaves the stamp out if `ns` is NaN. */
  setTime(command: number, stamp: number, ns: number): void {
    if (!Number.isNaN(ns)) this.setStamp(command, stamp, this.#originSeconds, ns)
  }

  #setOrigin(seconds: number): void {
    this.#originSeconds = seconds
    this.builder.hostOrigin = BigInt(seconds) * 1_000_000_000n
  }
}

/** Reads one tool's way of using the trace event format. */
export interface Dialect {
  /** For the run's origin. */
  readonly format: string
  /** The rest of the file adds nothing. */
  readonly done?: boolean
  readonly prepare?: (json: string) => string
  /** Told beforehand about how many events may come. */
  reserve?(events: number): void
  add(event: TraceEvent): void
  finish(): Trace
}
