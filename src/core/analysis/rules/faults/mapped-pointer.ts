import { firstOf } from '../../../columns/table.ts'
import { firstObserved } from '../../graph/observed.ts'
import { isFineGrained } from '../../races/race-judge.ts'
import { Order, orderOfPairs } from '../../graph/reach.ts'
import { Access, CommandFlag, Kind, MemoryType, movesBytes, none, type Trace } from '../../../trace/model.ts'
import { describeCommand, nameCommand, sentence } from '../../../trace/describe.ts'
import { canFindRaces } from '../../races/races.ts'
import { ownsCommand, type Segment } from '../../segments/model.ts'
import type { Rule } from './rule.ts'
import { Tally, type Words } from './tally.ts'

/** The program's own memory stays readable whether or not it is mapped for reading, and fine-grained SVM needs no map. */
function needsMapping(trace: Trace, map: number, transfer: number): boolean {
  const { accesses, commands, memories } = trace
  const access = firstOf(commands.accessesEnd, map)
  // A map that the segment only names comes without its access.
  if (access === commands.accessesEnd[map]) return false
  const owner = memories.root[accesses.memory[access]]
  if (isFineGrained(trace, owner)) return false
  const driverOwns = memories.type[owner] !== MemoryType.svm && memories.hostAddress[owner] === 0
  return driverOwns || (accesses.mode[access] & Access.write) !== 0 || commands.kind[transfer] === Kind.read
}

/** Each pair of commands of which the first must end before the second starts. */
function neededOrders(segment: Segment): { before: number[]; after: number[] } {
  const { trace, graph } = segment
  const { kind, detail, queue, flags, status, length } = trace.commands
  const before: number[] = []
  const after: number[] = []
  const need = (first: number, second: number) => {
    if (flags[first] & CommandFlag.blocking || (queue[first] === queue[second] && graph.inOrder[queue[first]])) return
    if (!ownsCommand(segment, second)) return
    before.push(first)
    after.push(second)
  }
  /** By map: the transfers through its pointer. In an in-order queue the latest stands for all. */
  const users = new Map<number, Map<number, number>>()
  for (let command = 0; command < length; command++) {
    const map = detail[command]
    if (map === none || status[command] < 0) continue
    if (kind[command] === Kind.unmap) {
      for (const transfer of users.get(map)?.values() ?? []) need(transfer, command)
      users.delete(map)
    } else if (movesBytes(kind[command]) && needsMapping(trace, map, command)) {
      need(map, command)
      if (!users.has(map)) users.set(map, new Map())
      users.get(map)!.set(graph.inOrder[queue[command]] ? ~queue[command] : command, command)
    }
  }
  return { before, after }
}

/** A mapped pointer may be the host side of a transfer, but only after the map has ended and before the unmap starts. */
export const mappedPointerUse: Rule = ({ header }) => {
  if (!canFindRaces(header) || !header.has.everyCall) return null
  const tally = new Tally()
  return { add: (segment) => tallyUses(tally, segment), result: () => tally.findings() }
}

function tallyUses(tally: Tally, segment: Segment): void {
  const { trace, graph } = segment
  const { kind, call, name } = trace.commands
  if (!kind.includes(Kind.map)) return
  const { before, after } = neededOrders(segment)
  const orders = orderOfPairs(graph, Uint32Array.from(before), Uint32Array.from(after))
  if (!orders.includes(Order.unordered)) return
  const observedNs = firstObserved(trace, graph)
  orders.forEach((order, pair) => {
    // Once any thread has seen the first end, a lock or a poll may be the order.
    if (order !== Order.unordered || observedNs[before[pair]] <= trace.calls.enterNs[call[after[pair]]]) return
    tally
      .problem(0, name[before[pair]], () => words(trace, before[pair], after[pair]))
      .add(trace, before[pair], after[pair])
  })
}

function words(trace: Trace, first: number, second: number): Words {
  const [earlier, later] = [first, second].map((command) => describeCommand(trace, command, { queue: true }))
  const fault =
    trace.commands.kind[first] === Kind.map
      ? `${later} uses the pointer of ${earlier} as its host memory, and nothing makes it wait for that map`
      : `${later} ends the mapping whose pointer ${earlier} uses as its host memory, and nothing makes it wait for that transfer`
  return {
    rule: 'mapped-buffer-use',
    severity: 'error',
    message: sentence(`${fault}.`),
    fix: `Put the event of ${nameCommand(trace, first)} in the wait list of ${nameCommand(trace, second)} and flush its queue, or wait for it on the host first.`,
  }
}
