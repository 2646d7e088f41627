import { firstAbove } from '../../columns/order.ts'
import { firstOf } from '../../columns/table.ts'
import { none } from '../../trace/model.ts'
import { engineOf } from '../device/device-model.ts'
import { BusyTime } from './busy-time.ts'
import { criticalPath } from './critical-path.ts'
import { cannotMove, isOwn, lastToEnd, type DeviceWork } from './device-work.ts'
import { hostTimeBefore } from './host-time.ts'
import { Inputs } from './inputs.ts'
import { mayConflict, mayPrecede } from './ordering.ts'

/** Why a command stood back while the device did other work, and what `other` and `call` then are. */
export type TurnReason =
  /** The thread was in its own code, before `call`. */
  | 'own-code'
  /** The thread waited for `other` in `call`. */
  | 'blocked'
  /** The same, while the driver copied pageable memory. */
  | 'staging'
  /** It overwrites memory that `other` used. */
  | 'reuse'
  /** It followed `other` in an in-order queue. */
  | 'queue-order'
  /** It waited for the event of `other`, with which it shares no memory. */
  | 'unrelated-event'
  /** It sat in its queue until `call` flushed it. */
  | 'unsubmitted'
  /** It was ready, and the driver started it only after `other`, which ran on another engine. */
  | 'not-started'

/** Commands and calls are rows of the segment, or `none`. */
export type TurnObserver = (reason: TurnReason, ns: number, command: number, other: number, call: number) => void

/**
 * Finds why work took turns. A command on the critical path could have started once its inputs were there and its
 * engine was free. Whatever held it beyond that, while the device did other work, is a reason. Several may each have
 * done so: an in-order queue and a blocking call are both reported in full, since fixing one alone gains nothing.
 * Returns all the time for which the segment's own commands stood back. A delay of `compilationNs` or more has a
 * compilation in it, and is left out.
 */
export function findTurns(work: DeviceWork, compilationNs: number, observe: TurnObserver): number {
  const { trace, readiness, inScope, firstOwn, endOwn } = work
  const { startNs, endNs } = trace.commands
  const turns = new TurnFinder(work, compilationNs, observe)
  // The path from the end of the look-ahead has joined the whole run's by the time that it reaches the own commands.
  const path = criticalPath(readiness, inScope, lastToEnd(trace, work.byStart))
  // Where the path runs through the host, the commands that it issued on the way came late for the same reason.
  const ofDevice = readiness.occupancy.byId[work.device]
  for (let i = 0, at = firstAbove(ofDevice, firstOwn - 1); i < path.length; i++) {
    if (ofDevice[at] < path[i] && readiness.of(path[i]).last === 'not-enqueued') {
      const resumedNs = i === 0 ? 0 : endNs[path[i - 1]]
      for (; ofDevice[at] < Math.min(path[i], endOwn); at++) {
        const command = ofDevice[at]
        if (!inScope[command] || startNs[command] < resumedNs) continue
        const { last, enqueuedNs } = readiness.of(command)
        if (last === 'not-enqueued' && enqueuedNs >= resumedNs) turns.explain(command)
      }
    }
    if (isOwn(work, path[i])) turns.explain(path[i])
    while (ofDevice[at] <= path[i]) at++
  }
  return turns.delayNs
}

class TurnFinder {
  delayNs = 0
  readonly #work: DeviceWork
  readonly #compilationNs: number
  readonly #observe: TurnObserver
  readonly #busy: BusyTime
  readonly #inputs: Inputs

  constructor(work: DeviceWork, compilationNs: number, observe: TurnObserver) {
    this.#work = work
    this.#compilationNs = compilationNs
    this.#observe = observe
    this.#busy = new BusyTime(work)
    this.#inputs = new Inputs(work.readiness, work.flow)
  }

