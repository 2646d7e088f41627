import { isWork } from '../../../trace/model.ts'
import { formatCount } from '../../../units.ts'
import { describeCommand, describeQueue, sentence } from '../../../trace/describe.ts'
import { basisOf, howOften, lossFinding, lossOf, type LossRule } from './loss.ts'

export const singleQueue: LossRule = (context) => {
  const loss = lossOf(context, 'queueOrder')
  if (!loss) return null
  const { trace, stage } = context
  const { command, other } = loss.example
  const { queue, kind } = trace.commands
  const name = describeQueue(trace, queue[command])
  const isOnly = stage.work.every((work) => queue[work] === queue[command])
  const behind = isWork(kind[other]) ? describeCommand(trace, other) : 'earlier work'
  return lossFinding('single-queue', loss, {
    cause: isOnly
      ? `All ${formatCount(stage.work.length)} commands share one in-order queue.`
      : `Independent work takes turns in ${name}, which runs in order.`,
    message:
      `${sentence(describeCommand(trace, command))} waited behind ${behind} only because both are in ${name}, ` +
      `which runs in order; independent work took turns like this ${howOften(loss)}.${basisOf(context)}`,
    fix:
      'Create one in-order queue each for uploads, kernels and downloads. Where a command needs the result of one on ' +
      'another queue, put that event in its wait list, and call clFlush on each queue after enqueueing.',
  })
}
