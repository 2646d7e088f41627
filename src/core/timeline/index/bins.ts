import { inkOf, maxInks } from '../model.ts'

/** What a tile's slices are read into. Only their part within `[fromNs, toNs)` counts. */
export interface SliceSink {
  add(startNs: number, endNs: number, id: number, tag: number, fromNs: number, toNs: number): void
}

/**
 * One track over a stretch of time, at one resolution. A slice that lasts a bucket or longer is kept as a bar.
 * A shorter one adds its time to the buckets that it touches, exactly, and is counted where it starts.
 * Slices must arrive in order.
 */
export class Bins implements SliceSink {
  startNs: number
  bucketNs: number
  readonly length: number
  /** Nanoseconds, at `bucket * maxInks + ink`. */
  readonly busy: Float64Array
  readonly count: Uint32Array
  readonly longestNs: Float64Array
  readonly id: Uint32Array
  readonly tag: Uint32Array
  /** Four numbers for each bar: start, end, id, tag. */
  readonly bars: number[] = []
  #lastBarNs = -1

  constructor(startNs: number, bucketNs: number, length: number) {
    this.startNs = startNs
    this.bucketNs = bucketNs
    this.length = length
    this.busy = new Float64Array(length * maxInks)
    this.count = new Uint32Array(length)
    this.longestNs = new Float64Array(length)
    this.id = new Uint32Array(length)
    this.tag = new Uint32Array(length)
  }

  get endNs(): number {
    return this.startNs + this.length * this.bucketNs
  }

  reset(startNs: number, bucketNs: number): this {
    this.startNs = startNs
    this.bucketNs = bucketNs
    this.busy.fill(0)
    this.count.fill(0)
    this.bars.length = 0
    this.#lastBarNs = -1
    return this
  }

  copy(): Bins {
    const copy = new Bins(this.startNs, this.bucketNs, this.length)
    copy.absorb(this)
    return copy
  }

  add(startNs: number, endNs: number, id: number, tag: number, fromNs: number, toNs: number): void {
    if (startNs >= toNs || endNs < fromNs) return
    const { bucketNs } = this
    if (endNs - startNs >= bucketNs) {
      // A long slice arrives once from each tile that it crosses.
      if (endNs === fromNs || startNs === this.#lastBarNs) return
      this.#lastBarNs = startNs
      this.bars.push(startNs, endNs, id, tag)
      return
    }
    const first = Math.max(startNs, fromNs) - this.startNs
    const last = Math.min(endNs, toNs) - this.startNs
    const bucket = (first / bucketNs) | 0
    if (startNs >= fromNs) this.tally(bucket, 1, endNs - startNs, id, tag)
    const edge = (bucket + 1) * bucketNs
    const at = bucket * maxInks + inkOf(tag)
    this.busy[at] += Math.min(last, edge) - first
    if (last > edge) this.busy[at + maxInks] += last - edge
  }

  tally(bucket: number, count: number, longestNs: number, id: number, tag: number): void {
    if (this.count[bucket] === 0 || longestNs > this.longestNs[bucket]) {
      this.longestNs[bucket] = longestNs
      this.id[bucket] = id
      this.tag[bucket] = tag
    }
    this.count[bucket] += count
  }

  /** Adds finer bins that lie within these. */
  absorb(finer: Bins): void {
    const { bars, busy, count, startNs, endNs } = finer
    for (let source = 0; source < finer.length; source++) {
      const bucket = ((startNs + source * finer.bucketNs - this.startNs) / this.bucketNs) | 0
      for (let ink = 0; ink < maxInks; ink++) this.busy[bucket * maxInks + ink] += busy[source * maxInks + ink]
      if (count[source]) this.tally(bucket, count[source], finer.longestNs[source], finer.id[source], finer.tag[source])
    }
    for (let at = 0; at < bars.length; at += 4) {
      this.add(bars[at], bars[at + 1], bars[at + 2], bars[at + 3], startNs, endNs)
    }
  }
}
