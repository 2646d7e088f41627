const chunkBytes = 1 << 20
const zero = 48

/** Text built as bytes. Joining strings for millions of rows takes several times as long. */
export class TextBuffer {
  #bytes = Buffer.allocUnsafe(2 * chunkBytes)
  #length = 0

  /** It is time to `take` what it holds. */
  get full(): boolean {
    return this.#length >= chunkBytes
  }

  take(): Uint8Array {
    const taken = this.#bytes.subarray(0, this.#length)
    this.#bytes = Buffer.allocUnsafe(2 * chunkBytes)
    this.#length = 0
    return taken
  }

  /** Text that was encoded beforehand. */
  bytes(text: Uint8Array): this {
    this.#reserve(text.length).set(text, this.#length)
    this.#length += text.length
    return this
  }

  text(text: string): this {
    return this.bytes(Buffer.from(text))
  }

  /** A short literal. */
  ascii(text: string): this {
    const bytes = this.#reserve(text.length)
    const at = this.#length
    for (let i = 0; i < text.length; i++) bytes[at + i] = text.charCodeAt(i)
    this.#length += text.length
    return this
  }

  /** A whole number. */
  integer(value: number): this {
    if (value < 0) return this.ascii('-').integer(-value)
    if (value > Number.MAX_SAFE_INTEGER) return this.ascii(BigInt(value).toString())
    if (value >= 1e9) {
      const billions = Math.floor(value / 1e9)
      return this.integer(billions).#digits(value - billions * 1e9, 9)
    }
    let count = 1
    for (let bound = 10; value >= bound; bound *= 10) count++
    return this.#digits(value, count)
  }

  /** Whole nanoseconds, as microseconds with three decimals. */
  microseconds(ns: number): this {
    if (ns < 0) return this.ascii('-').microseconds(-ns)
    const whole = Math.floor(ns / 1000)
    return this.integer(whole)
      .ascii('.')
      .#digits(ns - whole * 1000, 3)
  }

  /** A row of a 64-bit column, given as `halvesOf` it. */
  uint64(halves: Uint32Array, row: number): this {
    const low = halves[row * 2]
    // The double is within a few thousand of the value, and the low half tells exactly how far.
    let billions = Math.floor((halves[row * 2 + 1] * 2 ** 32 + low) / 1e9)
    let rest = (low - Math.imul(billions, 1e9)) | 0
    const carry = Math.floor(rest / 1e9)
    billions += carry
    rest -= carry * 1e9
    return billions === 0 ? this.integer(rest) : this.integer(billions).#digits(rest, 9)
  }

  #digits(value: number, count: number): this {
    const bytes = this.#reserve(count)
    let left = value | 0
    for (let at = this.#length + count - 1; at >= this.#length; at--) {
      const tens = (left / 10) | 0
      bytes[at] = zero + left - tens * 10
      left = tens
    }
    this.#length += count
    return this
  }

  #reserve(count: number): Uint8Array {
    if (this.#length + count > this.#bytes.length) {
      this.#bytes = Buffer.concat([this.#bytes], 2 * (this.#length + count))
    }
    return this.#bytes
  }
}
