import { damaged } from '../header-schema.ts'
import { maxJsonBlockBytes } from '../limits.ts'

/** Takes the unpacked stream of a file piece by piece. */
export class ByteReader {
  readonly #chunks: AsyncIterator<Buffer>
  #chunk: Buffer = Buffer.alloc(0)

  constructor(chunks: AsyncIterator<Buffer>) {
    this.#chunks = chunks
  }

  async bytes(length: number): Promise<Buffer> {
    const parts: Buffer[] = []
    for (let left = length; left > 0; left -= parts.at(-1)!.length) {
      if (await this.atEnd()) throw damaged('it is cut short')
      parts.push(this.#chunk.subarray(0, left))
      this.#chunk = this.#chunk.subarray(left)
    }
    return Buffer.concat(parts)
  }

  /** A 32-bit length, and that many bytes. */
  async sized(what: string, mostBytes: number): Promise<Buffer> {
    const length = (await this.bytes(4)).readUInt32LE()
    if (length > mostBytes) throw damaged(`${what} is impossibly long`)
    return this.bytes(length)
  }

  async json(): Promise<unknown> {
    const text = (await this.sized('a description', maxJsonBlockBytes)).toString()
    try {
      return JSON.parse(text)
    } catch {
      throw damaged('a description is not valid JSON')
    }
  }

  async atEnd(): Promise<boolean> {
    while (this.#chunk.length === 0) {
      const next = await this.#chunks.next()
      if (next.done) return true
      this.#chunk = next.value
    }
    return false
  }
}
