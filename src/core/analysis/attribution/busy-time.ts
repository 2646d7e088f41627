import { lastAtMost } from './search-near.ts'
import { cannotMove, type DeviceWork } from './device-work.ts'

/** How long a device was busy with work that could move. Questions come in roughly ascending order. */
export class BusyTime {
  readonly #starts: Float64Array
  readonly #ends: Float64Array
  /** The busy time before each stretch. */
  readonly #before: Float64Array
  readonly #count: number
  readonly #totalNs: number
  #latestPlace = 0

  constructor(deviceWork: DeviceWork) {
    const { trace, byStart: work, startNs: spanStart, endNs: spanEnd } = deviceWork
    const { kind, startNs, endNs } = trace.commands
    // Stretch 0 is empty and precedes every time.
    const starts = (this.#starts = new Float64Array(work.length + 1).fill(-Infinity, 0, 1))
    const ends = (this.#ends = new Float64Array(work.length + 1).fill(-Infinity, 0, 1))
    const before = (this.#before = new Float64Array(work.length + 1))
    let last = 0
    for (let i = 0; i < work.length; i++) {
      if (cannotMove(deviceWork, kind[work[i]], startNs[work[i]], endNs[work[i]])) continue
      const start = Math.min(Math.max(startNs[work[i]], spanStart), spanEnd)
      if (start > ends[last]) {
        before[last + 1] = last === 0 ? 0 : before[last] + ends[last] - starts[last]
        starts[++last] = start
      }
      ends[last] = Math.max(ends[last], start, Math.min(endNs[work[i]], spanEnd))
    }
    this.#count = last + 1
    // The segment does not show what follows its last command, so all of that time may be work.
    const unseenNs = deviceWork.seesEnd ? 0 : spanEnd - Math.max(ends[last], spanStart)
    this.#totalNs = this.#until(spanEnd) + unseenNs
  }

  between(fromNs: number, toNs: number): number {
    return toNs > fromNs ? this.#until(toNs) - this.#until(fromNs) : 0
  }

  after(time: number): number {
    return this.#totalNs - this.#until(time)
  }

  /** The last moment up to `time` at which the device was busy. */
  lastBusyNs(time: number): number {
    return Math.min(time, this.#ends[this.#stretchAt(time)])
  }

  #until(time: number): number {
    const at = this.#stretchAt(time)
    return at === 0 ? 0 : this.#before[at] + Math.min(time, this.#ends[at]) - this.#starts[at]
  }

  #stretchAt(time: number): number {
    return (this.#latestPlace = lastAtMost(this.#starts, time, this.#latestPlace, this.#count))
  }
}
