import { describeCall, describeCommand } from '../../../trace/describe.ts'
import type { TraceHeader } from '../../../trace/header.ts'
import { none } from '../../../trace/model.ts'
import type { DeviceWork } from '../../attribution/device-work.ts'
import type { DeviceModel } from '../../device/device-model.ts'
import { pacedRate } from '../../phases/loops/pacing.ts'
import type { Incident } from './cost-tally.ts'
import { howOften, isWorthWarning, lossFinding, lossOf, type Loss } from './loss.ts'
import type { DeviceTotals, LossRule, RuleFinding } from './rule.ts'

/** The device's own workers take the core from the host for a few time slices at most. */
const longestPreemptionNs = 30_000_000

type HostLoss = Loss<ReturnType<typeof describe>>

function describe({ trace }: DeviceWork, { command, call }: Incident) {
  return { late: describeCommand(trace, command), before: call === none ? '' : ` before ${describeCall(trace, call)}` }
}

export const hostBound: LossRule = {
  name: 'host-bound',
  watch({ header, model, loops, tallies }) {
    const paced = loops.filter((loop) => pacedRate(loop) !== null)
    /** A loop that keeps to a clock has time to spare, so its pauses lose nothing. */
    const isPaced = ({ trace }: DeviceWork, command: number) =>
      paced.some(
        ({ startNs, endNs }) => trace.commands.startNs[command] >= startNs && trace.commands.startNs[command] <= endNs,
      )
    const inCode = tallies(describe)
    const inCalls = tallies(describe)
    return {
      gap({ command, previous, ownCodeNs, resumed, slowCallsNs }, work) {
        if (ownCodeNs > 0 && !isPaced(work, command)) inCode.idle.add(ownCodeNs, command, previous, resumed)
        inCalls.idle.add(slowCallsNs, command, previous)
      },
      claimsRestart: ({ reason }) => reason === 'issuing',
      chargeRestart: ({ issuingNs, command, previous }) => inCalls.idle.add(issuingNs, command, previous),
      turns: {
        'own-code'(ns, command, other, call, work) {
          if (!isPaced(work, command)) inCode.turns.add(ns, command, other, call)
        },
      },
      finding(totals) {
        const code = beyondChance(totals, lossOf(totals, inCode, true))
        const calls = beyondChance(totals, lossOf(totals, inCalls))
        if (calls && calls.costNs > (code?.costNs ?? 0)) return { ...slowEnqueues(model, calls), blamesSlowCalls: true }
        return code && ownCode(header, code)
      },
    }
  },
}

/** On shared cores, some pauses of the host are the scheduler's doing, and not worth even a note. */
function beyondChance(totals: DeviceTotals, loss: HostLoss | null): HostLoss | null {
  if (!loss || !totals.model.sharesCoresWithHost || loss.severity === 'warning') return loss
  return loss.exampleNs > longestPreemptionNs && isWorthWarning(totals, loss.costNs) ? loss : null
}

function ownCode({ has }: TraceHeader, loss: HostLoss): RuleFinding {
  const { late, before } = loss.example
  const where = has.synchronization ? 'in its own code' : 'outside the recorded calls'
  return lossFinding(loss, {
    cause: `The device waits while the host is busy ${where}.`,
    message: `The device waited for ${late} while the host was busy ${where}${before}; that happened ${howOften(loss)}.`,
    fix:
      `Enqueue and flush the next commands first, and do the host's work${before} while they run, or on another ` +
      'thread. If that work takes longer than the device does, only making it faster will help.',
  })
}

function slowEnqueues({ sharesCoresWithHost, calibration }: DeviceModel, loss: HostLoss): RuleFinding {
  const times = calibration ? calibration.commandNs.profiled / calibration.commandNs.unprofiled : 0
  const profiling =
    times >= 1.2
      ? `On this device profiling makes each command ${times.toFixed(1)} times as costly to the host.`
      : "Profiling adds to each call's cost."
  // The device's workers may take the core from the enqueuing thread, which then only seems slow.
  return lossFinding(sharesCoresWithHost ? { ...loss, severity: 'note' } : loss, {
    cause: 'The device finishes commands faster than the host enqueues them.',
    message:
      'The device finished commands faster than the host could enqueue them, such as ' +
      `${loss.example.late}; it ran dry ${howOften(loss)}.`,
    fix:
      'Give each command more work: fuse kernels, widen their ranges, and set only the arguments that change. ' +
      `Create buffers once and keep them. ${profiling}`,
  })
}
