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

/** Undoes `packBlock`. */
export function unpackBlock(packed: Uint8Array, width: number, values: Uint8Array): void {
  const rows = values.length / width
  const carries = new Uint8Array(rows)
  for (let plane = 0; plane < width; plane++) {
    const first = plane * rows
    let sum = 0
    for (let row = 0, at = plane; row < rows; row++, at += width) {
      sum = (sum & 0xff) + packed[first + row] + carries[row]
      values[at] = sum
      carries[row] = sum >>> 8
    }
  }
}
