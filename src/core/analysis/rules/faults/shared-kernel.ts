import type { Severity } from '../../../run/summary.ts'
import { kernelOfLaunch } from '../../../trace/launch.ts'
import { Kind, none, Role } from '../../../trace/model.ts'
import { describeCall, describeCommand, describeThread, sentence } from '../../../trace/describe.ts'
import type { Rule } from './rule.ts'
import { Tally } from './tally.ts'

const Grade = { atOnce: 0, between: 1, inTurn: 2 } as const
const severities: readonly Severity[] = ['error', 'warning', 'note']

/** What the threads have done with one kernel object. */
interface Use {
  lastSet: number
  /** By thread: its first clSetKernelArg since its last enqueue. */
  readonly preparing: Map<number, number>
  /** The last enqueue for which its thread had set arguments, and how often that thread has changed. */
  lastLaunch: number
  turns: number
}

/** A kernel object holds one set of arguments, so it is the one OpenCL object that threads cannot share. */
export const sharedKernel: Rule = ({ trace }) => {
  if (trace.threads.length < 2 || !trace.has.buffers) return []
  const { role, thread, target, enterNs, exitNs, length } = trace.calls
  const { kind, detail } = trace.commands
  const words = trace.launches.word
  const uses: (Use | undefined)[] = Array.from({ length: trace.kernels.length })
  const gradeOfKernel = new Uint8Array(trace.kernels.length).fill(Grade.inTurn)
  const tally = new Tally<{ kernel: number; grade: number; call: number; other: number }>()
  const report = (grade: number, kernel: number, call: number, other: number, command = none) => {
    gradeOfKernel[kernel] = Math.min(gradeOfKernel[kernel], grade)
    tally.problem(grade, kernel, { kernel, grade, call, other }).add(command)
  }

  /** A clSetKernelArg of another thread's that falls inside this thread's preparation, from `since` on. */
  function intruder({ lastSet, preparing }: Use, owner: number, since: number): number {
    if (thread[lastSet] !== owner) return lastSet
    for (const [other, firstSet] of preparing) if (other !== owner && firstSet > since) return firstSet
    return none
  }

  for (let call = 0; call < length; call++) {
    if (target[call] === none) continue
    if (role[call] === Role.setArgument) {
      const use = (uses[target[call]] ??= { lastSet: call, preparing: new Map(), lastLaunch: none, turns: 0 })
      const last = use.lastSet
      if (thread[last] !== thread[call] && enterNs[call] < exitNs[last] && enterNs[last] < exitNs[call]) {
        report(Grade.atOnce, target[call], call, last)
      }
      use.lastSet = call
      if (!use.preparing.has(thread[call])) use.preparing.set(thread[call], call)
    } else if (role[call] === Role.enqueue && kind[target[call]] === Kind.kernel && detail[target[call]] !== none) {
      const kernel = kernelOfLaunch(words, detail[target[call]])
      const use = uses[kernel]
      const since = use?.preparing.get(thread[call])
      if (!use || since === undefined) continue
      const other = intruder(use, thread[call], since)
      if (other !== none) report(Grade.between, kernel, call, other, target[call])
      // One change of thread is a hand-over, not sharing.
      else if (use.lastLaunch !== none && thread[use.lastLaunch] !== thread[call] && ++use.turns > 1) {
        report(Grade.inTurn, kernel, call, use.lastLaunch, target[call])
      }
      use.preparing.delete(thread[call])
      use.lastLaunch = call
    }
  }

  const worthTelling = ({ grade, kernel }: { grade: number; kernel: number }) =>
    grade !== Grade.inTurn || gradeOfKernel[kernel] === Grade.inTurn
  return tally
    .problems()
    .filter(({ example }) => worthTelling(example))
    .map((problem) => {
      const { kernel, grade, call, other } = problem.example
      const [owner, second] = [call, other].map((c) => describeThread(trace, thread[c]))
      const object = `one object of kernel "${trace.signatures[trace.kernels.signature[kernel]].name}"`
      const messages = [
        () =>
          `${owner} and ${second} were in ${describeCall(trace, call)} at the same moment on ${object}, which is undefined.`,
        () =>
          `${second} called ${describeCall(trace, other)} after ${owner} had set that kernel object's arguments and before it enqueued ${describeCommand(trace, target[call])}, so the launch may have the wrong ones.`,
        () =>
          `${owner} and ${second} take turns to set and enqueue ${object}, which is safe only if one lock covers the setting and the enqueue.`,
      ]
      return problem.finding({
        rule: 'shared-kernel',
        severity: severities[grade],
        message: sentence(messages[grade]()),
        fix: 'Give each thread its own kernel object, with clCreateKernel or clCloneKernel; or hold one lock from the first clSetKernelArg until the enqueue returns.',
      })
    })
}
