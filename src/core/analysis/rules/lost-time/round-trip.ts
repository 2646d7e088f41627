import { CostTally } from '../../attribution/cost-tally.ts'
import { none } from '../../../trace/model.ts'
import { formatBytes } from '../../../units.ts'
import { describeCommand, sentence } from '../../../trace/describe.ts'
import { evidenceOf, howOften, isWorthNoting, isWorthWarning, lossFinding, steadyNs, type LossRule } from './loss.ts'

/** A host that rewrites the data needs at least this long: a pause to notice, and memory's best bytes per nanosecond. */
const reworkNs = (bytes: number): number => 100_000 + bytes / 10

export const roundTrip: LossRule = (context) => {
  const { trace, holds, stage, summary, roundTrips, idle } = context
  const { bytes, startNs, endNs } = trace.commands
  const trips = new CostTally()
  let reworked = 0
  let lastRead = none
  for (let i = 0; i < stage.work.length; i++) {
    const write = stage.work[i]
    const read = roundTrips[write]
    if (read === none || !(startNs[read] >= stage.startNs)) continue
    const readNs = read === lastRead ? 0 : endNs[read] - startNs[read]
    lastRead = read
    trips.add(readNs + endNs[write] - startNs[write], write, read)
    // Host time is read from the latest stretch only, which keeps this linear when many trips are under way at once.
    const call = holds.callOf(write)
    const { enqueuedNs } = holds.of(write)
    const previousWrite = holds.occupancy.onEngine[write]
    const fromNs = Math.max(endNs[read], previousWrite === none ? 0 : holds.of(previousWrite).enqueuedNs)
    if (call === none || enqueuedNs <= fromNs) continue
    if (holds.host.spend(call, enqueuedNs, fromNs, enqueuedNs).ownNs > reworkNs(bytes[write])) reworked++
  }
  const movingNs = Math.min(trips.totalNs, summary.breakdown.transferOnlyNs)
  const costNs = Math.round(movingNs + idle.roundTrip.totalNs)
  if (trips.count === 0 || !isWorthNoting(context, costNs)) return null

  const { command, other } = trips.worst[0]
  // A host that changes the data does so every time. A pause now and then is the scheduler's.
  const hadTime = reworked >= 0.9 * trips.count
  const steady = Math.min(movingNs, steadyNs(context, trips)) + steadyNs(context, idle.roundTrip)
  // The trips are in the program's structure, so shared cores are no reason to doubt them.
  const severity = !hadTime && isWorthWarning({ summary, isCpu: false }, steady) ? 'warning' : 'note'
  const loss = { severity, costNs, count: trips.count, commands: evidenceOf(trips) } as const
  return lossFinding('round-trip', loss, {
    cause: 'Data is read back only to be written to the device again.',
    message:
      `${sentence(describeCommand(trace, other))} fetched ${formatBytes(bytes[command])} that ` +
      `${describeCommand(trace, command)} sent back from the same host memory; that happened ${howOften(loss)}. ` +
      `This assumes that the host did not change the data${hadTime ? ', which it had time to do' : ''}.`,
    fix:
      "Keep the data on the device: make one kernel's output buffer the next one's input with clSetKernelArg, or use " +
      'clEnqueueCopyBuffer. If the host does change it, do that step in a kernel.',
  })
}
