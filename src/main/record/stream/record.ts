/** A record that no recorder writes. What precedes it in the stream still counts. */
export class DamagedRecord extends Error {}

const decoder = new TextDecoder()

/** A cursor over the 64-bit words of one record. One object serves a whole stream. */
export class RecordCursor {
  halves: Uint32Array = new Uint32Array()
  type = 0
  api = 0
  /** Both in halves. */
  at = 0
  end = 0

  get wordsLeft(): number {
    return (this.end - this.at) >> 1
  }

  require(words: number): void {
    if (words > this.wordsLeft) throw new DamagedRecord()
  }

  half(): number {
    return this.halves[this.at++]
  }

  /** The low 53 bits, which hold any size, and any address but for its tag. */
  next(): number {
    const at = (this.at += 2)
    return this.halves[at - 2] + (this.halves[at - 1] & 0x1fffff) * 2 ** 32
  }

  triple(): Triple {
    return [this.next(), this.next(), this.next()]
  }

  text(): string[] {
    this.require(1)
    const count = this.next()
    const strings = decoder.decode(this.halves.subarray(this.at, this.end)).split('\0', Math.min(count, 2 ** 20))
    if (strings.length < count) throw new DamagedRecord()
    return strings
  }

  pairs(): Partial<Record<string, string>> {
    const strings = this.text()
    return Object.fromEntries(strings.flatMap((key, i) => (i % 2 === 0 ? [[key, strings[i + 1]]] : [])))
  }
}

export type Triple = readonly [number, number, number]

/** The value of a pair that holds a count or a size; 0 if it holds none. */
export const wholeNumberOf = (text = ''): number => (/^\d{1,15}$/.test(text) ? Number(text) : 0)
