import { Stance } from '../../attribution/host.ts'
import { Kind, none, Role } from '../../../trace/model.ts'
import { describeCall, describeCommand, nameCommand } from '../../../trace/describe.ts'
import { howOften, lossFinding, lossOf, type LossContext, type LossRule } from './loss.ts'

export const blockingCall: LossRule = (context) => {
  const loss = lossOf(context, 'blocking')
  if (!loss) return null
  const { trace, holds, isCpu } = context
  const { command, other, call } = loss.example
  const late = `${describeCommand(trace, command)} was enqueued late`
  const effect = `${loss.tookTurns ? 'work took turns' : 'the device ran dry'} like this ${howOften(loss)}`

  if (call !== none && holds.host.stance(call) === Stance.synchronous) {
    const enqueue = describeCall(trace, call)
    // A CPU driver's workers can take the thread's core at every enqueue, which looks the same.
    const doubt = isCpu ? " On a CPU device the kernels may only have taken the thread's core." : ''
    return lossFinding('blocking-call', isCpu ? { ...loss, severity: 'note' } : loss, {
      cause: `${enqueue} returns only when its command has ended.`,
      message: `${enqueue} held the host until ${nameCommand(trace, other)} had ended, so ${late}; ${effect}.${doubt}`,
      fix:
        'The call was not asked to block: the driver, a layer or a debug setting makes it synchronous. Turn that off, ' +
        'or enqueue the independent work first or from a second thread.',
    })
  }

  const isEnqueue = call === none || trace.calls.role[call] === Role.enqueue
  const name = call === none ? 'transfer' : describeCall(trace, call)
  const place = isEnqueue ? `a blocking ${name}` : name
  const readsBack = other === none || trace.commands.kind[other] !== Kind.write
  return lossFinding('blocking-call', loss, {
    cause: `The host waits in ${place} before it enqueues more.`,
    message:
      `The host sat in ${place}, so ${late}; ${effect}.` +
      (readsBack ? ' This assumes that the host needs no result from the device to issue that command.' : ''),
    fix: fixFor(context, call, name, isEnqueue),
  })
}

function fixFor({ trace }: LossContext, call: number, name: string, isEnqueue: boolean): string {
  if (isEnqueue) {
    return (
      `Pass CL_FALSE as the blocking flag of ${call === none ? 'the transfer' : name}, take its event and call clFlush. ` +
      'Enqueue the next work first, and wait for that event only where the host uses the memory.'
    )
  }
  return trace.calls.role[call] === Role.finish
    ? `Replace ${name} with clFlush, order the commands with events, and wait only where the host needs a result.`
    : `Enqueue and flush the next work before ${name}, so that the host always waits for an older command than its latest.`
}
