import { isInWaitList } from '../../attribution/explain.ts'
import { describeCommand, nameCommand, sentence } from '../../../trace/describe.ts'
import { howOften, lossFinding, lossOf, type LossRule } from './loss.ts'

export const needlessWait: LossRule = (context) => {
  const loss = lossOf(context, 'needlessWait')
  if (!loss) return null
  const { trace, holds } = context
  const { command, other } = loss.example
  const listed = isInWaitList(holds, command, other)
  const waiter = describeCommand(trace, command)
  return lossFinding('needless-wait', loss, {
    cause: `${listed ? 'Wait lists' : 'Barriers or markers'} order commands that share no data.`,
    message:
      `${sentence(waiter)} waited for ${describeCommand(trace, other)} through ` +
      `${listed ? 'its wait list' : 'a barrier or marker'}, though they share no data; that happened ${howOften(loss)}.`,
    fix: listed
      ? `Take the event of ${nameCommand(trace, other)} out of the wait list of ${waiter}. List only the commands ` +
        'that write what it reads, or use what it overwrites.'
      : `Remove the barrier or marker before ${waiter}, and give each command a wait list of only those that write ` +
        'what it reads, or use what it overwrites.',
  })
}
