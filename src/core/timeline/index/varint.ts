/** Whole numbers below 2^53, seven bits a byte. Gaps, durations and id steps are small, so a slice takes about 7 bytes. */
export class VarintWriter {
  bytes = new Uint8Array(1024)
  length = 0

  /** Makes room for this many more numbers. */
  reserve(numbers: number): void {
    const needed = this.length + numbers * 8
    if (needed <= this.bytes.length) return
    const grown = new Uint8Array(needed * 2)
    grown.set(this.bytes.subarray(0, this.length))
    this.bytes = grown
  }

  write(value: number): void {
    const bytes = this.bytes
    let at = this.length
    for (; value > 0x3fffffff; value = Math.floor(value / 128)) bytes[at++] = (value & 127) | 128
    let rest = value | 0
    for (; rest > 127; rest >>= 7) bytes[at++] = (rest & 127) | 128
    bytes[at] = rest
    this.length = at + 1
  }

  writeSigned(value: number): void {
    this.write((value << 1) ^ (value >> 31))
  }
}

export class VarintReader {
  readonly #bytes: Uint8Array
  #at: number

  constructor(bytes: Uint8Array, at: number) {
    this.#bytes = bytes
    this.#at = at
  }

  read(): number {
    const bytes = this.#bytes
    let at = this.#at
    let byte = bytes[at++]
    let value = byte & 127
    for (let unit = 128; byte > 127; unit *= 128) {
      byte = bytes[at++]
      value += (byte & 127) * unit
    }
    this.#at = at
    return value
  }

  readSigned(): number {
    const value = this.read()
    return (value >>> 1) ^ -(value & 1)
  }
}
