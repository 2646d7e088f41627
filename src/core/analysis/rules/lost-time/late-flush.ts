import { none } from '../../../trace/model.ts'
import { formatNs } from '../../../units.ts'
import { describeCall, describeCommand, describeQueue, sentence } from '../../../trace/describe.ts'
import { howOften, isWorthWarning, lossFinding, lossOf, type LossRule } from './loss.ts'

export const lateFlush: LossRule = (context) => {
  const loss = lossOf(context, 'lateFlush')
  if (!loss) return null
  const { trace, holds, isCpu } = context
  const { command, call } = loss.example
  const { enqueuedNs, submittedNs } = holds.of(command)
  const queue = describeQueue(trace, trace.commands.queue[command])
  const until = call === none ? 'the driver submitted it unasked' : `${describeCall(trace, call)} flushed it`
  // The flush is on record, so even one long delay is no chance.
  const isCertain = !isCpu && isWorthWarning(context, context.idle.lateFlush.totalNs)
  return lossFinding('late-flush', isCertain ? { ...loss, severity: 'warning' } : loss, {
    cause: `Commands sit unsubmitted in ${queue}.`,
    message:
      `${sentence(describeCommand(trace, command))} sat in ${queue} for ${formatNs(submittedNs - enqueuedNs)}, until ` +
      `${until}; work was held like this ${howOften(loss)}.`,
    fix: `Call clFlush on ${queue} after ${describeCall(trace, trace.commands.call[command])}, before the host turns to other work.`,
  })
}
