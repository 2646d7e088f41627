import { blockRows } from './source.ts'

/** A set of a run's commands. It takes a bit for each, and nothing for a block that is all in it or all outside. */
export class CommandSet {
  /** How many commands the run has. */
  readonly length: number
  count = 0
  readonly #counts: Uint32Array
  readonly #bits: (Uint8Array | null)[]

  /** `maskOf` gives a 1 for each member among the commands `[first, end)`, or whether they all are or none is. */
  constructor(length: number, maskOf: (first: number, end: number) => Uint8Array | boolean) {
    this.length = length
    this.#counts = new Uint32Array(Math.ceil(length / blockRows))
    this.#bits = Array.from(this.#counts, (_, block) => {
      const rows = Math.min(blockRows, length - block * blockRows)
      const mask = maskOf(block * blockRows, block * blockRows + rows)
      const { bits, count } = typeof mask === 'boolean' ? { bits: null, count: mask ? rows : 0 } : packed(mask)
      this.count += this.#counts[block] = count
      return count > 0 && count < rows ? bits : null
    })
  }

  static of(length: number, commands: Iterable<number>): CommandSet {
    const bits = new Uint8Array(Math.ceil(length / 8))
    const usedBlocks = new Uint8Array(Math.ceil(length / blockRows))
    for (const command of commands) {
      bits[command >> 3] |= 1 << (command & 7)
      usedBlocks[Math.floor(command / blockRows)] = 1
    }
    return new CommandSet(length, (first, end) => {
      if (!usedBlocks[first / blockRows]) return false
      const mask = new Uint8Array(end - first)
      for (let command = first; command < end; command++)
        mask[command - first] = (bits[command >> 3] >> (command & 7)) & 1
      return mask
    })
  }

  has(command: number): boolean {
    const block = Math.floor(command / blockRows)
    const bits = this.#bits[block]
    const row = command % blockRows
    return bits ? ((bits[row >> 3] >> (row & 7)) & 1) === 1 : command < this.length && this.#counts[block] > 0
  }

  /** The members in the block that begins at `first`. */
  countIn(first: number): number {
    return this.#counts[first / blockRows]
  }

  /** 1 for each member in the block that begins at `first`. */
  maskIn(first: number): Uint8Array {
    const mask = new Uint8Array(Math.min(blockRows, this.length - first))
    const bits = this.#bits[first / blockRows]
    if (!bits) return mask.fill(Number(this.countIn(first) > 0))
    for (let row = 0; row < mask.length; row++) mask[row] = (bits[row >> 3] >> (row & 7)) & 1
    return mask
  }

  /** The members in the block that begins at `first`, as rows of it. */
  rowsIn(first: number): Uint32Array {
    const mask = this.maskIn(first)
    const rows = new Uint32Array(this.countIn(first) + 1)
    // Without a branch: which commands are members is as good as random.
    for (let row = 0, count = 0; row < mask.length; row++) {
      rows[count] = row
      count += mask[row]
    }
    return rows.subarray(0, rows.length - 1)
  }

  /** The blocks that have members. */
  *blocks(): Generator<{ first: number; end: number }> {
    for (let first = 0; first < this.length; first += blockRows) {
      if (this.countIn(first) > 0) yield { first, end: Math.min(first + blockRows, this.length) }
    }
  }

  intersection(other: CommandSet): CommandSet {
    return new CommandSet(this.length, (first, end) => {
      const counts = [this.countIn(first), other.countIn(first)]
      if (counts.includes(0) || counts.every((count) => count === end - first)) return !counts.includes(0)
      const [mask, others] = [this.maskIn(first), other.maskIn(first)]
      for (let row = 0; row < mask.length; row++) mask[row] &= others[row]
      return mask
    })
  }
}

function packed(mask: Uint8Array): { bits: Uint8Array; count: number } {
  const bits = new Uint8Array(Math.ceil(mask.length / 8))
  let count = 0
  for (let row = 0; row < mask.length; row++) {
    bits[row >> 3] |= mask[row] << (row & 7)
    count += mask[row]
  }
  return { bits, count }
}
