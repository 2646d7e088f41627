import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { DamagedRecord, type RecordCursor } from '../stream/record.ts'

/** 26 days: the axis must stay exact in a double. */
export const longestRunNs = 2 ** 51

/** Reads one host's times as offsets from the trace's first, which becomes the builder's `hostOrigin`. */
export class HostClock {
  readonly #builder: TraceBuilder
  readonly #shiftNs: bigint
  #hasOrigin = false
  #originLow = 0
  #originHigh = 0

  /** `shiftNs` turns this host's clock into the trace's. */
  constructor(builder: TraceBuilder, shiftNs: bigint) {
    this.#builder = builder
    this.#shiftNs = shiftNs
  }

  /** NaN for 0, which means "not yet". */
  read(record: RecordCursor): number {
    const low = record.half()
    const high = record.half()
    if ((low | high) === 0) return NaN
    if (!this.#hasOrigin) {
      const origin = (this.#builder.hostOrigin ||= (BigInt(high) << 32n) + BigInt(low) + this.#shiftNs) - this.#shiftNs
      this.#originLow = Number(origin & 0xffff_ffffn)
      this.#originHigh = Number(origin >> 32n)
      this.#hasOrigin = true
    }
    const ns = (high - this.#originHigh) * 2 ** 32 + (low - this.#originLow)
    if (Math.abs(ns) > longestRunNs) throw new DamagedRecord()
    return ns
  }
}
