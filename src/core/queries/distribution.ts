import type { Histogram } from './statistics-model.ts'

// Durations are counted in classes, so that a group of any size takes little memory. Each power of two is split into 64
// classes, and durations under 128 ns have one each. A second pass looks inside the few classes that hold a quartile.

const maxBins = 32
const classBits = 6
const classesPerPower = 1 << classBits
const classCount = 48 * classesPerPower

function classOf(ns: number): number {
  const bits = ns < 2 ** 32 ? 32 - Math.clz32(ns) : 64 - Math.clz32(ns / 2 ** 32)
  const shift = Math.max(bits - classBits - 1, 0)
  return shift * classesPerPower + (ns < 2 ** 31 ? ns >> shift : Math.floor(ns / 2 ** shift))
}

function middleOf(index: number): number {
  const shift = Math.max((index >> classBits) - 1, 0)
  return (index - shift * classesPerPower) * 2 ** shift + (2 ** shift - 1) / 2
}

/** How one group's durations are spread. Those from `add` alone give quartiles within 0.8%; `refine` makes them exact. */
export class Distribution {
  readonly #classes = new Uint32Array(classCount)
  /** For the classes that hold a quartile, once refining has begun: how often each duration occurs. */
  readonly #inside = new Map<number, Map<number, number>>()
  #isInside: Uint8Array | null = null
  #count = 0
  #minNs = Infinity
  #maxNs = 0
  #bins: Bins | null = null

  add(ns: number): void {
    this.#classes[classOf(ns)]++
    this.#count++
    if (ns < this.#minNs) this.#minNs = ns
    if (ns > this.#maxNs) this.#maxNs = ns
  }

  /** Takes each of the same durations again, after all have been added. */
  refine(ns: number): void {
    const index = classOf(ns)
    ;(this.#bins ??= this.#beginRefining()).add(ns, 1)
    if (this.#isInside![index] === 0) return
    const counts = this.#inside.get(index)!
    counts.set(ns, (counts.get(ns) ?? 0) + 1)
  }

  /** Null if no duration was added. Quartiles are interpolated linearly. */
  describe(): { minNs: number; maxNs: number; quartilesNs: number[]; histogram: Histogram } | null {
    if (this.#count === 0) return null
    const quartilesNs = this.#quartilePlaces().map((place) => {
      const below = this.#ranked(Math.floor(place))
      return below + (this.#ranked(Math.ceil(place)) - below) * (place % 1)
    })
    return {
      minNs: this.#minNs,
      maxNs: this.#maxNs,
      quartilesNs,
      histogram: (this.#bins ?? this.#roughBins()).histogram(),
    }
  }

  #quartilePlaces(): number[] {
    return [0.25, 0.5, 0.75].map((fraction) => (this.#count - 1) * fraction)
  }

  #beginRefining(): Bins {
    this.#isInside = new Uint8Array(classCount)
    for (const rank of this.#quartilePlaces().flatMap((place) => [Math.floor(place), Math.ceil(place)])) {
      const { index } = this.#classOfRank(rank)
      this.#inside.set(index, new Map())
      this.#isInside[index] = 1
    }
    return new Bins(this.#count, this.#minNs, this.#maxNs)
  }

  #roughBins(): Bins {
    const bins = new Bins(this.#count, this.#minNs, this.#maxNs)
    this.#classes.forEach((count, index) => count > 0 && bins.add(middleOf(index), count))
    return bins
  }

  #classOfRank(rank: number): { index: number; rankInside: number } {
    let index = classOf(this.#minNs)
    for (; rank >= this.#classes[index]; index++) rank -= this.#classes[index]
    return { index, rankInside: rank }
  }

  #ranked(rank: number): number {
    const { index, rankInside } = this.#classOfRank(rank)
    let seen = 0
    const counts = this.#inside.get(index)
    if (!counts) return Math.min(Math.max(middleOf(index), this.#minNs), this.#maxNs)
    return Float64Array.from(counts.keys())
      .sort()
      .find((ns) => (seen += counts.get(ns)!) > rankInside)!
  }
}

/** The bins of a `Histogram` of `count` durations. */
class Bins {
  readonly #lowNs: number
  readonly #highNs: number
  readonly #logWidth: number
  readonly #counts: Uint32Array

  constructor(count: number, minNs: number, maxNs: number) {
    // A logarithmic axis has no zero, so zeros join the first bin.
    this.#lowNs = Math.max(minNs, 1)
    this.#highNs = Math.max(maxNs, this.#lowNs)
    this.#counts = new Uint32Array(Math.max(1, Math.min(maxBins, Math.ceil(2 * Math.sqrt(count)), maxNs - this.#lowNs)))
    this.#logWidth = Math.log(this.#highNs / this.#lowNs) / this.#counts.length
  }

  add(ns: number, count: number): void {
    const bin = ns > this.#lowNs ? Math.floor(Math.log(ns / this.#lowNs) / this.#logWidth) : 0
    this.#counts[Math.min(bin, this.#counts.length - 1)] += count
  }

  histogram(): Histogram {
    const edgesNs = Array.from(this.#counts, (_, edge) => this.#lowNs * Math.exp(edge * this.#logWidth))
    return { edgesNs: [...edgesNs, this.#highNs], counts: [...this.#counts] }
  }
}
