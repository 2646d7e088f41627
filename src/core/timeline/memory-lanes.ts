import type { RunReader } from '../run-reader.ts'
import { none } from '../trace/model.ts'
import { formatBytes } from '../units.ts'
import { laneKey, type Lane, type LaneGroup } from './model.ts'

/** Adds a lane of live memory to each device's group, where the run tells what was allocated and released. */
export function withMemoryLanes(run: RunReader, groups: readonly LaneGroup[]): LaneGroup[] {
  const memories = new Map(run.memory().map((memory) => [memory.device, memory]))
  return groups.map((group) => {
    const { device, curve, peakBytes } = (group.type === 'device' && memories.get(group.lanes[0].owner)) || {}
    if (device === undefined || !curve || !peakBytes) return group
    const lane: Lane = {
      key: laneKey('memory', device),
      name: 'Memory',
      note: `peak ${formatBytes(peakBytes)}`,
      type: 'memory',
      owner: device,
      rows: [],
      union: none,
      memory: { curve, peakBytes, endNs: run.source.header.endNs },
    }
    return { ...group, lanes: [...group.lanes, lane] }
  })
}
