import type { RecordableCall } from '../../opencl/command-buffers.ts'
import { QueueProperty } from '../../opencl/constants.ts'
import type { FoundDevice } from '../../opencl/devices.ts'
import { failure, sizeArray, type DriverArgument, type Handle } from '../../opencl/driver.ts'
import { Api, EnqueueFlag, RecordType, type ApiName } from '../../stream/format.ts'
import type * as api from '../api.ts'
import type { Backlog, Event, WaitList } from './events.ts'
import type { DriverCall, Session } from './session.ts'

export type MaybeBlocking = { readonly blocking?: boolean }

/** One or the other, by `blocking`; the API's overloads say which. */
export type Enqueued = Event & Promise<Event>

/** A list is passed as an array of `size_t`. */
export type Value = DriverArgument | number[]

export const asArgument = (value: Value): DriverArgument =>
  Array.isArray(value) ? sizeArray(value as number[]) : value

export const tail = (waits: WaitList): DriverArgument[] => [waits.count, waits.list, waits.made]

/** A command's options, whatever its target waits for. */
export type CommandOptions<Options> = Omit<Options, 'after'> & { readonly after?: unknown }

/** A queue or a command buffer. `Made` is what later commands wait for. */
export interface CommandTarget<Made> {
  readonly session: Session
  enqueue(
    name: RecordableCall,
    options: { readonly after?: unknown },
    words: readonly number[],
    values?: readonly Value[],
  ): Made
}

/** The driver's queue, and what all kinds of command share: the wait list, the record and the event. */
export class Enqueuer {
  readonly session: Session
  readonly name: string
  readonly device: api.Device
  readonly handle: Handle
  readonly backlog: Backlog
  protected readonly found: FoundDevice
  /** From 1, in order of creation. */
  private readonly number: number

  constructor(session: Session, number: number, name: string, device: FoundDevice, outOfOrder: boolean) {
    const { driver, context, profiled } = session
    if (outOfOrder && !device.listing.outOfOrderQueues)
      throw new Error(`${device.listing.name} has no out-of-order queues.`)
    const properties = (outOfOrder ? QueueProperty.outOfOrder : 0) | (profiled ? QueueProperty.profiling : 0)
    const make = (error: Int32Array) => driver.clCreateCommandQueue(context, device.handle, properties, error)
    this.handle = session.create('clCreateCommandQueue', [device.handle, properties], make)
    this.session = session
    this.number = number
    this.name = name
    this.device = device.listing
    this.found = device
    this.backlog = { inOrder: !outOfOrder, commands: [], head: 0 }
    session.notes.describe(RecordType.label, this.handle, ['name', name])
    session.atEnd(() => driver.clReleaseCommandQueue(this.handle))
  }

  flush(): void {
    const notes = this.session.call(Api.clFlush, this.number)
    notes.word(this.handle)
    notes.enter()
    const error = this.session.driver.clFlush(this.handle)
    notes.exit(error, 0)
    if (error !== 0) throw failure(`clFlush of "${this.name}"`, error)
  }

  finish(): Promise<void> {
    const { session } = this
    const { thread, commands } = session
    const enqueued = commands.count
    session.call(Api.clFinish, this.number).word(this.handle)
    return session.block('clFinish', [this.handle], (error) => {
      session.notes.returned(thread.id, error, 0)
      if (error !== 0) throw failure(`clFinish of "${this.name}"`, error)
      commands.collectBelow(this.backlog, enqueued)
    })
  }

  /** `words` go into the record. `values` are the driver's arguments between the queue and the wait list. */
  enqueue(name: DriverCall, { after }: api.After, words: readonly number[], values: readonly Value[] = words): Event {
    const { notes, driver, commands } = this.session
    const waits = this.begin(Api[name], after, false)
    for (const word of words) notes.word(word)
    if (words.length === 0) commands.keepListed(waits)
    notes.enter()
    return this.exit(name, driver[name](this.handle, ...values.map(asArgument), ...tail(waits)), waits)
  }

  /** The same for a command that may block, and that needs `host` to stay alive until it ends. */
  transferWith(
    host: unknown,
    name: DriverCall,
    options: api.After & MaybeBlocking,
    words: readonly number[],
    values: readonly Value[],
  ): Enqueued {
    const { commands, notes } = this.session
    if (!options.blocking) {
      commands.borrowed.set(commands.count, host)
      return this.enqueue(name, options, words, values) as Enqueued
    }
    const waits = this.begin(Api[name], options.after, true)
    for (const word of words) notes.word(word)
    return this.block(name, values.map(asArgument), waits, host) as Enqueued
  }

  protected block(name: DriverCall, values: DriverArgument[], waits: WaitList, host: unknown): Promise<Event> {
    const { session } = this
    const { thread, notes, commands } = session
    const earlier = commands.count
    return session.block(name, [this.handle, ...values, ...tail(waits)], (error) => {
      notes.returned(thread.id, error, error === 0 ? commands.nextId : 0)
      commands.borrowed.set(commands.count, host)
      const event = this.made(name, error, waits)
      commands.collectThrough(event, earlier)
      return event
    })
  }

  /** Checks the wait list, then begins the record with what every enqueue has. */
  protected begin(api: number, after: api.After['after'], blocking: boolean): WaitList {
    const { thread } = this.session
    const { waits } = thread
    waits.fill(this.session, after)
    const notes = this.session.call(api, this.number, thread)
    notes.word(this.handle)
    notes.pair(blocking ? EnqueueFlag.blocking : 0, 0)
    notes.pair(waits.ids.length, 0)
    for (const id of waits.ids) notes.pair(id, 0)
    return waits
  }

  protected exit(name: ApiName, error: number, waits: WaitList): Event {
    this.session.notes.exit(error, error === 0 ? this.session.commands.nextId : 0)
    return this.made(name, error, waits)
  }

  protected made(name: ApiName, error: number, waits: WaitList): Event {
    if (error !== 0) throw failure(`${name} on "${this.name}"`, error)
    return this.session.commands.add(waits.event, this.backlog)
  }
}
