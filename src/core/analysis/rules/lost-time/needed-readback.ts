import { describeCommand } from '../../../trace/describe.ts'
import { Kind, none } from '../../../trace/model.ts'
import { formatBytes, formatNs } from '../../../units.ts'
import { awaitedBefore } from '../../attribution/awaited-before.ts'
import { isOwn, type DeviceWork } from '../../attribution/device-work.ts'
import type { Gap } from '../../attribution/gap.ts'
import { launchesAfter, ReadUse } from '../../attribution/needed-reads.ts'
import type { Incident } from './cost-tally.ts'
import { howOften, isWorthNoting, isWorthWarning, lossFinding, steadyNs } from './loss.ts'
import type { LossRule } from './rule.ts'

function describe({ trace, neededReads }: DeviceWork, { other }: Incident) {
  const next = launchesAfter(trace, other).at(0)
  return {
    read: describeCommand(trace, other),
    bytes: trace.commands.bytes[other],
    from: next === undefined ? '' : `, from ${describeCommand(trace, next)} on,`,
    steers: neededReads[other] === ReadUse.steers,
  }
}

/** The needed read that the device stood idle for, before it or after it; or `none`. */
function readAt(gap: Gap, work: DeviceWork): number {
  const { command, previous, reason } = gap
  const { neededReads, trace } = work
  if (reason !== 'blocked' && reason !== 'issuing' && reason !== 'launching') return none
  if (neededReads[command]) return command
  const last = trace.commands.kind[previous] === Kind.unmap ? trace.commands.detail[previous] : previous
  if (last !== none && neededReads[last]) return last
  const awaited = awaitedBefore(gap, work)
  return awaited !== none && neededReads[awaited] ? awaited : none
}

const computeOnDevice =
  'Keep the value on the device: finish the computation in a kernel, and let the next kernel take it from a buffer. ' +
  'Then read it only every few iterations, to see whether to stop. Merely not blocking would use a stale value.'
const lookLessOften =
  'Read it only every few iterations; or read into two places in turn, and look at the result of the iteration before ' +
  'once the next one is enqueued. If the very next command depends on it, make that decision in a kernel.'

export const neededReadback: LossRule = {
  name: 'needed-readback',
  supersedes: ['blocking-call', 'small-transfers', 'pageable-memory', 'host-bound', 'launch-bound'],
  watch({ tally }) {
    const restarts = tally(describe)
    const reads = { count: 0, ns: 0 }
    return {
      claimsRestart: (gap, work) => readAt(gap, work) !== none,
      chargeRestart: (gap, work) => restarts.add(gap.restartNs, gap.command, readAt(gap, work)),
      work(work) {
        const { byStart, neededReads } = work
        const { startNs, endNs } = work.trace.commands
        for (let i = 0; i < byStart.length; i++) {
          if (!neededReads[byStart[i]] || !isOwn(work, byStart[i])) continue
          reads.count += work.weight
          reads.ns += work.weight * (endNs[byStart[i]] - startNs[byStart[i]])
        }
      },
      finding(totals) {
        const { summary, gapPrice } = totals
        const readingNs = Math.min(reads.ns, summary.breakdown.transferOnlyNs)
        const costNs = Math.round(readingNs + restarts.totalNs * gapPrice)
        if (reads.count === 0 || restarts.count === 0 || !isWorthNoting(totals, costNs)) return null

        const { read, bytes, from, steers } = restarts.example
        const isSteady = isWorthWarning(totals, readingNs + steadyNs(totals, restarts) * gapPrice)
        const loss = {
          severity: isSteady ? 'warning' : 'note',
          costNs,
          count: reads.count,
          commands: restarts.evidence,
        } as const
        const sign = steers ? `the launches after it${from} take a new value each time` : 'the next read overwrites it'
        return lossFinding(loss, {
          cause: `The device stops while the host reads back ${formatBytes(bytes)} that it needs.`,
          message:
            `The host waited for ${formatBytes(bytes)} from ${read}, and evidently uses the result: ${sign}. The device ` +
            `stopped like this ${howOften(loss)}, or ${formatNs(costNs / reads.count)} each.`,
          fix: steers ? computeOnDevice : lookLessOften,
        })
      },
    }
  },
}
