/** A min-heap of row numbers by a numeric key, with no object per entry. */
export class RowHeap {
  readonly #keys: number[] = []
  readonly #rows: number[] = []

  get size(): number {
    return this.#rows.length
  }

  /** Infinity when empty. */
  get leastKey(): number {
    return this.#keys.length > 0 ? this.#keys[0] : Infinity
  }

  get leastRow(): number {
    return this.#rows[0]
  }

  push(key: number, row: number): void {
    const keys = this.#keys
    const rows = this.#rows
    let at = rows.length
    for (let parent = (at - 1) >> 1; at > 0 && keys[parent] > key; at = parent, parent = (at - 1) >> 1) {
      keys[at] = keys[parent]
      rows[at] = rows[parent]
    }
    keys[at] = key
    rows[at] = row
  }

  pop(): number {
    const keys = this.#keys
    const rows = this.#rows
    const least = rows[0]
    const key = keys.pop()!
    const row = rows.pop()!
    if (rows.length === 0) return least
    let at = 0
    for (let child = 1; child < rows.length; at = child, child = at * 2 + 1) {
      if (child + 1 < rows.length && keys[child + 1] < keys[child]) child++
      if (keys[child] >= key) break
      keys[at] = keys[child]
      rows[at] = rows[child]
    }
    keys[at] = key
    rows[at] = row
    return least
  }
}
