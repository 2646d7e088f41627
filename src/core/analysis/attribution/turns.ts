import { firstOf } from '../../columns/table.ts'
import { CommandFlag, isWork, none } from '../../trace/model.ts'
import { BusyTime } from './busy-time.ts'
import type { DataFlow } from './data-flow.ts'
import { engineOf } from './engines.ts'
import type { Holds } from './holds.ts'
import { hostTimeBefore } from './idle.ts'
import { Inputs } from './inputs.ts'
import { cannotMove, type Stage } from './stage.ts'
import { newTallies, type Tallies } from './cost-tally.ts'

/** Why work took turns. */
export interface Turns {
  readonly tallies: Tallies
  /** All the time for which commands of the path stood back while other engines worked. */
  readonly delayNs: number
}

/**
 * A command on the critical path could have started once its inputs were there and its engine was free. Whatever held
 * it beyond that, while the device did other work, made the two take turns. Several things may each have done so: an
 * in-order queue and a blocking call are both charged in full, since fixing one alone gains nothing.
 */
export function explainTurns(holds: Holds, flow: DataFlow, stage: Stage, path: Uint32Array): Turns {
  const { trace, gates, occupancy, graph } = holds
  const { kind, direction, flags, queue, submitNs, startNs, endNs } = trace.commands
  const { inScope } = stage
  const { device } = stage.figures
  const isCpu = trace.devices[device].type === 'cpu'
  const busy = new BusyTime(holds, stage)
  const inputs = new Inputs(holds, flow)
  const tallies = newTallies()
  const engineFreeNs = (command: number) =>
    occupancy.onEngine[command] === none ? 0 : endNs[occupancy.onEngine[command]]
  // A delay this long has a compilation in it, and would outweigh all the others.
  const compilationNs = [...stage.compiling.values()].reduce((least, ns) => Math.min(least, ns), Infinity)
  let delayNs = 0

  /** Whether the command before it on its engine used the memory of this dependency too: there is no second buffer. */
  function isOnlyBuffer(command: number, dependency: number): boolean {
    const { accessesEnd } = trace.commands
    const { firstCell, endCell } = graph.footprints
    const overwritten = flow.dependencies!.laterAccess[dependency]
    const previous = occupancy.onEngine[command]
    if (previous === none) return true
    for (let access = firstOf(accessesEnd, previous); access < accessesEnd[previous]; access++) {
      if (firstCell[access] < endCell[overwritten] && firstCell[overwritten] < endCell[access]) return true
    }
    return false
  }

  function blameReuse(command: number, fromNs: number, toNs: number, dependency: number): void {
    const user = flow.dependencies!.on[dependency]
    if (isOnlyBuffer(command, dependency)) return tallies.reuse.add(busy.between(fromNs, toNs), command, user)
    // With two buffers taking turns, the user was probably late itself. On shared cores that is all there is to it.
    if (isCpu || Number.isNaN(startNs[user])) return
    const lateNs = Math.max(startNs[user] - Math.max(holds.of(user).readyNs, engineFreeNs(user)), 0)
    const onTimeNs = Math.max(toNs - lateNs, fromNs)
    tallies.reuse.add(busy.between(fromNs, onTimeNs), command, user)
    blameDriver(user, busy.between(onTimeNs, toNs))
  }

  function blameDriver(command: number, ns: number): void {
    const other = occupancy.behind[command]
    if (isCpu || other === none) return
    if (engineOf(kind[other], direction[other]) === engineOf(kind[command], direction[command])) return
    // Drivers that overlap pinned transfers often will not overlap pageable ones.
    if (flags[command] & CommandFlag.pageable) tallies.staging.add(ns, other, command)
    else if (flags[other] & CommandFlag.pageable) tallies.staging.add(ns, command, other)
    else if (trace.has.synchronization || submitNs[command] >= 0) tallies.driver.add(ns, command, other)
  }

  function explain(command: number): void {
    if (trace.queues[queue[command]].device !== device) return
    const start = startNs[command]
    if (cannotMove(stage, kind[command], start, endNs[command])) return
    const { resultNs, reuseNs, reuse, sharedNs } = inputs.read(command)
    // Starting earlier can hide no more than the work that is left.
    const couldNs = Math.max(stage.startNs, engineFreeNs(command), resultNs, start - busy.after(start))
    const delay = busy.between(couldNs, start)
    if (delay === 0 || delay >= compilationNs) return
    delayNs += delay
    const held = holds.of(command)
    const { queueNs, waitNs, submittableNs, submittedNs, readyNs, blind } = held
    const hostNs = Math.max(held.enqueuedNs, held.userEventNs)

    // Had the thread never been held, it would still have needed its own time.
    let freeNs = couldNs
    let heldNs = 0
    let blame = tallies.blocking
    let blocker = none
    if (hostNs > couldNs) {
      const host = hostTimeBefore(holds, command, held, couldNs, Math.max(busy.lastBusyNs(hostNs), couldNs))
      if (host.built) return
      const ownNs = Math.min(host.ownNs + host.callingNs, delay)
      // Where waits are not on record, what looks like the program's own time may be one.
      if (trace.has.synchronization && host.ownNs > host.callingNs)
        tallies.hostCode.add(ownNs, command, none, host.resumed)
      freeNs += ownNs
      heldNs = host.blockedNs + host.stagingNs
      blocker = host.blocker
      if (host.stagingNs > host.blockedNs) blame = tallies.staging
    }
    if (reuseNs > freeNs && submittableNs >= reuseNs) {
      blameReuse(command, freeNs, reuseNs, reuse)
      freeNs = reuseNs
    }

    if (trace.queues[queue[command]].order === 'in-order') {
      tallies.queueOrder.add(busy.between(freeNs, queueNs), command, gates.inQueue[command])
    }
    if (!flow.fromWaitLists) {
      tallies.needlessWait.add(busy.between(Math.max(freeNs, sharedNs), waitNs), command, gates.waitedFor[command])
    }
    if (heldNs > 0) {
      const awaited = blocker === none ? holds.blockingBefore(command) : holds.host.awaited(blocker)
      blame.add(Math.min(busy.between(freeNs, hostNs), heldNs), command, awaited, blocker)
    }
    if (trace.has.synchronization && submittedNs > submittableNs) {
      const ns = busy.between(Math.max(freeNs, submittableNs), submittedNs)
      tallies.lateFlush.add(ns, command, none, holds.flushBy(command, submittedNs))
    }
    if (!blind) {
      const fromNs = Math.max(freeNs, readyNs)
      if (holds.occupiedBy(command, fromNs) !== none) blameDriver(command, busy.between(fromNs, start))
    }
  }

  // Where the path runs through the host, the commands that it issued on the way came late for the same reason.
  for (let i = 0, next = 0; i < path.length; i++) {
    if (next < path[i] && holds.of(path[i]).last === 'not-enqueued') {
      const resumedNs = i === 0 ? 0 : endNs[path[i - 1]]
      for (; next < path[i]; next++) {
        if (!inScope[next] || !isWork(kind[next]) || !(startNs[next] >= resumedNs)) continue
        const { last, enqueuedNs } = holds.of(next)
        if (last === 'not-enqueued' && enqueuedNs >= resumedNs) explain(next)
      }
    }
    explain(path[i])
    next = Math.max(next, path[i] + 1)
  }
  return { tallies, delayNs }
}
