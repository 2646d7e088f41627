import { bytesOf, columnTypes, type Column, type ColumnType } from '../../../../core/columns/table.ts'
import { bases, type ColumnKey } from './bases.ts'
import { decodeBlock, InvalidBlock, reusedLanes } from './codec.ts'
import { columnOf, type Lanes } from './lanes.ts'

const highOnly = { high: reusedLanes.high }
const isBase = new Set(bases.values())

/** The columns that share a block number, along with the bases that they need. */
export class BlockDecoder {
  readonly #bytesOf: (key: ColumnKey) => Buffer | undefined
  readonly #baseLanes = new Map<ColumnKey, Int32Array>()

  constructor(bytesOf: (key: ColumnKey) => Buffer | undefined) {
    this.#bytesOf = bytesOf
  }

  /** Undefined if the column was left out. */
  lanes(key: ColumnKey, into: Partial<typeof reusedLanes> = {}): Lanes | undefined {
    const [bytes, base] = [this.#bytesOf(key), bases.get(key)]
    const baseOf = () => (base ? (this.#baseLanes.get(base) ?? this.lanes(base, highOnly)?.low) : undefined)
    const lanes = bytes && decodeBlock(bytes, baseOf, into)
    if (lanes && isBase.has(key)) this.#baseLanes.set(key, lanes.low)
    return lanes
  }

  /** The first `rows` rows, of which the block must have exactly as many if `exact`. One that was left out is zeros. */
  column(key: ColumnKey, type: ColumnType, rows: number, exact = false): Column {
    // A 32-bit column is its low lane.
    const keepsLow = columnTypes[type].BYTES_PER_ELEMENT === 4 || isBase.has(key)
    const lanes = this.lanes(key, keepsLow ? highOnly : reusedLanes)
    if (!lanes) return new columnTypes[type](rows)
    const wide = columnTypes[type].BYTES_PER_ELEMENT === 8
    if (wide !== Boolean(lanes.high) || (exact && lanes.low.length !== rows))
      throw new InvalidBlock('A block does not fit its column.')
    const column = columnOf(lanes, type)
    if (column.length >= rows) return column.subarray(0, rows)
    // The writer of a growing repetition may take its last row back.
    const padded = new columnTypes[type](rows)
    bytesOf(padded).set(bytesOf(column))
    return padded
  }
}
