import { bytesOf, type Column } from '../../../../core/columns/table.ts'
import type { Connection } from '../connection.ts'

// Version 1 stored each column's bytes as they lie in memory, in chunks of this size.
const chunkBytes = 1 << 18

/** Fills `column` with the rows from `first` on. */
export function readChunks(connection: Connection, id: number, key: string, first: number, column: Column): Column {
  const target = bytesOf(column)
  const begin = first * column.BYTES_PER_ELEMENT
  const sql = 'SELECT bytes FROM chunks WHERE repetition_id = ? AND name = ? AND chunk = ?'
  for (let filled = 0; filled < target.length;) {
    const skipped = (begin + filled) % chunkBytes
    const wanted = Math.min(chunkBytes - skipped, target.length - filled)
    const row = connection.get<{ bytes: Buffer }>(sql, id, key, Math.floor((begin + filled) / chunkBytes))
    if (!row || row.bytes.length < skipped + wanted) throw connection.damaged()
    target.set(row.bytes.subarray(skipped, skipped + wanted), filled)
    filled += wanted
  }
  return column
}
