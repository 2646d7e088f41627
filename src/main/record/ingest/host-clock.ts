import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { DamagedRecord, type RecordCursor } from '../stream/record.ts'

/** 26 days: the axis must stay exact in a double. */
const longestRunNs = 2 ** 51

/** Reads host times as offsets from the first one seen, which becomes the builder's `hostOrigin`. */
export class HostClock {
  readonly #builder: TraceBuilder
  #originLow = 0
  #originHigh = 0

  constructor(builder: TraceBuilder) {
    this.#builder = builder
  }

  /** NaN for 0, which means "not yet". */
  read(record: RecordCursor): number {
    const low = record.half()
    const high = record.half()
    if ((low | high) === 0) return NaN
    if ((this.#originLow | this.#originHigh) === 0) {
      this.#originLow = low
      this.#originHigh = high
      this.#builder.hostOrigin = (BigInt(high) << 32n) + BigInt(low)
    }
    const ns = (high - this.#originHigh) * 2 ** 32 + (low - this.#originLow)
    if (Math.abs(ns) > longestRunNs) throw new DamagedRecord()
    return ns
  }
}
