import { CostTally } from '../../attribution/cost-tally.ts'
import { bestBandwidth, smallBytesOf } from '../../attribution/transfers.ts'
import { movesBytes } from '../../../trace/model.ts'
import { formatBandwidth, formatBytes, formatCount, formatNs } from '../../../units.ts'
import { describeCommand } from '../../../trace/describe.ts'
import { evidenceOf, isWorthNoting, isWorthWarning, lossFinding, steadyNs, type LossRule } from './loss.ts'

const many = 16
/** Bytes per nanosecond, without a calibration. It is low, so that the cost is not overstated. */
const modestBandwidth = 10

export const smallTransfers: LossRule = (context) => {
  const { trace, stage, summary, calibration, idle } = context
  const { kind, bytes, startNs, endNs } = trace.commands
  const smallBytes = smallBytesOf(calibration)
  const measured = calibration ? bestBandwidth(calibration.toDevice.pinned) : 0
  const bandwidth = measured || modestBandwidth
  const latency = new CostTally()
  let movedBytes = 0
  let tookNs = 0
  let busyUntil = 0
  let exposedNs = 0
  for (let i = 0; i < stage.work.length; i++) {
    const command = stage.work[i]
    const durationNs = endNs[command] - startNs[command]
    const aloneNs = Math.max(endNs[command] - Math.max(startNs[command], busyUntil), 0)
    busyUntil = Math.max(busyUntil, endNs[command])
    if (!movesBytes(kind[command]) || !(bytes[command] <= smallBytes)) continue
    const latencyNs = durationNs - bytes[command] / bandwidth
    if (latencyNs < durationNs / 2) continue
    latency.add(latencyNs, command)
    exposedNs += Math.min(latencyNs, aloneNs)
    movedBytes += bytes[command]
    tookNs += durationNs
  }
  const runningNs = Math.min(exposedNs, summary.breakdown.transferOnlyNs)
  const costNs = Math.round(runningNs + idle.smallTransfers.totalNs)
  const { count } = latency
  if (count < many || !isWorthNoting(context, costNs)) return null

  const steady = Math.min(runningNs, steadyNs(context, latency)) + steadyNs(context, idle.smallTransfers)
  const severity = isWorthWarning(context, steady) ? 'warning' : 'note'
  const size = formatBytes(Math.round(movedBytes / count))
  const large = measured > 0 ? `, where large ones reach ${formatBandwidth(measured)}` : ''
  return lossFinding(
    'small-transfers',
    { severity, costNs, count, commands: evidenceOf(latency) },
    {
      cause: `Latency dominates ${formatCount(count)} small transfers.`,
      message:
        `Latency, not bandwidth, dominated ${formatCount(count)} transfers of ${size} on average, such as ` +
        `${describeCommand(trace, latency.worst[0].command)}: they ran at ${formatBandwidth(movedBytes / tookNs)}${large}, ` +
        `and cost ${formatNs(costNs)}.`,
      fix:
        'Pack them into one buffer and move it in one transfer; clEnqueueWriteBufferRect and clEnqueueReadBufferRect take ' +
        'strided data. Pass single values as kernel arguments, and collect small results on the device.',
    },
  )
}
