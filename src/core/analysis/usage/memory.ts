import type { DeviceMemory } from '../../run/memory.ts'
import { none } from '../../trace/model.ts'
import { deviceLabel } from '../../trace/names.ts'
import { scan, type TraceSource } from '../../trace/source.ts'
import { memoryTitle } from '../../trace/titles.ts'
import { ColumnReader } from '../segments/gather.ts'
import { allocationsOf, knowsReleases, type Allocation } from './allocations.ts'
import { Lines } from './lines.ts'
import { CurveWriter, LiveBytes } from './live-bytes.ts'

const largestKept = 5

/**
 * Memory belongs to a context, which may have many devices. It counts for each device whose commands use it, and if none
 * does, for its process's first.
 */
function devicesOfAllocations(source: TraceSource): (allocation: Allocation) => readonly number[] {
  const { queues, processes } = source.header
  const ofProcess = processes.map((): number[] => [])
  for (const { device, process } of queues) if (!ofProcess[process].includes(device)) ofProcess[process].push(device)
  const devicesOf = (process: number) => ofProcess[process === none ? 0 : process]
  if (ofProcess.every(({ length }) => length <= 1)) return ({ process }) => devicesOf(process)

  const bitOfQueue = queues.map(({ device, process }) => 1 << Math.min(ofProcess[process].indexOf(device), 31))
  const users = new Uint32Array(source.lengths.memories)
  const memories = new ColumnReader(source, 'accesses', 'memory')
  let access = 0
  for (const { queue, accessesEnd, length } of scan(source, 'commands', ['queue', 'accessesEnd'])) {
    for (let row = 0; row < length; row++)
      for (; access < accessesEnd[row]; access++) users[memories.at(access)] |= bitOfQueue[queue[row]]
  }
  for (const { root, first } of scan(source, 'memories', ['root']))
    root.forEach((owner, row) => (users[owner] |= users[first + row]))
  return ({ process, memory }) => devicesOf(process).filter((_, at) => at < 32 && ((users[memory] || 1) >>> at) & 1)
}

class DeviceTally {
  readonly curve = new CurveWriter()
  readonly live = new LiveBytes(this.curve)
  readonly largest: Allocation[] = []
  readonly sums = { allocations: 0, allocatedBytes: 0, uploadedBytes: 0 }

  add(allocation: Allocation): void {
    const { largest, sums } = this
    this.live.add(allocation)
    sums.allocations++
    sums.allocatedBytes += allocation.bytes
    sums.uploadedBytes += allocation.uploadedBytes
    if (largest.length === largestKept && allocation.bytes <= largest.at(-1)!.bytes) return
    largest.push(allocation)
    largest.sort((a, b) => b.bytes - a.bytes).splice(largestKept)
  }
}

/** One for each device that has any. */
export function memoryOf(source: TraceSource): DeviceMemory[] {
  const { header } = source
  if (source.lengths.memories === 0) return []
  const tallies = new Map<number, DeviceTally>()
  const devicesOf = devicesOfAllocations(source)
  for (const allocation of allocationsOf(source)) {
    for (const device of devicesOf(allocation)) {
      if (!tallies.has(device)) tallies.set(device, new DeviceTally())
      tallies.get(device)!.add(allocation)
    }
  }
  const lines = new Lines(header)
  const releasesAreKnown = knowsReleases(header)
  const ifKnown = <Value>(value: Value) => (releasesAreKnown ? value : null)
  return [...tallies]
    .sort(([a], [b]) => a - b)
    .map(([device, { live, curve, largest, sums }]) => {
      live.finish()
      return {
        device,
        label: deviceLabel(header, device),
        peakBytes: ifKnown(live.peakBytes),
        peakNs: ifKnown(live.peakNs),
        unreleasedBytes: ifKnown(live.bytes),
        unreleasedCount: ifKnown(live.count),
        curve: ifKnown(curve.curve()),
        ...sums,
        largest: largest.map(({ name, type, flags, memory, bytes, site }) => ({
          name: memoryTitle(header.strings[name], type, flags, null, memory),
          bytes,
          site: lines.title(lines.of(site)),
        })),
      }
    })
}

/** The `memory` of the JSON documents. */
export const memoryDocument = ({ device: _index, curve: _curve, label, ...figures }: DeviceMemory): object => ({
  device: label,
  ...figures,
})
