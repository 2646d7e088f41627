import { Need } from '../attribution/data-flow.ts'
import type { SegmentFacts } from '../attribution/device-work.ts'
import { firstOf } from '../../columns/table.ts'
import { CommandFlag, Kind, MemoryType, Role, none } from '../../trace/model.ts'
import type { Machine } from './machine.ts'
import { Engine } from '../device/device-model.ts'

/** Where in the run each change would act. */
export interface Plan {
  readonly inScope: Uint8Array
  /** By queue: 1 if it holds the work of several engines. */
  readonly mixedQueues: Uint8Array
  /** By dependency: 1 if a second device buffer would free it. */
  readonly reuses: Uint8Array
  /** By call: 1 if it holds the host before later kernels are enqueued, and need not. */
  readonly blockers: Uint8Array
  /** By command: 1 for a transfer from or to pageable memory. */
  readonly pageable: Uint8Array
}

const waitingRoles: readonly number[] = [Role.finish, Role.wait, Role.poll, Role.pollFinished]

function findBlockers({ trace, readiness, roundTrips, neededReads, inScope }: SegmentFacts): Uint8Array {
  const { predecessors } = readiness
  const { kind, flags, call } = trace.commands
  const { role, target } = trace.calls
  const blockers = new Uint8Array(trace.calls.length)
  const first = inScope.indexOf(1)
  const lastKernel = inScope.findLastIndex((isIn, command) => isIn && kind[command] === Kind.kernel)
  if (lastKernel < 0 || call[first] === none) return blockers

  // The host itself needs a map's pointer, and the data of a read that it uses or sends back.
  const needed = neededReads.slice()
  for (const read of roundTrips) if (read !== none) needed[read] = 1
  for (let command = 0; command < needed.length; command++) if (kind[command] === Kind.map) needed[command] = 1
  const awaited = new Map(Array.from(predecessors.waitingCalls, (waiting, i) => [waiting, predecessors.awaited[i]]))

  for (let k = call[first], newest = first; k < call[lastKernel]; k++) {
    if (role[k] === Role.enqueue && target[k] !== none) {
      newest = target[k]
      blockers[k] = Number(inScope[newest] && flags[newest] & CommandFlag.blocking && !needed[newest])
    } else if (waitingRoles.includes(role[k])) blockers[k] = Number(inScope[newest] && !needed[awaited.get(k) ?? none])
  }
  return blockers
}

export function planOf(segment: SegmentFacts, { engine }: Machine): Plan {
  const { trace, flow, inScope } = segment
  const { queue, flags, length } = trace.commands
  const { dependencies, needs } = flow
  const enginesOfQueue = new Uint8Array(trace.queues.length)
  const reuses = new Uint8Array(needs.length)
  const pageable = new Uint8Array(length)
  const { memory } = trace.accesses
  const { type } = trace.memories
  for (let command = 0; command < length; command++) {
    if (!inScope[command] || engine[command] === none) continue
    enginesOfQueue[queue[command]] |= 1 << engine[command]
    pageable[command] = Number(flags[command] & CommandFlag.pageable && engine[command] !== Engine.compute)
    if (!dependencies) continue
    for (let d = firstOf(dependencies.end, command); d < dependencies.end[command]; d++) {
      const earlier = dependencies.on[d]
      if (needs[d] !== Need.reuse || !inScope[earlier] || engine[earlier] === engine[command]) continue
      reuses[d] = Number(type[memory[dependencies.laterAccess[d]]] !== MemoryType.host)
    }
  }
  return {
    inScope,
    mixedQueues: enginesOfQueue.map((engines) => Number((engines & (engines - 1)) !== 0)),
    reuses,
    blockers: findBlockers(segment),
    pageable,
  }
}
