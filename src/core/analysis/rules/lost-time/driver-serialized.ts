import { describeCommand, sentence } from '../../../trace/describe.ts'
import { CommandFlag } from '../../../trace/model.ts'
import { formatPercent } from '../../../units.ts'
import type { DeviceWork } from '../../attribution/device-work.ts'
import type { DeviceModel } from '../../device/device-model.ts'
import { serialBelow } from '../../figures/figures.ts'
import type { Incident } from './cost-tally.ts'
import { basisOf, howOften, lossFinding, lossOf } from './loss.ts'
import type { LossRule } from './rule.ts'

function describe({ trace }: DeviceWork, { command, other }: Incident) {
  const oneQueue = trace.commands.queue[command] === trace.commands.queue[other]
  const [late, first] = [command, other].map((each) => describeCommand(trace, each, { queue: !oneQueue }))
  return { late, first, oneQueue }
}

export const driverSerialized: LossRule = {
  name: 'driver-serialized',
  watch({ header, model, tallies }) {
    const lost = tallies(describe)
    return {
      turns: {
        'not-started'(ns, command, other, _, { trace }) {
          const { flags, submitNs } = trace.commands
          // Drivers that overlap pinned transfers often will not overlap pageable ones.
          if ((flags[command] | flags[other]) & CommandFlag.pageable) return
          if (header.has.synchronization || submitNs[command] >= 0) lost.turns.add(ns, command, other)
        },
      },
      finding(totals) {
        const loss = lossOf(totals, lost)
        if (!loss) return null
        const { late, first, oneQueue } = loss.example
        return lossFinding(loss, {
          cause: oneQueue
            ? 'The driver runs the out-of-order queue one command at a time.'
            : 'The driver runs independent, submitted commands one after another.',
          message:
            `${sentence(late)} was ready and submitted, yet the driver ran it only after ${first}, of which it is ` +
            `independent; that happened ${howOften(loss)}.${basisOf(header)}`,
          fix: fixFor(model, oneQueue),
        })
      },
    }
  },
}

function fixFor({ calibration }: DeviceModel, oneQueue: boolean): string {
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
