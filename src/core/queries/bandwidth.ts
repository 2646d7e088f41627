import { Kind, kindNames, type Trace } from '../trace/model.ts'

/** In bytes per nanosecond: above any link between host and device, and above any device's own memory. */
const fastestLink = 500
const fastestMemory = 20_000

type Transfers = Pick<Trace['commands'], 'kind' | 'bytes' | 'queue' | 'startNs' | 'endNs'>

/**
 * Gives the bytes that a command really moved in its time, or NaN. A map, unmap or migration may only hand memory over,
 * which shows in a device that shares the host's memory, or in a speed that no hardware reaches.
 */
export function movedBytesOf(trace: Trace, columns: Transfers = trace.commands): (command: number) => number {
  const { kind, bytes, queue, startNs, endNs } = columns
  const kinds = kindNames.length
  const fastest = new Float64Array(trace.queues.length * kinds)
  trace.queues.forEach(({ device }, index) => {
    const { unifiedMemory, type } = trace.devices[device]
    const ofQueue = fastest.subarray(index * kinds).fill(fastestMemory, Kind.write, Kind.map)
    if (!unifiedMemory && type !== 'cpu') ofQueue.fill(fastestLink, Kind.map, Kind.migrate + 1)
  })
  return (command) => {
    const size = bytes[command]
    const most = fastest[queue[command] * kinds + kind[command]] * (endNs[command] - startNs[command])
    return size > 0 && size <= most ? size : NaN
  }
}
