import { none } from '../../trace/model.ts'

/**
 * Gives ascending row numbers to some of a table's ids: all of `[from, to)`, and any others that are added. Add first,
 * then `seal`, then look up.
 */
export class Numbering {
  readonly from: number
  readonly to: number
  /** By row, once sealed. */
  ids = new Int32Array()
  /** The row of `from`, once sealed. */
  firstRow = 0
  // A hash table of the other ids. A `Map` would cost more than all the rest of an excerpt.
  #keys = new Int32Array(64).fill(none)
  #rows = new Int32Array()
  #count = 0

  constructor(from = 0, to = 0) {
    this.from = from
    this.to = to
  }

  add(id: number): void {
    if (id < 0 || (id >= this.from && id < this.to)) return
    const slot = this.#slotOf(id)
    if (this.#keys[slot] === id) return
    this.#keys[slot] = id
    if (++this.#count * 2 <= this.#keys.length) return
    const known = this.#keys
    this.#keys = new Int32Array(known.length * 4).fill(none)
    for (let i = 0; i < known.length; i++) if (known[i] !== none) this.#keys[this.#slotOf(known[i])] = known[i]
  }

  addAll(ids: ArrayLike<number>): void {
    for (let i = 0; i < ids.length; i++) this.add(ids[i])
  }

  seal(): this {
    const { from, to } = this
    const keys = this.#keys
    const others = new Int32Array(this.#count)
    for (let slot = 0, i = 0; slot < keys.length; slot++) if (keys[slot] !== none) others[i++] = keys[slot]
    others.sort()
    const ids = (this.ids = new Int32Array(others.length + to - from))
    this.#rows = new Int32Array(keys.length).fill(none)
    for (let i = 0; i < others.length; i++) {
      const row = others[i] < from ? this.firstRow++ : i + to - from
      ids[row] = others[i]
      this.#rows[this.#slotOf(others[i])] = row
    }
    for (let id = from, row = this.firstRow; id < to; id++) ids[row++] = id
    return this
  }

  /** `none` for an id that was not added. */
  rowOf(id: number): number {
    return id >= this.from && id < this.to ? id - this.from + this.firstRow : this.#rows[this.#slotOf(id)]
  }

  rowsOf(ids: Int32Array): Int32Array {
    const rows = new Int32Array(ids.length)
    for (let i = 0; i < ids.length; i++) rows[i] = this.rowOf(ids[i])
    return rows
  }

  unsignedRowsOf(ids: Uint32Array): Uint32Array {
    return new Uint32Array(this.rowsOf(new Int32Array(ids.buffer, ids.byteOffset, ids.length)).buffer)
  }

  #slotOf(id: number): number {
    const keys = this.#keys
    let slot = Math.imul(id, 0x9e3779b1) >>> (Math.clz32(keys.length) + 1)
    while (keys[slot] !== id && keys[slot] !== none) slot = (slot + 1) & (keys.length - 1)
    return slot
  }
}
