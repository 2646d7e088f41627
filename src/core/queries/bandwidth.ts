import type { TraceHeader } from '../trace/header.ts'
import { Kind, type TraceTables } from '../trace/model.ts'
import { traitsOf } from '../analysis/device/traits.ts'

/** In bytes per nanosecond: above any link between host and device, and above any device's own memory. */
const fastestLink = 500
const fastestMemory = 20_000

export const bandwidthColumns = ['kind', 'bytes', 'queue', 'startNs', 'endNs'] as const
export type BandwidthColumns = Pick<TraceTables['commands'], (typeof bandwidthColumns)[number]>

/**
 * The bytes that a command really moved in its time: 0 when it moved none, or its size or time is unknown. A map, unmap
 * or migration may only hand memory over, which shows in a device that shares the host's memory, or in a speed that no
 * hardware reaches.
 */
export function movedBytes({ queues, devices }: TraceHeader, columns: BandwidthColumns, row: number): number {
  const kind = columns.kind[row]
  if (kind < Kind.write || kind > Kind.migrate) return 0
  const handsOver = kind >= Kind.map
  if (handsOver && traitsOf(devices[queues[columns.queue[row]].device]).sharesMemoryWithHost) return 0
  const most = (handsOver ? fastestLink : fastestMemory) * (columns.endNs[row] - columns.startNs[row])
  return columns.bytes[row] <= most ? columns.bytes[row] : 0
}
