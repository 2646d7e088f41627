import { none } from '../../trace/model.ts'
import { Engine, engineCount } from '../device/device-model.ts'

/** An engine may run this many separate stretches ahead of another. Beyond that the other waits, which bounds memory. */
const mostAhead = 1 << 16

/** What one engine does: ascending, disjoint intervals. */
class Track {
  /** Start, end, start, end and so on. */
  times = new Float64Array(64)
  length = 0
  totalNs = 0
  freeNs = 0

  /** Returns the end. */
  run(readyNs: number, durationNs: number): number {
    this.totalNs += durationNs
    if (this.length === 0 || readyNs > this.times[this.length - 1] || this.freeNs > this.times[this.length - 1]) {
      if (this.length === this.times.length) this.#grow()
      this.times[this.length] = this.freeNs = Math.max(readyNs, this.freeNs)
      this.length += 2
    }
    return (this.times[this.length - 1] = this.freeNs += durationNs)
  }

  /** Forgets the time before `timeNs`, and starts nothing before it from now on. */
  dropUntil(timeNs: number): void {
    let first = 0
    while (first < this.length && this.times[first + 1] <= timeNs) first += 2
    this.times.copyWithin(0, first, this.length)
    this.length -= first
    if (this.length > 0) this.times[0] = Math.max(this.times[0], timeNs)
    this.freeNs = Math.max(this.freeNs, timeNs)
  }

  #grow(): void {
    const times = new Float64Array(2 * this.length)
    times.set(this.times)
    this.times = times
  }
}

/** The schedule of one device's engines, in bounded memory. */
export class EngineTracks {
  readonly engines: readonly Track[] = Array.from({ length: engineCount }, () => new Track())
  #busyNs = 0
  #transferNs = 0

  copy(): EngineTracks {
    const copy = new EngineTracks()
    this.engines.forEach((track, engine) => Object.assign(copy.engines[engine], track, { times: track.times.slice() }))
    copy.#busyNs = this.#busyNs
    copy.#transferNs = this.#transferNs
    return copy
  }

  /** Adds up and forgets the oldest part of the schedule, if it has grown long. */
  trim(): void {
    const long = this.engines.filter(({ length }) => length > 2 * mostAhead)
    if (long.length > 0) this.#settle(Math.max(...long.map(({ times, length }) => times[length - 2 * mostAhead])))
  }

  /** Ends the schedule. */
  totals(): { busyNs: number; overlapNs: number; engineNs: number[] } {
    this.#settle(Infinity)
    const engineNs = this.engines.map(({ totalNs }) => totalNs)
    return { busyNs: this.#busyNs, overlapNs: engineNs[Engine.compute] + this.#transferNs - this.#busyNs, engineNs }
  }

  #settle(untilNs: number): void {
    this.#busyNs += unionNs(this.engines, untilNs)
    this.#transferNs += unionNs(this.engines.toSpliced(Engine.compute, 1), untilNs)
    for (const track of this.engines) track.dropUntil(untilNs)
  }
}

/** The time before `untilNs` in which any of the tracks is busy. */
function unionNs(tracks: readonly Track[], untilNs: number): number {
  const next = new Uint32Array(tracks.length)
  let total = 0
  for (let reachedNs = 0; ;) {
    let first = none
    let start = untilNs
    for (let t = 0; t < tracks.length; t++) {
      if (next[t] === tracks[t].length || tracks[t].times[next[t]] >= start) continue
      first = t
      start = tracks[t].times[next[t]]
    }
    if (first === none) return total
    const end = Math.min(tracks[first].times[next[first] + 1], untilNs)
    next[first] += 2
    if (end <= reachedNs) continue
    total += end - Math.max(start, reachedNs)
    reachedNs = end
  }
}
