import { appendFileSync } from 'node:fs'
import { addressOf } from '../../opencl/driver.ts'
import { CallState, Slot, type Shared } from './shared.ts'

/** A call record's fields, in 32-bit halves from its start. */
export const CallField = { thread: 2, error: 3, enter: 4, exit: 6, result: 8, site: 10, words: 12 } as const

/** Lays out records of the stream format in memory that the driver can read as well. */
export class RecordBuffer {
  readonly bytes: Uint8Array
  readonly halves: Uint32Array
  readonly words: BigUint64Array
  readonly address: number
  /** Both count halves: where the current record starts, and where the next value goes. */
  start = 0
  at = 0

  constructor(bytes: Uint8Array) {
    this.bytes = bytes
    this.halves = new Uint32Array(bytes.buffer)
    this.words = new BigUint64Array(bytes.buffer)
    this.address = addressOf(bytes)
  }

  begin(type: number, api = 0): void {
    this.start = this.at
    this.pair(0, type | (api << 16))
  }

  pair(low: number, high: number): void {
    this.halves[this.at] = low
    this.halves[this.at + 1] = high
    this.at += 2
  }

  word(value: number): void {
    this.pair(value, Math.floor(value / 2 ** 32))
  }

  time(nanoseconds: bigint): void {
    this.words[this.at >> 1] = nanoseconds
    this.at += 2
  }

  text(strings: readonly (string | number)[]): void {
    this.word(strings.length)
    const text = Buffer.from(strings.map((each) => `${String(each).replaceAll('\0', ' ').slice(0, 1000)}\0`).join(''))
    const end = this.at + Math.ceil(text.length / 8) * 2
    this.halves.fill(0, this.at, end)
    this.bytes.set(text, this.at * 4)
    this.at = end
  }

  end(): void {
    this.halves[this.start] = (this.at - this.start) * 4
  }
}

/** Writes what is published and not yet written. Either thread may, holding the file lock. */
export function writePublished(shared: Shared): void {
  const { control, records } = shared
  const published = Atomics.load(control, Slot.published)
  const [file, from] = [control[Slot.file], control[Slot.written]]
  const end = published & ~(CallState.open | CallState.filed)
  if (file === 0 || end <= from) return
  let bytes = records.subarray(from, end)
  if (published & CallState.open) {
    const call = control[Slot.openCall] - from
    if (Atomics.compareExchange(control, Slot.published, published, published | CallState.filed) !== published) {
      return writePublished(shared)
    }
    // The call may return while this is written, and what it then fills in belongs to its `return` record.
    bytes = bytes.slice()
    bytes.fill(0, call + CallField.error * 4, call + CallField.enter * 4)
    bytes.fill(0, call + CallField.exit * 4, call + CallField.site * 4)
  }
  appendFileSync(file, bytes)
  control[Slot.written] = end
}
