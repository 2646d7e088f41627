import { Inputs } from '../../attribution/inputs.ts'
import { describeCommand, describeMemory, sentence } from '../../../trace/describe.ts'
import { howOften, lossFinding, lossOf, type LossRule } from './loss.ts'

export const bufferReuse: LossRule = (context) => {
  const loss = lossOf(context, 'reuse')
  if (!loss) return null
  const { trace, holds, flow } = context
  const { command, other } = loss.example
  const { reuse } = new Inputs(holds, flow).read(command)
  const memory = describeMemory(trace, trace.accesses.memory[flow.dependencies!.laterAccess[reuse]])
  const describe = (id: number) => describeCommand(trace, id, { memory: false })
  const sharesQueue = trace.commands.queue[command] === trace.commands.queue[other]
  return lossFinding('buffer-reuse', loss, {
    cause: `Work waits for ${memory} to be free before overwriting it.`,
    message:
      `${sentence(describe(command))} needs no result of ${describe(other)}, but had to wait for it because it ` +
      `overwrites ${memory}; that happened ${howOften(loss)}.`,
    fix:
      `Allocate one more buffer like ${memory} and use them in turn, so that one is filled while another is in use.` +
      (sharesQueue
        ? ' Then put transfers and kernels on separate queues, joined by events, with non-blocking calls.'
        : ''),
  })
}
