import { firstAbove } from '../../columns/order.ts'
import { none } from '../../trace/model.ts'
import type { DeviceWork } from './device-work.ts'
import type { Gap } from './gap.ts'

/**
 * The command that the host last waited for between enqueuing the two commands around a gap, or `none`. Unlike
 * `Gap.awaited`, this sees a wait that returned just before the device ran dry.
 */
export function awaitedBefore({ command, previous, awaited }: Gap, { trace, readiness }: DeviceWork): number {
  if (awaited !== none || previous === none) return awaited
  const { call } = trace.commands
  const { waitingCalls, awaited: awaitedIn } = readiness.predecessors
  const last = firstAbove(waitingCalls, call[command] - 1) - 1
  return last >= 0 && waitingCalls[last] >= call[previous] ? awaitedIn[last] : none
}
