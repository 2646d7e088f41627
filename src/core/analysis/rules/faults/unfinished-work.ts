import { rowsWhere } from '../../../columns/order.ts'
import { firstObserved } from '../../graph/observed.ts'
import { isWork, Kind, Status } from '../../../trace/model.ts'
import { formatCount, plural } from '../../../units.ts'
import { describeCommand, describeQueue } from '../../../trace/describe.ts'
import type { Rule } from './rule.ts'
import { Problem } from './tally.ts'

/** The program exited by itself while the device still had work. Where a run was cut short, that is no news. */
export const unfinishedWork: Rule = ({ trace, graph, circumstances }) => {
  const { kind, status, queue, length } = trace.commands
  // A damaged recording also counts as failed, and lacks the last events' fate.
  const exited = circumstances.status === 'complete' || (circumstances.status === 'failed' && trace.has.eventLifetimes)
  if (!exited || !trace.has.synchronization || trace.pauses?.some(({ resumed }) => !resumed)) return []
  const open = rowsWhere(length, (command) => status[command] > Status.complete && isWork(kind[command]))
  if (open.length === 0) return []
  const observedNs = firstObserved(trace, graph)
  const unfinished = open.filter((command) => observedNs[command] === Infinity)
  // Programs unmap on their way out, and lose nothing if that never runs.
  const first = unfinished.find((command) => kind[command] !== Kind.unmap)
  if (first === undefined) return []

  const problem = new Problem(first)
  for (const command of unfinished) problem.add(command)
  const queues = new Set(unfinished.map((command) => queue[command]))
  const share = `${formatCount(problem.count)} of its ${plural(length, 'command')}`
  const place =
    queues.size === 1 ? describeQueue(trace, queue[first]) : `each of the ${queues.size} queues that hold them`
  return [
    problem.finding(
      {
        rule: 'unfinished-work',
        severity: 'warning',
        message: `The program ended without waiting for ${share}, which ${problem.count === 1 ? 'was' : 'were'} never seen to finish, such as ${describeCommand(trace, first, { queue: true })}. The figures leave that work out, and so does any time that the program measured itself.`,
        fix: `Call clFinish on ${place} before the program stops its timer, frees host memory or exits. Releasing a queue only flushes it.`,
      },
      [first],
    ),
  ]
}
