/** A set of whole numbers that always holds 0, and finds its greatest member up to a bound in logarithmic time. */
export class CellSet {
  /** Each level has a bit for each word of the level below that is not zero. */
  readonly #levels: Int32Array[] = []

  constructor(greatest: number) {
    do this.#levels.push(new Int32Array((greatest >>>= 5) + 1))
    while (greatest > 0)
    this.add(0)
  }

  has(cell: number): boolean {
    return (this.#levels[0][cell >>> 5] & (1 << cell)) !== 0
  }

  add(cell: number): void {
    for (let level = 0; level < this.#levels.length; level++, cell >>>= 5) this.#levels[level][cell >>> 5] |= 1 << cell
  }

  delete(cell: number): void {
    for (let level = 0; level < this.#levels.length; level++, cell >>>= 5) {
      if ((this.#levels[level][cell >>> 5] &= ~(1 << cell)) !== 0) return
    }
  }

  atMost(cell: number, level = 0): number {
    const words = this.#levels[level]
    const upToCell = words[cell >>> 5] << (31 - (cell & 31))
    if (upToCell !== 0) return cell - Math.clz32(upToCell)
    const word = this.atMost((cell >>> 5) - 1, level + 1)
    return word * 32 + 31 - Math.clz32(words[word])
  }
}
