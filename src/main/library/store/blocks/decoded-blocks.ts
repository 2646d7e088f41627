import type { Column } from '../../../../core/columns/table.ts'

// The columns of blocks that were read last, for all sources of this thread.

/** A block of every column fits more than twice. */
const mostBytes = 40 << 20
const bytesPerEntry = 512

/** Least recently used first. */
const columns = new Map<string, Column>()
let heldBytes = 0

function forget(key: string): void {
  const column = columns.get(key)
  if (!column) return
  columns.delete(key)
  heldBytes -= column.buffer.byteLength + bytesPerEntry
}

export function keepDecoded(key: string, column: Column): void {
  forget(key)
  columns.set(key, column)
  heldBytes += column.buffer.byteLength + bytesPerEntry
  if (heldBytes <= mostBytes) return
  // Several at a time, since a Map is slow to find its first key after many deletions.
  for (const oldest of columns.keys()) {
    if (heldBytes <= 0.9 * mostBytes) break
    forget(oldest)
  }
}

export function findDecoded(key: string): Column | undefined {
  const column = columns.get(key)
  if (column) keepDecoded(key, column)
  return column
}
