import { describeCommand } from '../../../trace/describe.ts'
import { movesBytes, none } from '../../../trace/model.ts'
import { formatBandwidth, formatBytes, formatCount, formatNs } from '../../../units.ts'
import { isOwn, type DeviceWork } from '../../attribution/device-work.ts'
import { bestBandwidth } from '../../device/device-model.ts'
import { isWorthNoting, isWorthWarning, lossFinding, steadyNs } from './loss.ts'
import type { LossRule } from './rule.ts'

const many = 16
/** Bytes per nanosecond, without a calibration. It is low, so that the cost is not overstated. */
const modestBandwidth = 10

const isSmall = ({ trace: { commands }, model }: DeviceWork, command: number): boolean =>
  command !== none && movesBytes(commands.kind[command]) && commands.bytes[command] <= model.smallBytes

export const smallTransfers: LossRule = {
  name: 'small-transfers',
  supersedes: ['blocking-call', 'pageable-memory', 'host-bound'],
  watch({ model, tally }) {
    const measured = bestBandwidth(model.calibration?.toDevice.pinned ?? [])
    const bandwidth = measured || modestBandwidth
    const latency = tally(({ trace }, { command }) => describeCommand(trace, command))
    const restarts = tally(() => null)
    /** Of the transfers in `latency`. `exposedNs` is the latency that no other work hid. */
    const sums = { bytes: 0, durationNs: 0, exposedNs: 0 }
    return {
      claimsRestart: ({ command, previous, reason }, work) =>
        isSmall(work, command) && (reason === 'launching' || isSmall(work, previous)),
      chargeRestart: ({ restartNs, command }) => restarts.add(restartNs, command),
      work(work) {
        const { byStart } = work
        const { bytes, startNs, endNs } = work.trace.commands
        for (let i = 0, busyUntil = 0; i < byStart.length; i++) {
          const command = byStart[i]
          const aloneNs = Math.max(endNs[command] - Math.max(startNs[command], busyUntil), 0)
          if (endNs[command] > busyUntil) busyUntil = endNs[command]
          if (!isSmall(work, command) || !isOwn(work, command) || work.neededReads[command]) continue
          const durationNs = endNs[command] - startNs[command]
          const latencyNs = durationNs - bytes[command] / bandwidth
          if (latencyNs < durationNs / 2) continue
          latency.add(latencyNs, command)
          sums.exposedNs += work.weight * Math.min(latencyNs, aloneNs)
          sums.bytes += work.weight * bytes[command]
          sums.durationNs += work.weight * durationNs
        }
      },
      finding(totals) {
        const runningNs = Math.min(sums.exposedNs, totals.summary.breakdown.transferOnlyNs)
        const costNs = Math.round(runningNs + restarts.totalNs * totals.gapPrice)
        const { count, evidence: commands } = latency
        if (count < many || !isWorthNoting(totals, costNs)) return null

        const steady = Math.min(runningNs, steadyNs(totals, latency)) + steadyNs(totals, restarts) * totals.gapPrice
        const severity = isWorthWarning(totals, steady) ? 'warning' : 'note'
        const size = formatBytes(Math.round(sums.bytes / count))
        const large = measured > 0 ? `, where large ones reach ${formatBandwidth(measured)}` : ''
        return lossFinding(
          { severity, costNs, count, commands },
          {
            cause: `Latency dominates ${formatCount(count)} small transfers.`,
            message:
              `Latency, not bandwidth, dominated ${formatCount(count)} transfers of ${size} on average, such as ` +
              `${latency.example}: they ran at ${formatBandwidth(sums.bytes / sums.durationNs)}${large}, ` +
              `and cost ${formatNs(costNs)}.`,
            fix:
              'Pack them into one buffer and move it in one transfer; clEnqueueWriteBufferRect and clEnqueueReadBufferRect take ' +
              'strided data. Pass single values as kernel arguments, and collect small results on the device.',
          },
        )
      },
    }
  },
}
