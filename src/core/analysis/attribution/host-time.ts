import { none } from '../../trace/model.ts'
import { HostTime } from './host.ts'
import type { Constraints, Readiness } from './readiness.ts'

/** A thread that spends no more than this between a wait and its next enqueue was held by the wait. */
export const turnaroundNs = 50_000

const withoutCalls = new HostTime()

/** How the thread that enqueued `command`, or set its user event, spent `[fromNs, toNs)`. The next use overwrites it. */
export function hostTimeBefore(
  readiness: Readiness,
  command: number,
  held: Constraints,
  fromNs: number,
  toNs: number,
): HostTime {
  if (held.userEventNs > held.enqueuedNs) {
    return readiness.host.spend(readiness.predecessors.setBy[command], held.userEventNs, fromNs, toNs)
  }
  const call = readiness.callOf(command)
  if (call !== none) return readiness.host.spend(call, held.enqueuedNs, fromNs, toNs)
  const blocking = readiness.blockingBefore(command)
  const returnedNs = blocking === none ? NaN : readiness.trace.commands.endNs[blocking] + turnaroundNs
  const time = withoutCalls.clear()
  if (returnedNs > fromNs) time.blockedNs = Math.min(returnedNs, toNs) - fromNs
  time.ownNs = toNs - fromNs - time.blockedNs
  return time
}
