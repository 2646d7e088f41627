import { rowsWhere } from '../../../columns/order.ts'
import { alwaysPromisedEdges, Edge } from '../../graph/model.ts'
import { Order, orderOfPairs } from '../../graph/reach.ts'
import { Access, CommandFlag, Kind, type Trace } from '../../../trace/model.ts'
import { describeCommand, describeQueue, sentence } from '../../../trace/describe.ts'
import { canFindRaces } from '../../races/races.ts'
import { ownsCommand, type Segment } from '../../segments/model.ts'
import type { Rule } from './rule.ts'
import { Tally, type Words } from './tally.ts'

/** Until 2018 a blocking write promised only that the host pointer was free again, and drivers used that freedom. */
export const blockingWriteOnly: Rule = ({ header }) => {
  if (!canFindRaces(header) || header.queues.length < 2) return null
  const tally = new Tally()
  return { add: (segment) => tallyUses(tally, segment), result: () => tally.findings() }
}

function tallyUses(tally: Tally, segment: Segment): void {
  const { trace, graph } = segment
  const { kind, flags, queue } = trace.commands
  if (!graph.edgeType.includes(Edge.blockingWrite) && !graph.edgeType.includes(Edge.impliedByBlockingWrite)) return
  const { earlier, later, length } = graph.conflicts
  const { commandOf } = graph.footprints
  const { mode } = trace.accesses
  const uses = rowsWhere(length, (pair) => {
    const write = commandOf[earlier[pair]]
    if (!(flags[write] & CommandFlag.blocking) || kind[write] !== Kind.write) return false
    if (!ownsCommand(segment, commandOf[later[pair]])) return false
    return (mode[earlier[pair]] & Access.write) !== 0 && queue[write] !== queue[commandOf[later[pair]]]
  })
  const writes = uses.map((pair) => commandOf[earlier[pair]])
  const users = uses.map((pair) => commandOf[later[pair]])
  const without = orderOfPairs(graph, writes, users, alwaysPromisedEdges)
  if (!without.includes(Order.unordered)) return
  const today = orderOfPairs(graph, writes, users)
  for (let i = 0; i < uses.length; i++) {
    if (without[i] !== Order.unordered || today[i] !== Order.ordered) continue
    tally.problem(0, 0, () => words(trace, writes[i], users[i])).add(trace, writes[i], users[i])
  }
}

function words(trace: Trace, write: number, use: number): Words {
  const user = describeCommand(trace, use, { queue: true })
  return {
    rule: 'blocking-write-only',
    severity: 'note',
    message: sentence(
      `${user} follows ${describeCommand(trace, write, { queue: true })} only because that call was blocking, which is correct today, but drivers from before 2020 may return before the data has arrived.`,
    ),
    fix: `If the program must run on such drivers, put the write's event in the wait list, or call clFinish on ${describeQueue(trace, trace.commands.queue[write])}.`,
  }
}
