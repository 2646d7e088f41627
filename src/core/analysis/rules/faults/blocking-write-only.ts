import { rowsWhere } from '../../../columns/order.ts'
import { Edge, promisedEdges } from '../../graph/model.ts'
import { Order, orderOfPairs } from '../../graph/reach.ts'
import { Access, CommandFlag, Kind } from '../../../trace/model.ts'
import { describeCommand, describeQueue, sentence } from '../../../trace/describe.ts'
import { canFindRaces } from './race-findings.ts'
import type { Rule } from './rule.ts'
import { Problem } from './tally.ts'

/** Until 2018 a blocking write promised only that the host pointer was free again, and drivers used that freedom. */
export const blockingWriteOnly: Rule = ({ trace, graph }) => {
  if (!canFindRaces(trace) || trace.queues.length < 2) return []
  const { kind, flags, queue } = trace.commands
  if (!graph.edgeType.includes(Edge.blockingWrite)) return []
  const { earlier, later, length } = graph.conflicts
  const { commandOf } = graph.footprints
  const { mode } = trace.accesses
  const uses = rowsWhere(length, (pair) => {
    const write = commandOf[earlier[pair]]
    if (!(flags[write] & CommandFlag.blocking) || kind[write] !== Kind.write) return false
    return (mode[earlier[pair]] & Access.write) !== 0 && queue[write] !== queue[commandOf[later[pair]]]
  })
  const writes = uses.map((pair) => commandOf[earlier[pair]])
  const users = uses.map((pair) => commandOf[later[pair]])
  const without = orderOfPairs(graph, writes, users, promisedEdges & ~Edge.blockingWrite)
  if (!without.includes(Order.unordered)) return []
  const today = orderOfPairs(graph, writes, users)

  let problem: Problem<number> | undefined
  for (let i = 0; i < uses.length; i++) {
    if (without[i] !== Order.unordered || today[i] !== Order.ordered) continue
    problem ??= new Problem(i)
    problem.add(writes[i], users[i])
  }
  if (!problem) return []
  const write = writes[problem.example]
  const user = describeCommand(trace, users[problem.example], { queue: true })
  return [
    problem.finding({
      rule: 'blocking-write-only',
      severity: 'note',
      message: sentence(
        `${user} follows ${describeCommand(trace, write, { queue: true })} only because that call was blocking, which is correct today, but drivers from before 2020 may return before the data has arrived.`,
      ),
      fix: `If the program must run on such drivers, put the write's event in the wait list, or call clFinish on ${describeQueue(trace, queue[write])}.`,
    }),
  ]
}
