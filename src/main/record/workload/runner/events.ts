import { maxHeldCommands, tooMany } from '../../../../core/limits.ts'
import { Status } from '../../../../core/trace/model.ts'
import { addressOf, failure, type Handle } from '../../opencl/driver.ts'
import { Api } from '../../stream/format.ts'
import type * as api from '../api.ts'
import type { Session } from './session.ts'
import { locked, Slot } from './shared.ts'
import { failed, isOver, layOutTimes, settled, statusOf } from './times.ts'
import { shown } from './values.ts'

const maxWaits = 100_000
const statusNames = ['complete', 'running', 'submitted', 'queued'] as const

/** A queue's commands that the host has not waited for, oldest first from `head`. */
export interface Backlog {
  readonly inOrder: boolean
  readonly commands: number[]
  head: number
}

export class Event implements api.Event {
  readonly session: Session
  /** Its handle in the stream: the command's index plus one, or above `maxHeldCommands` for a user event. */
  readonly id: number
  readonly backlog: Backlog | null

  constructor(session: Session, id: number, backlog: Backlog | null) {
    this.session = session
    this.id = id
    this.backlog = backlog
  }

  /** The driver's; 0 once the host has waited for it and it is released. */
  get handle(): Handle {
    return this.session.shared.events[this.id - 1]
  }

  status(): ReturnType<api.Event['status']> {
    const { session, handle } = this
    session.call(Api.clGetEventInfo).word(this.id)
    session.notes.enter()
    const status = handle === 0 ? Status.complete : statusOf(session.driver, handle)
    session.notes.exit(0, status)
    return statusNames[status] ?? 'failed'
  }
}

export class UserEvent extends Event implements api.UserEvent {
  private readonly own: Handle

  constructor(session: Session) {
    const id = maxHeldCommands + ++session.userEventCount
    super(session, id, null)
    this.own = session.create(
      'clCreateUserEvent',
      [],
      (error) => session.driver.clCreateUserEvent(session.context, error),
      id,
    )
    session.atEnd(() => session.driver.clReleaseEvent(this.own))
  }

  override get handle(): Handle {
    return this.own
  }

  set(status = 0): void {
    if ((status | 0) !== status) throw new Error(`A user event is set to 0 or an error code, not ${shown(status)}.`)
    this.session.invoke('clSetUserEventStatus', [this.id, status], this.own, status)
  }
}

/** A wait list as the driver takes it, and the place for a new command's event. */
export class WaitList {
  count = 0
  /** Its address: 0 while it is empty, as OpenCL demands. */
  list = 0
  private readonly madeHalves = new Uint32Array(2)
  /** Where the driver puts the event. */
  readonly made = addressOf(this.madeHalves)
  /** The workload's own list, which the stream gets whole. */
  readonly ids: number[] = []
  private halves = new Uint32Array(32)
  private address = addressOf(this.halves)

  get event(): Handle {
    return this.madeHalves[0] + this.madeHalves[1] * 2 ** 32
  }

  /** The driver is not given the events that the host has already waited for: they order nothing more. */
  fill(session: Session, events: api.After['after']): void {
    this.count = 0
    this.list = 0
    if (this.ids.length > 0) this.ids.length = 0
    if (events === undefined) return
    if (!Array.isArray(events)) throw new Error(`"after" must be a list of events, not ${shown(events)}.`)
    if (events.length > maxWaits) throw new Error(`A wait list can hold at most ${maxWaits} events.`)
    if (events.length * 2 > this.halves.length) {
      this.halves = new Uint32Array(events.length * 4)
      this.address = addressOf(this.halves)
    }
    for (const event of events) {
      if (event === undefined || event === null) continue
      if (!(event instanceof Event)) throw new Error(`Only events can be waited for, not ${shown(event)}.`)
      session.requireOwn(event, 'event')
      this.ids.push(event.id)
      if (event.handle !== 0) this.add(event.handle)
    }
  }

  add(handle: Handle): void {
    this.halves[this.count * 2] = handle
    this.halves[this.count++ * 2 + 1] = handle / 2 ** 32
    this.list = this.address
  }
}

/** Holds each command's event until the host has waited for it, then takes its timestamps and releases it. */
export class Commands {
  count = 0
  /** Typed arrays that a transfer may still be using, by command. */
  readonly borrowed = new Map<number, unknown>()
  /** Collected events that a call on the pool may yet read from its wait list. */
  private readonly spent: Handle[] = []
  private doneEvent = 0
  private readonly session: Session

