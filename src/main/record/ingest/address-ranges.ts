import { OrderedMap } from '@js-sdsl/ordered-map'

export interface AddressRange {
  readonly begin: number
  readonly end: number
  readonly memory: number
}

/** Ranges overlap only where one buffer is mapped several times, so a lookup need not go far back. */
const overlapsSearched = 16

/** Host address ranges that belong to OpenCL memory. Each operation takes logarithmic time. */
export class AddressRanges<Range extends AddressRange = AddressRange> {
  readonly #byBegin = new OrderedMap<number, Range[]>()

  add(range: Range): void {
    const alike = this.#byBegin.getElementByKey(range.begin)
    if (alike) alike.push(range)
    else this.#byBegin.setElement(range.begin, [range])
  }

  /** Removes and returns the latest range of `memory` that begins at `begin`. */
  remove(begin: number, memory: number): Range | undefined {
    const alike = this.#byBegin.getElementByKey(begin) ?? []
    const at = alike.findLastIndex((range) => range.memory === memory)
    if (at < 0) return undefined
    if (alike.length === 1) this.#byBegin.eraseElementByKey(begin)
    return alike.splice(at, 1)[0]
  }

  holding(address: number): Range | undefined {
    if (this.#byBegin.empty()) return undefined
    const lowest = this.#byBegin.front()![0]
    if (address < lowest) return undefined
    let searched = 0
    for (const cursor = this.#byBegin.reverseLowerBound(address); ; cursor.pre()) {
      const alike = cursor.pointer[1]
      for (let at = alike.length - 1; at >= 0; at--) {
        if (address < alike[at].end) return alike[at]
        if (++searched === overlapsSearched) return undefined
      }
      if (alike[0].begin === lowest) return undefined
    }
  }
}
