import { describeCommand, describeQueue, sentence } from '../../../trace/describe.ts'
import { isWork } from '../../../trace/model.ts'
import { formatCount } from '../../../units.ts'
import { isOwn, type DeviceWork } from '../../attribution/device-work.ts'
import type { Incident } from './cost-tally.ts'
import { basisOf, howOften, lossFinding, lossOf } from './loss.ts'
import type { LossRule } from './rule.ts'

function describe({ trace }: DeviceWork, { command, other }: Incident) {
  const queue = trace.commands.queue[command]
  return {
    queue,
    queueName: describeQueue(trace, queue),
    late: describeCommand(trace, command),
    behind: isWork(trace.commands.kind[other]) ? describeCommand(trace, other) : 'earlier work',
  }
}

export const singleQueue: LossRule = {
  name: 'single-queue',
  watch({ header, tallies }) {
    const lost = tallies(describe)
    const countOfQueue = new Float64Array(header.queues.length)
    return {
      turns: { 'queue-order': (ns, command, other) => lost.turns.add(ns, command, other) },
      work(work) {
        const { byStart } = work
        const { queue } = work.trace.commands
        for (let i = 0; i < byStart.length; i++)
          if (isOwn(work, byStart[i])) countOfQueue[queue[byStart[i]]] += work.weight
      },
      finding(totals) {
        const loss = lossOf(totals, lost)
        if (!loss) return null
        const { queue, queueName, late, behind } = loss.example
        const isOnly = countOfQueue.every((count, other) => count === 0 || other === queue)
        return lossFinding(loss, {
          cause: isOnly
            ? `All ${formatCount(countOfQueue[queue])} commands share one in-order queue.`
            : `Independent work takes turns in ${queueName}, which runs in order.`,
          message:
            `${sentence(late)} waited behind ${behind} only because both are in ${queueName}, ` +
            `which runs in order; independent work took turns like this ${howOften(loss)}.${basisOf(header)}`,
          fix:
            'Create one in-order queue each for uploads, kernels and downloads. Where a command needs the result of one on ' +
            'another queue, put that event in its wait list, and call clFlush on each queue after enqueueing.',
        })
      },
    }
  },
}
