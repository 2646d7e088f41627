import type { Drawable } from './gantt.ts'
import { laneKey, type Lane, type LaneGroup } from './model.ts'
import { Timeline } from './timeline.ts'

/** The run's timeline. A job has more lanes than fit a screen, so those of its slowest rank are moved to the top. */
export function slowestRankFirst(run: Drawable, slowestRank: number | null = null): Timeline {
  const timeline = run.timeline()
  if (slowestRank === null) return timeline
  const { devices, queues, threads, processes } = run.source.header
  const isItsOwn = ({ key, type, owner, shared }: Lane) => {
    const isOfHost = type === 'thread' || type === 'regions'
    if (isOfHost) return key === laneKey(type, owner) && processes[threads[owner].process].rank === slowestRank
    return devices[type === 'queue' && !shared ? queues[owner].device : owner].rank === slowestRank
  }
  const { info, labels, index } = timeline
  const part = (group: LaneGroup, own: boolean): LaneGroup => ({
    ...group,
    ...(own && group.type === 'host' && { key: 'host of the slowest', name: `Host of rank ${slowestRank}` }),
    lanes: group.lanes.filter((lane) => isItsOwn(lane) === own),
  })
  const groups = [true, false].flatMap((own) => info.groups.map((group) => part(group, own)))
  return new Timeline({ ...info, groups: groups.filter(({ lanes }) => lanes.length > 0) }, labels, index)
}
