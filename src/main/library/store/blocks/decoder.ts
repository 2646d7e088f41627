import { bytesOf, columnTypes, type Column, type ColumnType } from '../../../../core/columns/table.ts'
import { bases, type ColumnKey } from './bases.ts'
import { decodeBlock, InvalidBlock } from './codec.ts'
import { columnOf, type Lanes } from './lanes.ts'

/** The columns that share a block number, each decoded once, along with the bases that it needs. */
export class BlockDecoder {
  readonly #bytesOf: (key: ColumnKey) => Buffer | undefined
  readonly #decoded = new Map<ColumnKey, Lanes | undefined>()

  constructor(bytesOf: (key: ColumnKey) => Buffer | undefined) {
    this.#bytesOf = bytesOf
  }

  /** Undefined if the column was left out. */
  lanes(key: ColumnKey): Lanes | undefined {
    if (!this.#decoded.has(key)) {
      const [bytes, base] = [this.#bytesOf(key), bases.get(key)]
      this.#decoded.set(key, bytes && decodeBlock(bytes, () => (base ? this.lanes(base)?.low : undefined)))
    }
    return this.#decoded.get(key)
  }

  /** The first `rows` rows. A column that was left out reads as zeros. */
  column(key: ColumnKey, type: ColumnType, rows: number): Column {
    const lanes = this.lanes(key)
    if (!lanes) return new columnTypes[type](rows)
    const wide = columnTypes[type].BYTES_PER_ELEMENT === 8
    if (wide !== Boolean(lanes.high)) throw new InvalidBlock('A block does not fit its column.')
    const column = columnOf(lanes, type)
    if (column.length >= rows) return column.subarray(0, rows)
    // The writer of a growing repetition may take its last row back.
    const padded = new columnTypes[type](rows)
    bytesOf(padded).set(bytesOf(column))
    return padded
  }
}
