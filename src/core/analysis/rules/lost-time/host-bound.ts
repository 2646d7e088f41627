import { none } from '../../../trace/model.ts'
import { describeCall, describeCommand } from '../../../trace/describe.ts'
import {
  howOften,
  isWorthWarning,
  lossFinding,
  lossOf,
  type Loss,
  type LossContext,
  type LossFinding,
  type LossRule,
} from './loss.ts'

export const hostBound: LossRule = (context) => {
  const inCode = beyondChance(context, 'hostCode')
  const inCalls = beyondChance(context, 'hostCalls')
  if (inCalls && inCalls.costNs > (inCode?.costNs ?? 0)) return slowEnqueues(context, inCalls)
  return inCode && ownCode(context, inCode)
}

/** The device's own workers take the core from the host for a few time slices at most. */
const longestPreemptionNs = 30_000_000

/** On a CPU device, some pauses of the host are the scheduler's doing, and not worth even a note. */
function beyondChance(context: LossContext, cause: 'hostCode' | 'hostCalls'): Loss | null {
  const loss = lossOf(context, cause)
  if (!loss || !context.isCpu || loss.severity === 'warning') return loss
  return loss.example.ns > longestPreemptionNs && isWorthWarning(context, loss.costNs) ? loss : null
}

function ownCode({ trace }: LossContext, loss: Loss): LossFinding {
  const { command, call } = loss.example
  const where = trace.has.synchronization ? 'in its own code' : 'outside the recorded calls'
  const before = call === none ? '' : ` before ${describeCall(trace, call)}`
  return lossFinding('host-bound', loss, {
    cause: `The device waits while the host is busy ${where}.`,
    message:
      `The device waited for ${describeCommand(trace, command)} while the host was busy ${where}${before}; ` +
      `that happened ${howOften(loss)}.`,
    fix:
      `Enqueue and flush the next commands first, and do the host's work${before} while they run, or on another ` +
      'thread. If that work takes longer than the device does, only making it faster will help.',
  })
}

function slowEnqueues({ trace, isCpu, calibration }: LossContext, loss: Loss): LossFinding {
  const times = calibration ? calibration.commandNs.profiled / calibration.commandNs.unprofiled : 0
  const profiling =
    times >= 1.2
      ? `On this device profiling makes each command ${times.toFixed(1)} times as costly to the host.`
      : "Profiling adds to each call's cost."
  // A CPU device's workers take the core from the enqueuing thread, which then only seems slow.
  return lossFinding('host-bound', isCpu ? { ...loss, severity: 'note' } : loss, {
    cause: 'The device finishes commands faster than the host enqueues them.',
    message:
      'The device finished commands faster than the host could enqueue them, such as ' +
      `${describeCommand(trace, loss.example.command)}; it ran dry ${howOften(loss)}.`,
    fix:
      'Give each command more work: fuse kernels, widen their ranges, and set only the arguments that change. ' +
      `Create buffers once and keep them. ${profiling}`,
  })
}
