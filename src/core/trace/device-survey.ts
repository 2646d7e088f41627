import type { Bracket } from './clock.ts'
import type { StampRules } from './header.ts'
import { Timing } from './model.ts'
import { Given, StampReader, judgedStamps, type StampHalves } from './stamps.ts'

/** Of each kind, for one device. A job's hundreds of devices get the smaller number. */
const mostBrackets = { alone: 1024, ofRank: 128 }
/** A device's origin is the median START of this many commands, which a few garbage values cannot move. */
const originSamples = 255

/** The tightest bracket of each stretch. Stretches double in length, so that their number is bounded. */
class BracketSample {
  #brackets: (Bracket & { readonly slack: number })[] = []
  #stretch = 1
  /** How many more brackets belong to the newest stretch. */
  #left = 0
  #slack = 0
  readonly #most: number

  constructor(most: number) {
    this.#most = most
  }

  offer(slack: number, ticks: number, enter: number, exit: number): void {
    if (this.#left-- > 0) {
      if (slack >= this.#slack) return
      this.#brackets.pop()
    } else {
      if (this.#brackets.length === this.#most) this.#mergePairs()
      this.#left = this.#stretch - 1
    }
    this.#slack = slack
    this.#brackets.push({ slack, ticks, enter, exit })
  }

  get brackets(): readonly Bracket[] {
    return this.#brackets
  }

  #mergePairs(): void {
    const all = this.#brackets
    const tighter = (pair: number) => all[pair * 2 + Number(all[pair * 2 + 1].slack < all[pair * 2].slack)]
    this.#brackets = Array.from({ length: this.#most / 2 }, (_, pair) => tighter(pair))
    this.#stretch *= 2
  }
}

/** What one device's timed kernels and transfers say when they are read by `rules`, in ticks after its origin. */
export class StampSummary {
  readonly rules: StampRules
  readonly reader: StampReader
  count = 0
  firstQueued = Infinity
  firstStart = Infinity
  lastStart = -Infinity
  lastEnd = -Infinity
  shortest = Infinity
  longest = 0
  /** How many commands have their four stamps at equal steps. */
  evenlyStepped = 0
  /** The most by which a START precedes its SUBMIT. */
  startBeforeSubmit = 0
  /** QUEUED lies within the enqueue call, START after its entry, and END before the return of a wait. */
  readonly queued: BracketSample
  readonly started: BracketSample
  readonly ended: BracketSample

  constructor(rules: StampRules, most: number) {
    ;[this.queued, this.started, this.ended] = [0, 1, 2].map(() => new BracketSample(most))
    this.rules = rules
    this.reader = new StampReader(rules)
  }

  add(stamps: StampHalves, row: number, given: number, host: HostTimes): void {
    if (this.reader.read(stamps, row, given, 0) !== Timing.timed) return
    const { queued, submit, start, end } = this.reader
    const { enterNs, exitNs, doneByNs } = host
    if (!Number.isNaN(doneByNs)) this.ended.offer(doneByNs - end, end, -Infinity, doneByNs)
    if (host.counted) return
    this.count++
    if (queued < this.firstQueued && start - queued < 86_400e9) this.firstQueued = queued
    if (start < this.firstStart) this.firstStart = start
    if (start > this.lastStart) this.lastStart = start
    if (end > this.lastEnd) this.lastEnd = end
    if (end - start < this.shortest) this.shortest = end - start
    if (end - start > this.longest) this.longest = end - start
    if (submit - queued === end - start && start - submit === end - start) this.evenlyStepped++
    if (submit - start > this.startBeforeSubmit) this.startBeforeSubmit = submit - start
    if (Number.isNaN(enterNs)) return
    this.started.offer(start - enterNs, start, enterNs, Infinity)
    if (exitNs >= enterNs && !Number.isNaN(queued)) this.queued.offer(exitNs - enterNs, queued, enterNs, exitNs)
  }
}

/** When a command was enqueued, and when the host knew that it had ended. NaN is unknown. */
export interface HostTimes {
  enterNs: number
  exitNs: number
  doneByNs: number
  /** The command has been added before, and only `doneByNs` is new. */
  counted: boolean
}

interface Sample {
  readonly stamps: StampHalves
  readonly given: number
  readonly host: HostTimes
}

/** The stamps as they are, and as those of a 32-bit clock for as long as all fit in 32 bits. */
export interface Readings {
  readonly plain: StampSummary
  wrapping: StampSummary | null
}

const wholeOf = (halves: Uint32Array, row = 0) => (BigInt(halves[row * 2 + 1]) << 32n) + BigInt(halves[row * 2])

function addTo(readings: Readings, stamps: StampHalves, row: number, given: number, host: HostTimes): void {
  readings.plain.add(stamps, row, given, host)
  if (!readings.wrapping) return
  if (stamps.start[row * 2 + 1] === 0 && stamps.end[row * 2 + 1] === 0) readings.wrapping.add(stamps, row, given, host)
  else readings.wrapping = null
}

/** Gathers, in bounded memory, all that the fit of one device's clock needs. */
export class DeviceSurvey {
  readonly #sharedClock: boolean
  readonly #mostBrackets: number
  /** The first commands wait here until they have given the origin. */
  readonly #samples: Sample[] = []
  #readings: Readings | undefined
  #markerStart = 0n

  constructor(sharedClock: boolean, ofRank: boolean) {
    this.#mostBrackets = ofRank ? mostBrackets.ofRank : mostBrackets.alone
    this.#sharedClock = sharedClock
  }

  /** A kernel or transfer that is complete. */
  add(stamps: StampHalves, row: number, given: number, host: HostTimes): void {
    if (this.#readings) return addTo(this.#readings, stamps, row, given, host)
    if (!(given & Given.start) || (wholeOf(stamps.start, row) === 0n && wholeOf(stamps.end, row) === 0n)) return
    const copies = judgedStamps.map((name) => [name, stamps[name].slice(row * 2, row * 2 + 2)])
    this.#samples.push({ stamps: Object.fromEntries(copies) as StampHalves, given, host: { ...host } })
    if (this.#samples.length < originSamples) return
    this.#readings = this.readings()
    this.#samples.length = 0
  }

  /** A device that runs only markers takes its origin from one. */
  addMarker(stamps: StampHalves, row: number): void {
    if (this.#markerStart === 0n) this.#markerStart = wholeOf(stamps.start, row)
  }

  readings(): Readings {
    if (this.#readings) return this.#readings
    const sharedClock = this.#sharedClock
    const started = this.#samples.filter(({ stamps, host }) => !host.counted && wholeOf(stamps.start) !== 0n)
    started.sort((a, b) => Number(wholeOf(a.stamps.start) - wholeOf(b.stamps.start)))
    const middle = started.at(started.length >> 1)
    const origin = String(middle ? wholeOf(middle.stamps.start) : this.#markerStart)
    const readings: Readings = { plain: new StampSummary({ origin, sharedClock }, this.#mostBrackets), wrapping: null }
    if (middle && middle.given & Given.hostEnter && middle.given & Given.queued && !sharedClock) {
      const [queued, entered] = [middle.stamps.queued, middle.stamps.hostEnter].map((stamp) => String(wholeOf(stamp)))
      readings.wrapping = new StampSummary({ origin: queued, hostAtOrigin: entered, sharedClock }, this.#mostBrackets)
    }
    for (const { stamps, given, host } of this.#samples) addTo(readings, stamps, 0, given, host)
    return readings
  }
}
