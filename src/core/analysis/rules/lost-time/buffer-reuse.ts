import { describeCommand, describeMemory, sentence } from '../../../trace/describe.ts'
import type { DeviceWork } from '../../attribution/device-work.ts'
import { Inputs } from '../../attribution/inputs.ts'
import type { Incident } from './cost-tally.ts'
import { howOften, lossFinding, lossOf } from './loss.ts'
import type { LossRule } from './rule.ts'

function describe({ trace, readiness, flow }: DeviceWork, { command, other }: Incident) {
  const { reuse } = new Inputs(readiness, flow).read(command)
  return {
    writer: describeCommand(trace, command, { memory: false }),
    user: describeCommand(trace, other, { memory: false }),
    memory: describeMemory(trace, trace.accesses.memory[flow.dependencies!.laterAccess[reuse]]),
    sharesQueue: trace.commands.queue[command] === trace.commands.queue[other],
  }
}

export const bufferReuse: LossRule = {
  name: 'buffer-reuse',
  watch({ tallies }) {
    const lost = tallies(describe)
    return {
      turns: { reuse: (ns, command, other) => lost.turns.add(ns, command, other) },
      finding(totals) {
        const loss = lossOf(totals, lost)
        if (!loss) return null
        const { writer, user, memory, sharesQueue } = loss.example
        return lossFinding(loss, {
          cause: `Work waits for ${memory} to be free before overwriting it.`,
          message:
            `${sentence(writer)} needs no result of ${user}, but had to wait for it because it ` +
            `overwrites ${memory}; that happened ${howOften(loss)}.`,
          fix:
            `Allocate one more buffer like ${memory} and use them in turn, so that one is filled while another is in use.` +
            (sharesQueue
              ? ' Then put transfers and kernels on separate queues, joined by events, with non-blocking calls.'
              : ''),
        })
      },
    }
  },
}
