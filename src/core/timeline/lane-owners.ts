import type { TraceHeader } from '../trace/header.ts'
import { scan, type TraceSource } from '../trace/source.ts'
import { laneKey, lanesOf, sharedLaneKey, type TimelineInfo } from './model.ts'

// A program may make a queue or a thread for every command. Nobody can read so many lanes, and each costs memory.

const maxLanes = 1024
const busiestKept = 16
/** Where every queue is used once, none is busier than the rest. */
const leastShare = 0.01

/** 1 for each queue or thread that gets a lane of its own: all of a group, or only the busiest if it is crowded. */
function ownersOfLanes(groupOf: readonly number[], groups: number, blocks: Iterable<Uint32Array>): Uint8Array {
  const hasLane = new Uint8Array(groupOf.length).fill(1)
  if (groupOf.length <= maxLanes) return hasLane
  const counts = new Uint32Array(groupOf.length)
  for (const owners of blocks) for (let row = 0; row < owners.length; row++) counts[owners[row]]++
  const used = [...groupOf.keys()].filter((owner) => counts[owner] > 0)
  for (const owners of Map.groupBy(used, (owner) => groupOf[owner]).values()) {
    if (owners.length <= Math.max(maxLanes / groups, busiestKept + 1)) continue
    const total = owners.reduce((sum, owner) => sum + counts[owner], 0)
    owners.sort((a, b) => counts[b] - counts[a])
    owners.forEach(
      (owner, rank) => (hasLane[owner] = Number(rank < busiestKept && counts[owner] >= total * leastShare)),
    )
  }
  return hasLane
}

export function queuesWithLanes(source: TraceSource): Uint8Array {
  const { queues, devices } = source.header
  const blocks = scan(source, 'commands', ['queue']).map(({ queue }) => queue)
  return ownersOfLanes(
    queues.map(({ device }) => device),
    devices.length,
    blocks,
  )
}

export function threadsWithLanes(source: TraceSource): Uint8Array {
  const blocks = scan(source, 'calls', ['thread']).map(({ thread }) => thread)
  return ownersOfLanes(
    source.header.threads.map(() => 0),
    1,
    blocks,
  )
}

/** Finds the key of the lane in which a queue's commands or a thread's calls are drawn. */
export function laneFinder(info: TimelineInfo, { queues }: TraceHeader) {
  const keys = new Set(lanesOf(info).map(({ key }) => key))
  return (type: 'queue' | 'thread', owner: number): string =>
    keys.has(laneKey(type, owner))
      ? laneKey(type, owner)
      : sharedLaneKey(type, type === 'queue' ? queues[owner].device : 0)
}
