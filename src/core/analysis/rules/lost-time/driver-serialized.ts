import { serialBelow } from '../../figures/figures.ts'
import { formatPercent } from '../../../units.ts'
import { describeCommand, sentence } from '../../../trace/describe.ts'
import { basisOf, howOften, lossFinding, lossOf, type LossContext, type LossRule } from './loss.ts'

export const driverSerialized: LossRule = (context) => {
  const loss = lossOf(context, 'driver')
  if (!loss) return null
  const { trace } = context
  const { command, other } = loss.example
  const oneQueue = trace.commands.queue[command] === trace.commands.queue[other]
  return lossFinding('driver-serialized', loss, {
    cause: oneQueue
      ? 'The driver runs the out-of-order queue one command at a time.'
      : 'The driver runs independent, submitted commands one after another.',
    message:
      `${sentence(describeCommand(trace, command, { queue: !oneQueue }))} was ready and submitted, yet the driver ran it ` +
      `only after ${describeCommand(trace, other, { queue: !oneQueue })}, of which it is independent; that happened ` +
      `${howOften(loss)}.${basisOf(context)}`,
    fix: fixFor(context, oneQueue),
  })
}

function fixFor({ calibration }: LossContext, oneQueue: boolean): string {
  const measured = calibration?.twoQueues.transferWithKernel
  if (measured !== undefined && measured < serialBelow) {
    return 'In calibration this device never ran a transfer beside a kernel, even from two queues. Move less data instead.'
  }
  const evidence =
    measured === undefined
      ? 'Calibrate the device to see what it can run together.'
      : `In calibration, a transfer and a kernel from two queues overlapped by ${formatPercent(measured)}.`
  return oneQueue
    ? 'An out-of-order queue allows overlap and does not promise it. Use one in-order queue each for uploads, kernels ' +
        `and downloads, with the same wait lists. ${evidence}`
    : 'Use pinned host memory, and enqueue transfers before the kernels that they should run beside: some drivers ' +
        `start commands in the order of submission. ${evidence}`
}