  explain(command: number): void {
    const work = this.#work
    const busy = this.#busy
    const { trace, readiness } = work
    const { predecessors } = readiness
    const { kind, queue, startNs, endNs } = trace.commands
    const start = startNs[command]
    if (trace.queues[queue[command]].device !== work.device || cannotMove(work, kind[command], start, endNs[command]))
      return
    const { resultNs, reuseNs, reuse, sharedNs } = this.#inputs.read(command)
    const earliestNs = Math.max(work.startNs, this.#engineFreeNs(command), resultNs)
    if (earliestNs >= start) return
    // Starting earlier can hide no more than the work that is left.
    const couldNs = Math.max(earliestNs, start - busy.after(start))
    const delayNs = busy.between(couldNs, start)
    if (delayNs === 0 || delayNs >= this.#compilationNs) return
    this.delayNs += delayNs
    const held = readiness.of(command)
    const { queueNs, waitNs, submittableNs, submittedNs, readyNs, blind } = held
    const hostNs = Math.max(held.enqueuedNs, held.userEventNs)

    // `freeNs` is when it could have started had nothing been wrong: the thread needs its own time in any case.
    let freeNs = couldNs
    let waitedNs = 0
    let staged = false
    let blocker = none
    if (hostNs > couldNs) {
      const host = hostTimeBefore(readiness, command, held, couldNs, Math.max(busy.lastBusyNs(hostNs), couldNs))
      if (host.built) return
      const ownNs = Math.min(host.ownNs + host.callingNs, delayNs)
      // Where waits are not on record, what looks like the program's own time may be one.
      if (trace.has.synchronization && host.ownNs > host.callingNs)
        this.#report('own-code', ownNs, command, none, host.resumed)
      freeNs += ownNs
      waitedNs = host.blockedNs + host.stagingNs
      staged = host.stagingNs > host.blockedNs
      blocker = host.blocker
    }
    if (
      reuseNs > freeNs &&
      submittableNs >= reuseNs &&
      mayPrecede(readiness.graph, work.flow.dependencies!.on[reuse], command)
    ) {
      this.#explainReuse(command, freeNs, reuseNs, reuse)
      freeNs = reuseNs
    }

    if (trace.queues[queue[command]].order === 'in-order') {
      this.#report('queue-order', busy.between(freeNs, queueNs), command, predecessors.inQueue[command])
    }
    if (!work.flow.fromWaitLists) {
      const ns = busy.between(Math.max(freeNs, sharedNs), waitNs)
      const awaited = predecessors.waitedFor[command]
      if (ns > 0 && !mayConflict(trace, readiness.graph, awaited, command))
        this.#report('unrelated-event', ns, command, awaited)
    }
    if (waitedNs > 0) {
      const awaited = blocker === none ? readiness.blockingBefore(command) : readiness.host.awaited(blocker)
      const ns = Math.min(busy.between(freeNs, hostNs), waitedNs)
      this.#report(staged ? 'staging' : 'blocked', ns, command, awaited, blocker)
    }
    if (trace.has.synchronization && submittedNs > submittableNs) {
      const ns = busy.between(Math.max(freeNs, submittableNs), submittedNs)
      this.#report('unsubmitted', ns, command, none, readiness.flushBy(command, submittedNs))
    }
    const unhinderedNs = Math.max(freeNs, readyNs)
    if (!blind && readiness.occupiedBy(command, unhinderedNs) !== none) {
      this.#explainNotStarted(command, busy.between(unhinderedNs, start))
    }
  }

  #report(reason: TurnReason, ns: number, command: number, other: number, call = none): void {
    if (ns > 0) this.#observe(reason, ns, command, other, call)
  }

  #engineFreeNs(command: number): number {
    const previous = this.#work.readiness.occupancy.onEngine[command]
    return previous === none ? 0 : this.#work.trace.commands.endNs[previous]
  }

  #explainReuse(command: number, fromNs: number, toNs: number, dependency: number): void {
    const { trace, readiness, flow, model } = this.#work
    const user = flow.dependencies!.on[dependency]
    if (this.#isOnlyBuffer(command, dependency))
      return this.#report('reuse', this.#busy.between(fromNs, toNs), command, user)
    // With two buffers taking turns, the user was probably late itself. On shared cores that is all there is to it.
    const userStartNs = trace.commands.startNs[user]
    if (model.sharesCoresWithHost || Number.isNaN(userStartNs)) return
    const lateNs = Math.max(userStartNs - Math.max(readiness.of(user).readyNs, this.#engineFreeNs(user)), 0)
    const onTimeNs = Math.max(toNs - lateNs, fromNs)
    this.#report('reuse', this.#busy.between(fromNs, onTimeNs), command, user)
    this.#explainNotStarted(user, this.#busy.between(onTimeNs, toNs))
  }

  /** Whether the command before it on its engine used the memory of this dependency too: there is no second buffer. */
  #isOnlyBuffer(command: number, dependency: number): boolean {
    const { trace, readiness, flow } = this.#work
    const { accessesEnd } = trace.commands
    const { firstCell, endCell } = readiness.graph.footprints
    const overwritten = flow.dependencies!.laterAccess[dependency]
    const previous = readiness.occupancy.onEngine[command]
    if (previous === none) return true
    for (let access = firstOf(accessesEnd, previous); access < accessesEnd[previous]; access++) {
      if (firstCell[access] < endCell[overwritten] && firstCell[overwritten] < endCell[access]) return true
    }
    return false
  }

  /** On shared cores a ready command has to wait for a core, which is nobody's fault. */
  #explainNotStarted(command: number, ns: number): void {
    const { trace, readiness, model } = this.#work
    const { kind, direction } = trace.commands
    const other = readiness.occupancy.behind[command]
    if (model.sharesCoresWithHost || other === none) return
    if (engineOf(kind[other], direction[other]) === engineOf(kind[command], direction[command])) return
    this.#report('not-started', ns, command, other)
  }
}
