/** A fair sample of a stream, of bounded size: all of it while it fits. The same stream always gives the same sample. */
export class Reservoir<Item> {
  readonly items: Item[] = []
  seen = 0
  readonly #size: number
  #random = 1

  constructor(size: number) {
    this.#size = size
  }

  /** The place in `items` that the stream's next item must take, or -1 if it is not in the sample. */
  nextPlace(): number {
    if (this.seen++ < this.#size) return this.seen - 1
    this.#random = (Math.imul(this.#random, 1664525) + 1013904223) | 0
    const place = Math.floor(((this.#random >>> 0) / 2 ** 32) * this.seen)
    return place < this.#size ? place : -1
  }

  add(item: Item): void {
    const place = this.nextPlace()
    if (place >= 0) this.items[place] = item
  }
}
