import type { Interval } from './command-blocks.ts'

/** A union of intervals. Past `mostParts` its narrowest gaps are closed, which can only make a verdict more careful. */
export class PossibleTime {
  /** Whether anything was added, even with no length. */
  any = false
  readonly #mostParts: number
  #parts: { startNs: number; endNs: number }[] = []
  /** Gaps up to this wide are closed, later ones too, so that the end is no finer than the start. */
  #closedNs = 0

  /** It holds up to twice as many, so a caller with one for each queue asks for no more than it needs. */
  constructor(mostParts = 1 << 17) {
    this.#mostParts = mostParts
  }

  add(startNs: number, endNs: number): void {
    this.any = true
    if (endNs <= startNs) return
    const last = this.#parts.at(-1)
    if (last && startNs <= last.endNs + this.#closedNs && endNs >= last.startNs) {
      last.startNs = Math.min(last.startNs, startNs)
      last.endNs = Math.max(last.endNs, endNs)
    } else if (this.#parts.push({ startNs, endNs }) > 2 * this.#mostParts) {
      this.intervals()
    }
  }

  /** Ascending and disjoint. */
  intervals(): readonly Interval[] {
    this.#merge()
    const parts = this.#parts
    if (parts.length <= this.#mostParts) return parts
    const gaps = Float64Array.from(parts.slice(1), (part, i) => part.startNs - parts[i].endNs).sort()
    this.#closedNs = gaps.at(-this.#mostParts)!
    this.#merge()
    return this.#parts
  }

  /** At least a nanosecond if anything was added, so that "none" becomes "some". */
  get lengthNs(): number {
    const sum = this.intervals().reduce((total, { startNs, endNs }) => total + endNs - startNs, 0)
    return this.any ? Math.max(sum, 1) : 0
  }

  #merge(): void {
    const sorted = this.#parts.sort((a, b) => a.startNs - b.startNs)
    this.#parts = []
    for (const part of sorted) {
      const last = this.#parts.at(-1)
      if (last && part.startNs <= last.endNs + this.#closedNs) last.endNs = Math.max(last.endNs, part.endNs)
      else this.#parts.push(part)
    }
  }
}

/** Takes them in order of start, since a gap that is closed before all are seen may turn out to be among the widest. */
export function boundedUnion(intervals: readonly Interval[], mostParts: number): readonly Interval[] {
  const time = new PossibleTime(mostParts)
  for (const { startNs, endNs } of intervals.toSorted((a, b) => a.startNs - b.startNs)) time.add(startNs, endNs)
  return time.intervals()
}
