import { Kind, kindNames, type Trace } from '../trace/model.ts'

/** In bytes per nanosecond: above any link between host and device, and above any device's own memory. */
const fastestLink = 500
const fastestMemory = 20_000

const kinds = kindNames.length

type Columns = Pick<Trace['commands'], 'kind' | 'bytes' | 'queue' | 'startNs' | 'endNs'>

/**
 * The bytes that commands really moved in their time. A map, unmap or migration may only hand memory over, which shows
 * in a device that shares the host's memory, or in a speed that no hardware reaches.
 */
export class MovedBytes {
  readonly #columns: Columns
  /** By queue and kind; 0 for what moves nothing. */
  readonly #fastest: Float64Array

  constructor({ queues, devices }: Trace, { kind, bytes, queue, startNs, endNs }: Columns) {
    this.#columns = { kind, bytes, queue, startNs, endNs }
    this.#fastest = new Float64Array(queues.length * kinds)
    queues.forEach(({ device }, index) => {
      const { unifiedMemory, type } = devices[device]
      const ofQueue = this.#fastest.subarray(index * kinds).fill(fastestMemory, Kind.write, Kind.map)
      if (!unifiedMemory && type !== 'cpu') ofQueue.fill(fastestLink, Kind.map, Kind.migrate + 1)
    })
  }

  /** 0 when it moved none, or its size or time is unknown. */
  of(row: number): number {
    const { kind, bytes, queue, startNs, endNs } = this.#columns
    return bytes[row] <= this.#fastest[queue[row] * kinds + kind[row]] * (endNs[row] - startNs[row]) ? bytes[row] : 0
  }
}
