import { rowOf } from '../../../trace/ids.ts'
import type { Finding, Severity } from '../../../run/summary.ts'
import type { TraceSource } from '../../../trace/source.ts'
import { excerptWith } from '../../segments/excerpt.ts'
import type { Segment } from '../../segments/model.ts'
import { kernelOfLaunch } from '../../../trace/launch.ts'
import { Kind, none, Role } from '../../../trace/model.ts'
import { describeCall, describeCommand, describeThread, sentence } from '../../../trace/describe.ts'
import type { Rule } from './rule.ts'
import { Tally, type Problem } from './tally.ts'

const Grade = { atOnce: 0, between: 1, inTurn: 2 } as const
const severities: readonly Severity[] = ['error', 'warning', 'note']

/** A call, which may lie in an earlier segment. */
interface Call {
  readonly id: number
  readonly thread: number
}

/** What the threads have done with one kernel object. */
interface Use {
  readonly kernel: number
  readonly signature: number
  lastSet: Call & { readonly enterNs: number; readonly exitNs: number }
  /** By thread: the id of its first clSetKernelArg since its last enqueue. */
  readonly preparing: Map<number, number>
  /** The last enqueue for which its thread had set arguments, and how often that thread has changed. */
  lastLaunch?: Call
  turns: number
  worstGrade: number
}

/** By the run's ids. */
interface Sharing {
  readonly use: Use
  readonly grade: number
  readonly call: number
  readonly other: number
  readonly command: number
}

/** A kernel object is forgotten once this many others have been used since. */
const mostKernels = 1 << 16

/** A clSetKernelArg of another thread's that falls inside this thread's preparation, from `since` on. */
function intruder({ lastSet, preparing }: Use, owner: number, since: number): number {
  if (lastSet.thread !== owner) return lastSet.id
  for (const [other, firstSet] of preparing) if (other !== owner && firstSet > since) return firstSet
  return none
}

/** A kernel object holds one set of arguments, so it is the one OpenCL object that threads cannot share. */
export const sharedKernel: Rule = ({ source, header }) => {
  if (header.threads.length < 2 || !header.has.buffers) return null
  let [uses, olderUses] = [new Map<number, Use>(), new Map<number, Use>()]
  const tally = new Tally<Sharing>()
  function report(use: Use, grade: number, call: number, other: number, command = none): void {
    use.worstGrade = Math.min(use.worstGrade, grade)
    tally.problem(grade, use.kernel, () => ({ use, grade, call, other, command })).add(null, command)
  }

  function set(kernel: number, signature: number, call: Use['lastSet']): void {
    let use = uses.get(kernel)
    if (!use) {
      use = olderUses.get(kernel) ?? {
        kernel,
        signature,
        lastSet: call,
        preparing: new Map(),
        turns: 0,
        worstGrade: Grade.inTurn,
      }
      if (uses.size === mostKernels) [uses, olderUses] = [new Map(), uses]
      uses.set(kernel, use)
    }
    const last = use.lastSet
    if (last.thread !== call.thread && call.enterNs < last.exitNs && last.enterNs < call.exitNs)
      report(use, Grade.atOnce, call.id, last.id)
    use.lastSet = call
    if (!use.preparing.has(call.thread)) use.preparing.set(call.thread, call.id)
  }

  function launch(kernel: number, call: Call, command: number): void {
    const use = uses.get(kernel) ?? olderUses.get(kernel)
    const since = use?.preparing.get(call.thread)
    if (!use || since === undefined) return
    const other = intruder(use, call.thread, since)
    if (other !== none) report(use, Grade.between, call.id, other, command)
    // One change of thread is a hand-over, not sharing.
    else if (use.lastLaunch && use.lastLaunch.thread !== call.thread && ++use.turns > 1) {
      report(use, Grade.inTurn, call.id, use.lastLaunch.id, command)
    }
    use.preparing.delete(call.thread)
    use.lastLaunch = call
  }

  function add({ trace, own }: Segment): void {
    const { role, thread, target, enterNs, exitNs } = trace.calls
    const { kind, detail } = trace.commands
    const { ids } = trace
    for (let call = own.firstCall; call < own.endCall; call++) {
      const [id, row] = [ids.calls[call], target[call]]
      if (row === none) continue
      if (role[call] === Role.setArgument) {
        set(ids.kernels[row], trace.kernels.signature[row], {
          id,
          thread: thread[call],
          enterNs: enterNs[call],
          exitNs: exitNs[call],
        })
      } else if (role[call] === Role.enqueue && kind[row] === Kind.kernel && detail[row] !== none) {
        launch(
          ids.kernels[kernelOfLaunch(trace.launches.word, detail[row])],
          { id, thread: thread[call] },
          ids.commands[row],
        )
      }
    }
  }

  const worthTelling = ({ example: { grade, use } }: Problem<Sharing>) =>
    grade !== Grade.inTurn || use.worstGrade === Grade.inTurn
  return {
    add,
    result: () =>
      tally
        .problems()
        .filter(worthTelling)
        .map((problem) => findingOf(source, problem)),
  }
}

function findingOf(source: TraceSource, problem: Problem<Sharing>): Finding {
  const { use, grade, command } = problem.example
  const calls = [problem.example.call, problem.example.other]
  const trace = excerptWith(source, { calls, commands: [command] })
  const [call, other] = calls.map((id) => rowOf(trace, 'calls', id))
  const [owner, second] = [call, other].map((row) => describeThread(trace, trace.calls.thread[row]))
  const object = `one object of kernel "${trace.signatures[use.signature].name}"`
  const messages = [
    () =>
      `${owner} and ${second} were in ${describeCall(trace, call)} at the same moment on ${object}, which is undefined.`,
    () =>
      `${second} called ${describeCall(trace, other)} after ${owner} had set that kernel object's arguments and before it enqueued ${describeCommand(trace, trace.calls.target[call])}, so the launch may have the wrong ones.`,
    () =>
      `${owner} and ${second} take turns to set and enqueue ${object}, which is safe only if one lock covers the setting and the enqueue.`,
  ]
  problem.occursIn(trace, ...[call, other].filter((row) => row !== none))
  return problem.finding({
    rule: 'shared-kernel',
    severity: severities[grade],
    message: sentence(messages[grade]()),
    fix: 'Give each thread its own kernel object, with clCreateKernel or clCloneKernel; or hold one lock from the first clSetKernelArg until the enqueue returns.',
  })
}
