// A .qscope file is the magic, a 32-bit version, and one Zstandard stream. docs/formats.md describes what that holds.

export const magic = Buffer.from('\x89QSCOPE\n', 'latin1')
export const qscopeVersion = 1
export const preambleBytes = magic.length + 4

/** A column is stored in blocks of this many rows. */
export const blockRows = 1 << 16

export const hasMagic = (head: Buffer): boolean => magic.equals(head.subarray(0, magic.length))

/**
 * Each value less the one before it, as wrapping little-endian integers, with the bytes of equal weight stored
 * together. Times and indices mostly rise in small steps, so this leaves long runs of zeros to compress.
 */
export function packBlock(values: Uint8Array, width: number): Uint8Array {
  const rows = values.length / width
  const packed = new Uint8Array(values.length)
  const borrows = new Uint8Array(rows)
  for (let plane = 0; plane < width; plane++) {
    const first = plane * rows
    let previous = 0
    for (let row = 0, at = plane; row < rows; row++, at += width) {
      const difference = values[at] - previous - borrows[row]
      previous = values[at]
      packed[first + row] = difference
      borrows[row] = difference >>> 31
    }
  }
  return packed
}

/** Undoes `packBlock`, up to four bytes of a value at a time. `values` is aligned to its width. */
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
