import { RowHeap } from '../../columns/heap.ts'
import type { Curve } from '../../run/memory.ts'
import type { Allocation } from './allocations.ts'

const mostBuckets = 1024

/** Keeps every change of a short curve. Of a long one it keeps the highest and the last value in each short time. */
export class CurveWriter {
  #bucketNs = 1
  #buckets: { peakNs: number; peak: number; lastNs: number; last: number }[] = []

  add(timeNs: number, bytes: number): void {
    this.#put(timeNs, bytes)
    while (this.#buckets.length > mostBuckets) {
      const { timesNs, bytes: values } = this.curve()
      this.#bucketNs *= 2
      this.#buckets = []
      timesNs.forEach((ns, point) => this.#put(ns, values[point]))
    }
  }

  curve(): Curve {
    const points = this.#buckets.flatMap(({ peakNs, peak, lastNs, last }) =>
      last === peak
        ? [[peakNs, peak]]
        : [
            [peakNs, peak],
            [lastNs, last],
          ],
    )
    return { timesNs: points.map(([ns]) => ns), bytes: points.map(([, bytes]) => bytes) }
  }

  #put(timeNs: number, bytes: number): void {
    const bucket = this.#buckets.at(-1)
    if (!bucket || Math.floor(timeNs / this.#bucketNs) !== Math.floor(bucket.lastNs / this.#bucketNs)) {
      this.#buckets.push({ peakNs: timeNs, peak: bytes, lastNs: timeNs, last: bytes })
      return
    }
    if (bytes > bucket.peak) [bucket.peakNs, bucket.peak] = [timeNs, bytes]
    bucket.lastNs = timeNs
    bucket.last = bytes
  }
}

/** How many bytes some allocations hold at a time. It takes them in order of creation, and remembers the live ones. */
export class LiveBytes {
  /** After `finish`, those that were never released. */
  bytes = 0
  count = 0
  peakBytes = 0
  peakNs = 0
  #nowNs = 0
  /** Sizes, by the time of their release. */
  readonly #releases = new RowHeap()
  readonly #curve: CurveWriter | undefined

  constructor(curve?: CurveWriter) {
    this.#curve = curve
  }

  add({ bytes, createdNs, releasedNs }: Allocation): void {
    this.#releaseUntil(createdNs)
    this.#change(createdNs, bytes)
    if (releasedNs < Infinity) this.#releases.push(releasedNs, bytes)
    if (this.bytes > this.peakBytes) [this.peakBytes, this.peakNs] = [this.bytes, this.#nowNs]
  }

  finish(): void {
    this.#releaseUntil(Number.MAX_VALUE)
  }

  #releaseUntil(timeNs: number): void {
    while (this.#releases.leastKey <= timeNs) this.#change(this.#releases.leastKey, -this.#releases.pop())
  }

  #change(timeNs: number, bytes: number): void {
    // Threads and processes are not quite in the order of time.
    this.#nowNs = Math.max(this.#nowNs, timeNs)
    this.bytes += bytes
    this.count += Math.sign(bytes)
    this.#curve?.add(this.#nowNs, this.bytes)
  }
}
