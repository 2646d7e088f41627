import { describeCall } from '../../../trace/describe.ts'
import { none, Role, type Trace } from '../../../trace/model.ts'
import type { Segment } from '../../segments/model.ts'
import type { Rule } from './rule.ts'
import { Tally, type Words } from './tally.ts'

export const forkFix =
  'Fork before the first OpenCL call, or start workers as new programs (in Python, with the start method "spawn"), and let each make its own context.'

/** A forked child used a context or queue that it did not make. Releasing its copies on the way out is not counted. */
export const usedAfterFork: Rule = ({ header }) => {
  const { processes, pauses } = header
  if (processes.every(({ forkedFrom }) => forkedFrom === undefined)) return null
  const tally = new Tally()
  /** By process. One that was paused may have made its context then. */
  const hasContext = processes.map((_, process) => pauses?.some((pause) => pause.process === process) ?? false)

  function add({ trace, own }: Segment): void {
    const { calls, commands, threads, queues, strings } = trace
    for (let call = own.firstCall; call < own.endCall; call++) {
      const { process } = threads[calls.thread[call]]
      if (processes[process].forkedFrom === undefined) continue
      const role = calls.role[call]
      if (role === Role.create && strings[calls.name[call]].startsWith('clCreateContext')) hasContext[process] = true
      const command = role === Role.enqueue ? calls.target[call] : none
      const isOnUnknownQueue = command !== none && queues[commands.queue[command]].order === 'unknown'
      const needsContext = role === Role.create || role === Role.build || role === Role.enqueue
      if (hasContext[process] ? !isOnUnknownQueue : !needsContext) continue
      // With a context of its own, an unrecorded call may have made the queue.
      const isCertain = !hasContext[process]
      const problem = tally.problem(Number(!isCertain), 0, () => words(trace, call, isCertain))
      problem.add(trace, command)
      if (command === none) problem.occursIn(trace, call)
    }
  }
  return { add, result: () => tally.findings() }
}

function words(trace: Trace, call: number, isCertain: boolean): Words {
  const { pid, forkedFrom } = trace.processes[trace.threads[trace.calls.thread[call]].process]
  const objects = isCertain ? "with its parent's objects" : "on a queue that seems to be its parent's"
  return {
    rule: 'used-after-fork',
    severity: isCertain ? 'error' : 'warning',
    message: `Process ${pid} was forked from process ${forkedFrom}, and called ${describeCall(trace, call)} ${objects}. The driver's threads and its hold on the device do not survive a fork, so the child may hang or crash.`,
    fix: forkFix,
  }
}
