import { describeCall, describeCommand, nameCommand } from '../../../trace/describe.ts'
import { Kind, none, Role } from '../../../trace/model.ts'
import { deviceLabel } from '../../../trace/names.ts'
import { plural } from '../../../units.ts'
import type { DeviceWork } from '../../attribution/device-work.ts'
import { CallState } from '../../attribution/host.ts'
import type { Incident } from './cost-tally.ts'
import { howOften, lossFinding, lossOf, type Loss } from './loss.ts'
import type { LossRule, RuleFinding } from './rule.ts'

type Example = ReturnType<typeof describe>

function describe({ trace, readiness }: DeviceWork, { command, other, call }: Incident) {
  const isSynchronous = call !== none && readiness.host.stateIn(call) === CallState.synchronous
  const awaited = call === none ? none : readiness.host.awaited(call)
  const [busy, idle] = [awaited < 0 ? command : awaited, command].map(
    (one) => trace.queues[trace.commands.queue[one]].device,
  )
  return {
    elsewhere:
      busy === idle ? '' : ` That wait was for ${deviceLabel(trace, busy)}, and left ${deviceLabel(trace, idle)} idle.`,
    late: describeCommand(trace, command),
    /** Null if the run has no host calls. */
    call: call === none ? null : describeCall(trace, call),
    role: call === none ? Role.enqueue : trace.calls.role[call],
    /** What an enqueue that was not asked to block waited for, or null. */
    outlasted: isSynchronous ? nameCommand(trace, other) : null,
    readsBack: other === none || trace.commands.kind[other] !== Kind.write,
  }
}

/** The host had fed another device while this one still ran `previous`. That one was slower, which no flush cures. */
function isOnlyQuicker({ trace: { commands, calls, queues } }: DeviceWork, previous: number, awaited: number): boolean {
  if (previous === none || awaited === none) return false
  if (queues[commands.queue[previous]].device === queues[commands.queue[awaited]].device) return false
  return calls.enterNs[commands.call[awaited]] < commands.endNs[previous]
}

export const blockingCall: LossRule = {
  name: 'blocking-call',
  watch({ model, tallies }) {
    const lost = tallies(describe)
    /** The waits that left the device idle, by site and function. */
    const places = new Map<number, string>()
    return {
      claimsRestart: ({ reason }) => reason === 'blocked',
      chargeRestart({ restartNs, command, awaited, previous, blocker }, work) {
        if (isOnlyQuicker(work, previous, awaited)) return
        lost.idle.add(restartNs, command, awaited === none ? previous : awaited, blocker)
        if (blocker === none) return
        const { calls, strings } = work.trace
        const key = calls.site[blocker] * strings.length + calls.name[blocker]
        if (!places.has(key)) places.set(key, describeCall(work.trace, blocker))
      },
      turns: {
        blocked(ns, command, other, call, { readiness, neededReads }) {
          if (!neededReads[call === none ? other : readiness.host.awaited(call)])
            lost.turns.add(ns, command, other, call)
        },
      },
      finding(totals) {
        const loss = lossOf(totals, lost)
        if (!loss) return null
        return loss.example.outlasted === null
          ? askedToBlock(loss, new Set(places.values()))
          : blockedUnasked(loss, model.sharesCoresWithHost)
      },
    }
  },
}

const effectOf = (loss: Loss<Example>): string =>
  `${loss.example.late} was enqueued late; ${loss.tookTurns ? 'work took turns' : 'the device ran dry'} like this ${howOften(loss)}`

/** On shared cores the driver's workers can take the thread's core at every enqueue, which looks the same. */
function blockedUnasked(loss: Loss<Example>, sharesCores: boolean): RuleFinding {
  const { call, outlasted } = loss.example
  const caveat = sharesCores ? " On a CPU device the kernels may only have taken the thread's core." : ''
  return lossFinding(sharesCores ? { ...loss, severity: 'note' } : loss, {
    cause: `${call} returns only when its command has ended.`,
    message: `${call} held the host until ${outlasted} had ended, so ${effectOf(loss)}.${caveat}`,
    fix:
      'The call was not asked to block: the driver, a layer or a debug setting makes it synchronous. Turn that off, ' +
      'or enqueue the independent work first or from a second thread.',
  })
}

/** Mending the one call that is named would not save the whole cost. */
function otherWaits({ example, tookTurns }: Loss<Example>, places: ReadonlySet<string>): string {
  const [first, ...more] = [...places].filter((place) => place !== example.call).sort()
  if (tookTurns || first === undefined) return ''
  return ` That includes the waits in ${first}${more.length > 0 ? ` and at ${plural(more.length, 'other place')}` : ''}.`
}

function askedToBlock(loss: Loss<Example>, places: ReadonlySet<string>): RuleFinding {
  const { call, role, readsBack, elsewhere } = loss.example
  const place = role === Role.enqueue ? `a blocking ${call ?? 'transfer'}` : call
  return lossFinding(loss, {
    cause: `The host waits in ${place} before it enqueues more.`,
    message:
      `The host sat in ${place}, so ${effectOf(loss)}.${elsewhere}${otherWaits(loss, places)}` +
      (readsBack ? ' This assumes that the host needs no result from the device to issue that command.' : ''),
    fix: fixFor(loss.example),
  })
}

function fixFor({ call, role }: Example): string {
  if (role === Role.enqueue) {
    return (
      `Pass CL_FALSE as the blocking flag of ${call ?? 'the transfer'}, take its event and call clFlush. ` +
      'Enqueue the next work first, and wait for that event only where the host uses the memory.'
    )
  }
  return role === Role.finish
    ? `Replace ${call} with clFlush, order the commands with events, and wait only where the host needs a result.`
    : `Enqueue and flush the next work before ${call}, so that the host always waits for an older command than its latest.`
}
