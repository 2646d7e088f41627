import { firstAbove } from './order.ts'
import { GrowingTable, bytesOf, halvesOf, type Column, type Columns, type Schema, type Table } from './table.ts'

/** Where `WindowTable.at` finds a row that it has let go. Writing there does nothing. */
export const gone = -1

/** Hears of a changed value in a row that has left the window. */
export type Amend = (name: string, row: number, value: number | bigint) => void

function pinnedIn(pins: Uint32Array, from: number, to: number): number[] {
  const places: number[] = []
  for (let at = from; at < to; at++) if (pins[at] > 0) places.push(at)
  return places
}

/**
 * A table under construction that need not hold its old rows. `columns` has first the old rows that were pinned, and
 * then the window: every row from `first` on. So a row's place in them is `at(row)`, which is the row itself until
 * `slide` is called. New rows are zero. `add` may replace `columns`, and `slide` moves rows.
 */
export class WindowTable<S extends Schema> {
  length = 0
  first = 0
  columns: Columns<S>
  /** A row of the window is at `row - #shift`. */
  #shift = 0
  #pins: Uint32Array
  #capacity = 0
  readonly #values: GrowingTable<S>
  /** The old rows that are held, ascending. */
  readonly #old = new GrowingTable({ row: 'u32' })
  #unpinnedOld = 0
  /** The old row that is being changed, and its values before. */
  #edited = gone
  readonly #before: GrowingTable<S>
  readonly #amend: Amend
  #halves: Record<string, Uint32Array> | undefined

  constructor(schema: S, amend: Amend) {
    this.#values = new GrowingTable(schema, 0)
    this.#before = new GrowingTable(schema, 1)
    this.#amend = amend
    this.#pins = new Uint32Array()
    this.columns = this.#values.columns
    this.reserve(256)
  }

  /** The newest row's place. */
  get last(): number {
    return this.length - 1 - this.#shift
  }

  /** The 64-bit columns as low and high halves. */
  get halves(): { readonly [Name in keyof S as S[Name] extends 'u64' ? Name : never]: Uint32Array } {
    this.#halves ??= Object.fromEntries(
      Object.entries<Column>(this.columns).flatMap(([name, column]) =>
        column instanceof BigUint64Array ? [[name, halvesOf(column)]] : [],
      ),
    )
    return this.#halves as never
  }

  /** Returns the first new row. */
  add(rows = 1): number {
    const first = this.length
    this.length += rows
    const held = this.length - this.#shift
    if (held > this.#capacity) this.reserve(Math.max(held, this.#capacity * 2))
    return first
  }

  /** Makes room for this many rows in memory. */
  reserve(capacity: number): void {
    if (capacity <= this.#capacity) return
    this.#capacity = capacity
    this.#values.reserve(capacity)
    this.columns = this.#values.columns
    this.#halves = undefined
    const pins = new Uint32Array(capacity)
    pins.set(this.#pins)
    this.#pins = pins
  }

  /** Where to read a row; `gone` if it has left the window and was not pinned. */
  at(row: number): number {
    return row >= this.first ? row - this.#shift : this.#findOld(row)
  }

  /** Where to change a row, until the next `edit`. */
  edit(row: number): number {
    return row >= this.first ? row - this.#shift : this.#editOld(row)
  }

  /** Keeps a row in memory until `unpin` has been called as often. */
  pin(row: number): void {
    this.#pins[this.at(row)]++
  }

  unpin(row: number): void {
    const at = this.at(row)
    if (this.#pins[at] > 0 && --this.#pins[at] === 0 && row < this.first) this.#unpinnedOld++
  }

  /** Drops the newest rows, which must be in the window. */
  truncate(length: number): void {
    for (const column of this.#everyColumn()) {
      for (let at = length - this.#shift; at <= this.last; at++) column[at] = column instanceof BigUint64Array ? 0n : 0
    }
    this.length = length
  }

  /** Rows of the window, without a copy. */
  view(from = this.first, to = this.length): Table<S> {
    const cut = ([name, column]: [string, Column]) => [name, column.subarray(from - this.#shift, to - this.#shift)]
    return { ...Object.fromEntries(Object.entries<Column>(this.columns).map(cut)), length: to - from }
  }

  /** Lets go of the rows before `first`, but for the pinned ones. */
  slide(first: number): void {
    this.reportEdit()
    const old = this.#old
    const held = this.length - this.#shift
    const windowAt = first - this.#shift
    // Old rows are sifted only once half of them can go, so that each is moved a few times at most.
    const siftFrom = this.#unpinnedOld * 2 >= old.length ? 0 : old.length
    if (siftFrom === 0) this.#unpinnedOld = 0
    const staying = pinnedIn(this.#pins, siftFrom, windowAt)
    const rows = staying.map((at) => (at < old.length ? old.columns.row[at] : at + this.#shift))
    old.length = siftFrom
    old.add(rows.length)
    old.columns.row.set(rows, siftFrom)
    for (const column of this.#everyColumn()) {
      const values = column as Uint32Array
      for (let i = 0; i < staying.length; i++) values[siftFrom + i] = values[staying[i]]
      column.copyWithin(old.length, windowAt, held)
      bytesOf(column.subarray(old.length + held - windowAt, held)).fill(0)
    }
    this.first = first
    this.#shift = first - old.length
  }

  /** Reports what has changed in the old row that was edited last. */
  reportEdit(): void {
    if (this.#edited === gone) return
    const row = this.#old.columns.row[this.#edited]
    for (const name in this.columns) {
      const value = this.columns[name][this.#edited]
      if (!Object.is(value, this.#before.columns[name][0])) this.#amend(name, row, value)
    }
    this.#edited = gone
  }

  #findOld(row: number): number {
    const { columns, length } = this.#old
    const at = firstAbove(columns.row, row, 0, length) - 1
    return at >= 0 && columns.row[at] === row ? at : gone
  }

  #editOld(row: number): number {
    const at = this.#findOld(row)
    if (at === gone || at === this.#edited) return at
    this.reportEdit()
    for (const name in this.columns) this.#before.columns[name][0] = this.columns[name][at]
    return (this.#edited = at)
  }

  #everyColumn(): Column[] {
    return [...Object.values<Column>(this.columns), this.#pins]
  }
}
