import { bytesOf, columnTypes, type Schema } from '../../../../core/columns/table.ts'
import { version1Tables } from '../../store/upgrades/traces.ts'
import type { ByteReader } from './byte-reader.ts'
import type { FileBlock } from './layout.ts'

// Version 1 holds one whole column after another.

const blockRows = 1 << 16

/**
 * A block holds each value less the one before it, as wrapping little-endian integers, with the bytes of equal weight
 * together. `values` is aligned to its width.
 */
export function unpackBlock(packed: Uint8Array, width: number, values: Uint8Array): void {
  const rows = values.length / width
  const { buffer, byteOffset } = values
  if (width < 4) {
    const narrow = width === 1 ? values : new Uint16Array(buffer as ArrayBuffer, byteOffset, rows)
    for (let row = 0, sum = 0; row < rows; row++) {
      narrow[row] = sum = (sum + packed[row] + (width === 1 ? 0 : packed[rows + row] << 8)) & 0xffff
    }
    return
  }
  const words = new Int32Array(buffer, byteOffset, values.length / 4)
  const wordAt = (at: number) =>
    packed[at] | (packed[at + rows] << 8) | (packed[at + 2 * rows] << 16) | (packed[at + 3 * rows] << 24)
  for (let row = 0, at = 0, low = 0, high = 0; row < rows; row++) {
    const step = wordAt(row)
    words[at++] = low = (low + step) | 0
    if (width === 8) words[at++] = high = (high + wordAt(4 * rows + row) + Number(low >>> 0 < step >>> 0)) | 0
  }
}

export async function* version1Blocks(
  reader: ByteReader,
  lengths: Readonly<Record<string, number>>,
): AsyncGenerator<FileBlock> {
  for (const [table, schema] of Object.entries<Schema>(version1Tables)) {
    for (const [name, type] of Object.entries(schema)) {
      for (let first = 0; first < lengths[table]; first += blockRows) {
        const column = new columnTypes[type](Math.min(lengths[table] - first, blockRows))
        unpackBlock(await reader.bytes(column.byteLength), column.BYTES_PER_ELEMENT, bytesOf(column))
        yield { table, name, first, column }
      }
    }
  }
}