  constructor(session: Session) {
    this.session = session
  }

  /** The next command's id in the stream. Call `add` once its record is published. */
  get nextId(): number {
    return this.count + 1
  }

  add(handle: Handle, backlog: Backlog): Event {
    const { shared } = this.session
    if (this.count === maxHeldCommands) throw tooMany(maxHeldCommands, 'commands')
    shared.events[this.count] = handle
    backlog.commands.push(this.count)
    Atomics.store(shared.control, Slot.commandCount, ++this.count)
    return new Event(this.session, this.count, backlog)
  }

  /** For calls to which an empty list means something else than a list of finished events. */
  keepListed(waits: WaitList): void {
    if (waits.count === 0 && waits.ids.length > 0) this.addDoneEvent(waits)
  }

  /** Enqueues a marker that nothing waits for. Its END is the moment from which the next command could run. */
  markStart(queue: Handle, { inOrder }: Backlog, waits: WaitList): void {
    const { driver, shared } = this.session
    // With no wait list a marker would wait for all earlier commands, which the next one does not.
    if (waits.count === 0 && !inOrder) this.addDoneEvent(waits)
    const error = driver.clEnqueueMarkerWithWaitList(queue, waits.count, waits.list, waits.made)
    if (error === 0) shared.startMarkers[this.count] = waits.event
  }

  /** The host has waited for this queue's commands below `end`. */
  collectBelow(backlog: Backlog, end: number): void {
    const { commands } = backlog
    locked(this.session.shared, Slot.eventLock, () => {
      while (backlog.head < commands.length && commands[backlog.head] < end) this.collect(commands[backlog.head++])
    })
    if (backlog.head === commands.length) backlog.head = commands.length = 0
  }

  /**
   * The host has waited for an event, and so for what precedes it on an in-order queue. A blocking call gets its id on
   * return, after the commands that other threads enqueued behind it, so it gives the count at its entry as `earlier`.
   */
  collectThrough({ id, backlog }: Event, earlier = id): void {
    if (!backlog || this.session.shared.events[id - 1] === 0) return
    if (backlog.inOrder) this.collectBelow(backlog, earlier === id - 1 ? id : earlier)
    if (this.session.shared.events[id - 1] === 0) return
    locked(this.session.shared, Slot.eventLock, () => this.collect(id - 1))
  }

  releaseSpent(): void {
    for (const event of this.spent.splice(0)) this.session.driver.clReleaseEvent(event)
  }

  isFinished({ commands, head }: Backlog): boolean {
    const { driver, shared } = this.session
    const over = (event: Handle) => event === 0 || statusOf(driver, event) <= Status.complete
    return commands.findLastIndex((command, at) => at >= head && !over(shared.events[command])) < 0
  }

  private addDoneEvent(waits: WaitList): void {
    const { driver, context } = this.session
    if (this.doneEvent === 0) {
      const error = new Int32Array(1)
      this.doneEvent = driver.clCreateUserEvent(context, error)
      if (error[0] !== 0) throw failure('clCreateUserEvent', error[0])
      driver.clSetUserEventStatus(this.doneEvent, Status.complete)
      this.session.atEnd(() => driver.clReleaseEvent(this.doneEvent))
    }
    waits.add(this.doneEvent)
  }

  private collect(command: number): void {
    const { driver, shared, notes, profiled } = this.session
    const event = shared.events[command]
    if (event === 0) return
    if (!profiled) shared.noted[command] = settled
    if (!isOver(shared.noted[command])) {
      // The host has waited for it, so it is complete unless it has failed.
      layOutTimes(notes, driver, shared, command, Math.min(statusOf(driver, event), Status.complete))
      notes.publish()
    }
    if (this.borrowed.size > 0) this.borrowed.delete(command)
    // A failed command keeps its event, so that what waits for it fails too.
    if (shared.noted[command] === failed) this.session.failedCommand ??= { command, code: statusOf(driver, event) }
    if (shared.noted[command] !== settled) return
    if (this.session.pooledCalls === 0) driver.clReleaseEvent(event)
    else this.spent.push(event)
    shared.events[command] = 0
    if (shared.startMarkers[command] === 0) return
    driver.clReleaseEvent(shared.startMarkers[command])
    shared.startMarkers[command] = 0
  }
}
