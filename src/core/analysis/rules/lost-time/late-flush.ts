import { describeCall, describeCommand, describeQueue, sentence } from '../../../trace/describe.ts'
import { none } from '../../../trace/model.ts'
import { formatNs } from '../../../units.ts'
import type { DeviceWork } from '../../attribution/device-work.ts'
import type { Incident } from './cost-tally.ts'
import { howOften, isWorthWarning, lossFinding, lossOf } from './loss.ts'
import type { LossRule } from './rule.ts'

function describe({ trace, readiness }: DeviceWork, { command, call }: Incident) {
  const { enqueuedNs, submittedNs } = readiness.of(command)
  return {
    late: describeCommand(trace, command),
    queue: describeQueue(trace, trace.commands.queue[command]),
    enqueue: describeCall(trace, trace.commands.call[command]),
    satNs: submittedNs - enqueuedNs,
    until: call === none ? 'the driver submitted it unasked' : `${describeCall(trace, call)} flushed it`,
  }
}

export const lateFlush: LossRule = {
  name: 'late-flush',
  watch({ model, tallies }) {
    const lost = tallies(describe)
    return {
      gap: ({ unsubmittedNs, command, flush }) => lost.idle.add(unsubmittedNs, command, none, flush),
      turns: { unsubmitted: (ns, command, other, call) => lost.turns.add(ns, command, other, call) },
      finding(totals) {
        const loss = lossOf(totals, lost)
        if (!loss) return null
        const { late, queue, enqueue, satNs, until } = loss.example
        // The flush is on record, so even one long delay is no chance.
        const isCertain = !model.sharesCoresWithHost && isWorthWarning(totals, lost.idle.totalNs * totals.gapPrice)
        return lossFinding(isCertain ? { ...loss, severity: 'warning' } : loss, {
          cause: `Commands sit unsubmitted in ${queue}.`,
          message: `${sentence(late)} sat in ${queue} for ${formatNs(satNs)}, until ${until}; work was held like this ${howOften(loss)}.`,
          fix: `Call clFlush on ${queue} after ${enqueue}, before the host turns to other work.`,
        })
      },
    }
  },
}
