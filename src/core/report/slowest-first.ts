import { laneKey, type Lane, type LaneGroup } from '../timeline/model.ts'
import { Timeline } from '../timeline/timeline.ts'
import { leadingDevices } from '../run/job.ts'
import type { Subject } from './model.ts'

/** The run's timeline. A job has more lanes than fit a page, so those of its slowest rank are moved to the top. */
export function slowestRankFirst({ open, summary }: Subject): Timeline {
  const timeline = open.timeline()
  const { slowestRank = null } = summary
  if (slowestRank === null) return timeline
  const { queues, threads, processes } = open.header
  const devices = new Set(leadingDevices(summary, summary.devices).map(({ device }) => device))
  const isItsOwn = ({ key, type, owner, shared }: Lane) => {
    const isOfHost = type === 'thread' || type === 'regions'
    if (isOfHost) return key === laneKey(type, owner) && processes[threads[owner].process].rank === slowestRank
    return devices.has(type === 'queue' && !shared ? queues[owner].device : owner)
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
