import { median } from 'simple-statistics'
import type { DeviceInfo } from '../../../core/trace/header.ts'
import { CommandFlag, Kind, Timing } from '../../../core/trace/model.ts'
import { pickRows } from '../../../core/trace/pick.ts'
import { blockRows, type TraceSource } from '../../../core/trace/source.ts'

/** A launch that is quicker than this with an event cannot have paid much for it. */
const slowLaunchNs = 8000
const leastLaunches = 100
/** Of the usual time from one launch to the next. */
const notableShare = 0.1

/** A device on which timing may have slowed the run by an amount that the recorder did not learn. It looks at the run's middle. */
export function deviceWithCostlyTiming(source: TraceSource): DeviceInfo | undefined {
  const { costs, devices, queues, has } = source.header
  if (costs?.eventNs !== undefined || costs?.profilingNs !== undefined) return undefined
  const first = Math.max((source.lengths.commands - blockRows) >> 1, 0)
  const { kind, timing, flags, queue, call } = source.load(
    'commands',
    ['kind', 'timing', 'flags', 'queue', 'call'],
    first,
    first + blockRows,
  )
  // An event that a program takes may be one whose times it wants, and then the price is its own.
  const isOurs = (row: number) => !has.eventLifetimes || !(flags[row] & CommandFlag.eventTaken)
  const launches = [...kind.keys()].filter(
    (row) => kind[row] === Kind.kernel && timing[row] === Timing.timed && isOurs(row),
  )
  if (launches.length < leastLaunches) return undefined
  const { enterNs, exitNs } = pickRows(
    source,
    'calls',
    ['enterNs', 'exitNs'],
    launches.map((row) => call[row]),
  )
  const callsNs = Array.from(exitNs, (ns, i) => ns - enterNs[i])
  const intervalsNs = Array.from(enterNs.subarray(1), (ns, i) => ns - enterNs[i])
  const isCostly = median(callsNs) >= Math.max(slowLaunchNs, notableShare * median(intervalsNs))
  return isCostly ? devices[queues[queue[launches[launches.length >> 1]]].device] : undefined
}
