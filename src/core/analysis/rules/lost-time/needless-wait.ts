import { describeCommand, nameCommand, sentence } from '../../../trace/describe.ts'
import type { DeviceWork } from '../../attribution/device-work.ts'
import { isInWaitList } from '../../attribution/explain.ts'
import type { Incident } from './cost-tally.ts'
import { howOften, lossFinding, lossOf } from './loss.ts'
import type { LossRule } from './rule.ts'

function describe({ trace, readiness }: DeviceWork, { command, other }: Incident) {
  return {
    waiter: describeCommand(trace, command),
    awaited: describeCommand(trace, other),
    awaitedName: nameCommand(trace, other),
    listed: isInWaitList(readiness, command, other),
  }
}

export const needlessWait: LossRule = {
  name: 'needless-wait',
  watch({ tallies }) {
    const lost = tallies(describe)
    return {
      turns: { 'unrelated-event': (ns, command, other) => lost.turns.add(ns, command, other) },
      finding(totals) {
        const loss = lossOf(totals, lost)
        if (!loss) return null
        const { waiter, awaited, awaitedName, listed } = loss.example
        return lossFinding(loss, {
          cause: `${listed ? 'Wait lists' : 'Barriers or markers'} order commands that share no data.`,
          message:
            `${sentence(waiter)} waited for ${awaited} through ` +
            `${listed ? 'its wait list' : 'a barrier or marker'}, though they share no data; that happened ${howOften(loss)}.`,
          fix: listed
            ? `Take the event of ${awaitedName} out of the wait list of ${waiter}. List only the commands ` +
              'that write what it reads, or use what it overwrites.'
            : `Remove the barrier or marker before ${waiter}, and give each command a wait list of only those that write ` +
              'what it reads, or use what it overwrites.',
        })
      },
    }
  },
}
