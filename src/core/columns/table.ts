export const columnTypes = {
  u8: Uint8Array,
  i16: Int16Array,
  u32: Uint32Array,
  i32: Int32Array,
  f64: Float64Array,
  u64: BigUint64Array,
}

export type ColumnType = keyof typeof columnTypes
interface ColumnOfType {
  u8: Uint8Array
  i16: Int16Array
  u32: Uint32Array
  i32: Int32Array
  f64: Float64Array
  u64: BigUint64Array
}
export type Column = ColumnOfType[ColumnType]
export type Schema = Readonly<Record<string, ColumnType>>
export type Columns<S extends Schema> = { readonly [Name in keyof S]: ColumnOfType[S[Name]] }

/** Parallel arrays and a length. */
export type Table<S extends Schema> = Columns<S> & { readonly length: number }

export function bytesOf(column: ArrayBufferView): Uint8Array {
  return new Uint8Array(column.buffer, column.byteOffset, column.byteLength)
}

/**
 * Where a row's part of a child table begins, given the column of where each row's part ends:
 * `for (let w = firstOf(waitsEnd, command); w < waitsEnd[command]; w++)`.
 */
export function firstOf(ends: Uint32Array, row: number): number {
  return row === 0 ? 0 : ends[row - 1]
}

/** A table under construction. New rows are zero. `add` may replace `columns`, so read it afterwards. */
export class GrowingTable<S extends Schema> {
  length = 0
  columns: Columns<S>
  #capacity: number
  readonly #schema: S

  /** Rows of `capacity` that stay unused cost no memory, so a generous guess is cheaper than growing. */
  constructor(schema: S, capacity = 256) {
    this.#capacity = capacity
    this.#schema = schema
    this.columns = this.#mapColumns((_, type) => new columnTypes[type](this.#capacity))
  }

  /** Returns the index of the first new row. */
  add(rows = 1): number {
    const first = this.length
    this.length += rows
    if (this.length > this.#capacity) this.reserve(Math.max(this.length, this.#capacity * 2))
    return first
  }

  truncate(length: number): void {
    for (const column of Object.values<Column>(this.columns)) bytesOf(column.subarray(length, this.length)).fill(0)
    this.length = length
  }

  /** The rows so far, without a copy. */
  view(): Table<S> {
    return { ...this.#mapColumns((name) => this.columns[name].subarray(0, this.length)), length: this.length }
  }

  /** Makes room for this many rows in all. It may replace `columns`. */
  reserve(capacity: number): void {
    if (capacity <= this.#capacity) return
    this.#capacity = capacity
    this.columns = this.#mapColumns((name, type) => {
      const grown = new columnTypes[type](this.#capacity)
      bytesOf(grown).set(bytesOf(this.columns[name]))
      return grown
    })
  }

  #mapColumns(make: (name: string, type: ColumnType) => Column): Columns<S> {
    const entries = Object.entries(this.#schema).map(([name, type]) => [name, make(name, type)])
    return Object.fromEntries(entries) as Columns<S>
  }
}

/** A 64-bit column as low and high halves, for loops in which a BigInt per value would be too slow. */
export function halvesOf(column: BigUint64Array): Uint32Array {
  return new Uint32Array(column.buffer, column.byteOffset, column.length * 2)
}
