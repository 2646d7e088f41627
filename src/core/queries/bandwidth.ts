import { isTransfer, Kind, type Trace } from '../trace/model.ts'

/** In bytes per nanosecond: above any link between host and device, and above any device's own memory. */
const fastestLink = 500
const fastestMemory = 20_000

type Transfers = Record<'kind' | 'bytes' | 'queue' | 'startNs' | 'endNs', ArrayLike<number>>

/**
 * Gives the bytes that a command really moved in its time, or NaN. A map, unmap or migration may only hand memory over,
 * which shows in a device that shares the host's memory, or in a speed that no hardware reaches.
 */
export function movedBytesOf(trace: Trace, columns: Transfers = trace.commands): (command: number) => number {
  const { kind, bytes, queue, startNs, endNs } = columns
  const fastestHandover = Float64Array.from(trace.queues, ({ device }) =>
    trace.devices[device].unifiedMemory || trace.devices[device].type === 'cpu' ? 0 : fastestLink,
  )
  return (command) => {
    if (!isTransfer(kind[command])) return NaN
    const fastest = kind[command] >= Kind.map ? fastestHandover[queue[command]] : fastestMemory
    const size = bytes[command]
    return size > 0 && size <= fastest * (endNs[command] - startNs[command]) ? size : NaN
  }
}
