import { closeSync, openSync, readSync } from 'node:fs'
import { InputError } from '../../../core/errors.ts'
import { RecordType, streamHeaderBytes, streamMagic, streamVersion } from './format.ts'
import { DamagedRecord, RecordCursor } from './record.ts'

const chunkBytes = 1 << 20
const leastChunkBytes = 1 << 14
/** A wait list of two million events. */
const maxRecordBytes = 1 << 24

/** Follows one stream file as it grows. */
export class StreamReader {
  /** Null until the header is written. */
  pid: number | null = null
  /** Of the next record. */
  position = 0
  /** The host clock, roughly, at the last call that was read or is the next to be. */
  reachedNs = -Infinity
  /** A stream that gets short turns reads little at a time. */
  #wantedBytes = leastChunkBytes
  readonly #path: string
  readonly #cursor = new RecordCursor()
  // Shared, because a launcher can start thousands of processes.
  static #chunk = new Uint32Array(chunkBytes / 4)

  constructor(path: string) {
    this.#path = path
  }

  /**
   * Hands over the next chunk's whole records, up to the first call that began after `untilNs`. Says whether the chunk
   * had any. `live`: the writer may be at work. `goesOn` may put off the stop.
   */
  readChunk(live: boolean, untilNs: number, take: (record: RecordCursor) => void, goesOn = () => false): boolean {
    const file = openSync(this.#path, 'r')
    try {
      if (this.pid === null && !this.#readHeader(file)) return false
      const bytes = this.#readWholeRecords(file)
      // A copy out of pages that are being written may see a record's size before its body; a second copy cannot.
      if (live) readSync(file, StreamReader.#chunk, 0, bytes, this.position)
      const cursor = this.#cursor
      const halves = (cursor.halves = StreamReader.#chunk)
      const from = this.position
      for (let at = 0; at < bytes / 4; at = cursor.end) {
        cursor.type = halves[at + 1] & 0xffff
        cursor.api = halves[at + 1] >>> 16
        cursor.at = at + 2
        cursor.end = at + halves[at] / 4
        if (cursor.type === RecordType.call && cursor.end >= at + 6) {
          this.reachedNs = halves[at + 5] * 2 ** 32 + halves[at + 4]
          if (this.reachedNs > untilNs && !goesOn()) break
        }
        take(cursor)
        this.position += halves[at]
      }
      this.#wantedBytes = Math.min(Math.max(2 * (this.position - from), leastChunkBytes), chunkBytes)
      return bytes > 0
    } finally {
      closeSync(file)
    }
  }

  #readHeader(file: number): boolean {
    const header = Buffer.alloc(streamHeaderBytes)
    if (readSync(file, header, 0, header.length, 0) < header.length) return false
    const version = header.readUInt32LE(8)
    if (version === 0 || header[0] === 0) return false
    if (header.toString('latin1', 0, 8) !== streamMagic) throw new DamagedRecord()
    if (version > streamVersion) throw new InputError('The recording was written by a newer version of Queuescope.')
    this.pid = header.readUInt32LE(12)
    this.position = streamHeaderBytes
    return true
  }

  #readWholeRecords(file: number): number {
    const chunk = StreamReader.#chunk
    const available = readSync(file, chunk, 0, this.#wantedBytes, this.position)
    let bytes = 0
    while (bytes + 8 <= available) {
      const size = chunk[bytes / 4]
      if (size === 0) break
      const sound = size % 8 === 0 && size <= maxRecordBytes
      if (bytes === 0 && !sound) throw new DamagedRecord()
      if (bytes === 0 && size > this.#wantedBytes) {
        if (size > chunk.byteLength) StreamReader.#chunk = new Uint32Array(size / 4)
        this.#wantedBytes = size
        return this.#readWholeRecords(file)
      }
      if (!sound || bytes + size > available) break
      bytes += size
    }
    return bytes
  }
}
