import { firstAbove } from '../../columns/order.ts'
import { none } from '../../trace/model.ts'
import type { DeviceWork } from './device-work.ts'
import type { Gap } from './gap.ts'

/** The command that the host last waited for between enqueuing two commands, or `none`. */
export function awaitedBetween({ trace, readiness }: DeviceWork, earlier: number, later: number): number {
  if (earlier === none) return none
  const { call } = trace.commands
  const { waitingCalls, awaited } = readiness.predecessors
  const last = firstAbove(waitingCalls, call[later] - 1) - 1
  return last >= 0 && waitingCalls[last] >= call[earlier] ? awaited[last] : none
}

/** Unlike `Gap.awaited`, this also sees a wait that returned just before the device ran dry. */
export const awaitedBefore = ({ command, previous, awaited }: Gap, work: DeviceWork): number =>
  awaited === none ? awaitedBetween(work, previous, command) : awaited
