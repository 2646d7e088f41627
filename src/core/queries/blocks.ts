import { rowsOf, type Column, type RowReader } from '../columns/table.ts'

/** A whole number of stored chunks, in a column of any type. */
export const blockRows = 1 << 18

/**
 * A table in consecutive parts, each valid until the next is taken. A stored column passes through one small buffer,
 * and only where it is used: the fresh memory for a whole one costs more than reading it does.
 */
export function* blocksOf<T extends { length: number }>(table: T): Generator<{ first: number; rows: T }> {
  const { readRows } = table as Partial<RowReader>
  const names = Object.keys(table).filter((name) => name !== 'length')
  const buffers = new Map<string, ArrayBuffer>()
  for (let first = 0; first < table.length; first += blockRows) {
    const end = Math.min(first + blockRows, table.length)
    const read = (name: string): Column => {
      if (!readRows) return rowsOf(table, name as never, first, end)
      if (!buffers.has(name)) buffers.set(name, new ArrayBuffer(8 * (end - first)))
      return readRows(name, first, end, buffers.get(name))
    }
    const rows = { length: end - first }
    for (const name of names) {
      let column: Column | undefined
      Object.defineProperty(rows, name, { get: () => (column ??= read(name)) })
    }
    yield { first, rows: rows as T }
  }
}
