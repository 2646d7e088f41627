import { describeCommand, sentence } from '../../../trace/describe.ts'
import { none } from '../../../trace/model.ts'
import { formatBytes } from '../../../units.ts'
import { isOwn, type DeviceWork } from '../../attribution/device-work.ts'
import { isInRunningWork } from '../../attribution/gap.ts'
import { workingNs } from '../../attribution/working-time.ts'
import type { Incident } from './cost-tally.ts'
import { howOften, idleFrom, isWorthNoting, lossFinding, steadyNs } from './loss.ts'
import type { LossRule } from './rule.ts'

/** A host that rewrites the data needs at least this long: a pause to notice, and memory's best bytes per nanosecond. */
const reworkNs = (bytes: number): number => 100_000 + bytes / 10

function describe({ trace }: DeviceWork, { command, other }: Incident) {
  return {
    read: describeCommand(trace, other),
    write: describeCommand(trace, command),
    bytes: trace.commands.bytes[command],
  }
}

/** Only the host's time since the previous write counts, which keeps this linear when many trips are under way at once. */
function hadTimeToRework({ trace, readiness }: DeviceWork, read: number, write: number): boolean {
  const call = readiness.callOf(write)
  const { enqueuedNs } = readiness.of(write)
  const previousWrite = readiness.occupancy.onEngine[write]
  const fromNs = Math.max(
    trace.commands.endNs[read],
    previousWrite === none ? 0 : readiness.of(previousWrite).enqueuedNs,
  )
  if (call === none || enqueuedNs <= fromNs) return false
  return readiness.host.spend(call, enqueuedNs, fromNs, enqueuedNs).ownNs > reworkNs(trace.commands.bytes[write])
}

export const roundTrip: LossRule = {
  name: 'round-trip',
  supersedes: ['small-transfers', 'blocking-call', 'pageable-memory', 'host-bound', 'needed-readback'],
  watch({ tally }) {
    const trips = tally(describe)
    const restarts = tally(() => null)
    let reworked = 0
    return {
      claimsRestart: (gap, { roundTrips }) =>
        (roundTrips[gap.command] !== none || (gap.previous !== none && roundTrips[gap.previous] !== none)) &&
        isInRunningWork(gap),
      chargeRestart: ({ restartNs, command }) => restarts.add(restartNs, command),
      work(work) {
        const { byStart, roundTrips } = work
        const { startNs, endNs } = work.trace.commands
        for (let i = 0, lastRead = none; i < byStart.length; i++) {
          const write = byStart[i]
          const read = roundTrips[write]
          if (read === none || !(startNs[read] >= work.startNs)) continue
          const readNs = read === lastRead ? 0 : endNs[read] - startNs[read]
          lastRead = read
          if (!isOwn(work, write)) continue
          trips.add(readNs + endNs[write] - startNs[write], write, read)
          if (hadTimeToRework(work, read, write)) reworked += work.weight
        }
      },
      finding(totals) {
        const { summary, gapPrice } = totals
        const movingNs = Math.min(trips.totalNs, summary.breakdown.transferOnlyNs)
        const costNs = Math.round(movingNs + restarts.totalNs * gapPrice)
        if (trips.count === 0 || !isWorthNoting(totals, costNs)) return null

        const { read, write, bytes } = trips.example
        // A host that changes the data does so every time. A pause now and then is the scheduler's.
        const hadTime = reworked >= 0.9 * trips.count
        const steady = Math.min(movingNs, steadyNs(totals, trips)) + steadyNs(totals, restarts) * gapPrice
        // The trips are in the program's structure, so shared cores are no reason to ask for more of them.
        const severity = !hadTime && steady > 0 && steady >= idleFrom * workingNs(summary) ? 'warning' : 'note'
        const loss = { severity, costNs, count: trips.count, commands: trips.evidence } as const
        return lossFinding(loss, {
          cause: 'Data is read back only to be written to the device again.',
          message:
            `${sentence(read)} fetched ${formatBytes(bytes)} that ${write} sent back from the same host memory; that ` +
            `happened ${howOften(loss)}. This assumes that the host did not change the data${hadTime ? ', which it had time to do' : ''}.`,
          fix:
            "Keep the data on the device: make one kernel's output buffer the next one's input with clSetKernelArg, or use " +
            'clEnqueueCopyBuffer. If the host does change it, do that step in a kernel.',
        })
      },
    }
  },
}
