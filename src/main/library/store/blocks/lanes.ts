import { columnTypes, type Column, type ColumnType } from '../../../../core/columns/table.ts'

/**
 * A column as 32-bit integers, on which wrapping arithmetic is exact and quick. The high lane of times hardly ever
 * changes, and the low lane of a raw timestamp differs from that of the time made from it by a constant.
 */
export interface Lanes {
  readonly low: Int32Array
  /** Of a 64-bit column only. */
  readonly high?: Int32Array
  /** The doubles are all whole numbers or NaN, and the lanes hold those numbers instead of their bits. */
  readonly whole: boolean
}

const laneSpan = 2 ** 32
const highOfNaN = -1

function splitBits(column: Column): Lanes {
  const halves = new Int32Array(column.buffer, column.byteOffset, column.length * 2)
  const low = new Int32Array(column.length)
  const high = new Int32Array(column.length)
  for (let row = 0; row < low.length; row++) {
    low[row] = halves[2 * row]
    high[row] = halves[2 * row + 1]
  }
  return { low, high, whole: false }
}

/** Null if a value has a fraction, is beyond 2^53, or is -0. */
function splitWholeNumbers(column: Float64Array): Lanes | null {
  const low = new Int32Array(column.length)
  const high = new Int32Array(column.length)
  for (let row = 0; row < low.length; row++) {
    const value = column[row]
    if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) {
      const upper = Math.floor(value / laneSpan) | 0
      const lower = value | 0
      if (upper * laneSpan + (lower >>> 0) !== value || (value === 0 && 1 / value < 0)) return null
      low[row] = lower
      // Negative numbers move down by one, to leave a small value for NaN.
      high[row] = upper + (upper >> 31)
    } else if (Number.isNaN(value)) high[row] = highOfNaN
    else return null
  }
  return { low, high, whole: true }
}

/** The lanes are a copy. */
export function lanesOf(column: Column): Lanes {
  if (column instanceof BigUint64Array) return splitBits(column)
  if (column instanceof Float64Array) return splitWholeNumbers(column) ?? splitBits(column)
  return { low: new Int32Array(column), whole: false }
}

export function columnOf({ low, high, whole }: Lanes, type: ColumnType): Column {
  if (type === 'i32') return low
  if (type === 'u32') return new Uint32Array(low.buffer, low.byteOffset, low.length)
  if (type === 'u8' || type === 'i16') return new columnTypes[type](low)
  if (whole && type === 'f64') return joinWholeNumbers(low, high!)
  const column = new columnTypes[type](low.length)
  const halves = new Int32Array(column.buffer)
  for (let row = 0; row < low.length; row++) {
    halves[2 * row] = low[row]
    halves[2 * row + 1] = high![row]
  }
  return column
}

function joinWholeNumbers(low: Int32Array, high: Int32Array): Float64Array {
  const column = new Float64Array(low.length)
  for (let row = 0; row < low.length; row++) {
    const upper = high[row]
    column[row] = upper === highOfNaN ? NaN : (upper - (upper >> 31)) * laneSpan + (low[row] >>> 0)
  }
  return column
}
