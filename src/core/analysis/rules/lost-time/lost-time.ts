import type { Causes } from '../../attribution/causes.ts'
import { blockingCall } from './blocking-call.ts'
import { bufferReuse } from './buffer-reuse.ts'
import { driverSerialized } from './driver-serialized.ts'
import { hostBound } from './host-bound.ts'
import { lateFlush } from './late-flush.ts'
import type { LossFinding, LossRule } from './loss.ts'
import { needlessWait } from './needless-wait.ts'
import { pageableMemory } from './pageable-memory.ts'
import { roundTrip } from './round-trip.ts'
import { singleQueue } from './single-queue.ts'
import { smallTransfers } from './small-transfers.ts'

const lostTimeRules: readonly LossRule[] = [
  singleQueue,
  bufferReuse,
  blockingCall,
  pageableMemory,
  needlessWait,
  lateFlush,
  hostBound,
  driverSerialized,
  smallTransfers,
  roundTrip,
]

/** Each device's findings. */
export function lostTimeByDevice({ holds, flow, roundTrips, devices }: Causes): LossFinding[][] {
  const { trace } = holds
  return devices.map((device) => {
    if (device.summary.spanNs === 0 || device.summary.missing) return []
    const context = {
      ...device,
      trace,
      holds,
      flow,
      roundTrips,
      isCpu: trace.devices[device.summary.device].type === 'cpu',
    }
    return lostTimeRules.flatMap((rule) => rule(context) ?? [])
  })
}
