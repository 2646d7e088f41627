import { firstAbove } from '../../../core/columns/order.ts'

export interface AddressRange {
  readonly begin: number
  readonly end: number
  readonly memory: number
}

/** Overlapping ranges come only from mapping one buffer several times, so a lookup need not look far back. */
const overlapsSearched = 16

/** Host address ranges that belong to OpenCL memory, ordered by where they begin. */
export class AddressRanges {
  readonly #begins: number[] = []
  readonly #ranges: AddressRange[] = []

  add(range: AddressRange): void {
    const at = firstAbove(this.#begins, range.begin)
    this.#begins.splice(at, 0, range.begin)
    this.#ranges.splice(at, 0, range)
  }

  remove(range: AddressRange): void {
    const at = this.#ranges.lastIndexOf(range, firstAbove(this.#begins, range.begin) - 1)
    if (at < 0) return
    this.#begins.splice(at, 1)
    this.#ranges.splice(at, 1)
  }

  holding(address: number): AddressRange | undefined {
    const after = firstAbove(this.#begins, address)
    for (let at = after - 1; at >= 0 && at >= after - overlapsSearched; at--) {
      if (address < this.#ranges[at].end) return this.#ranges[at]
    }
  }
}
