import { halvesOf } from '../../../core/columns/table.ts'
import { Given, type TraceBuilder } from '../../../core/trace/builder.ts'
import { CommandFlag, Status, none, stampNames, storedCode, type EventRef } from '../../../core/trace/model.ts'
import type { RecordCursor } from '../stream/record.ts'
import { HandleTable, Retains, unbound, type Strangers } from './handles.ts'

const deviceStamps = 5

/** A record's word holds a signed 32-bit code. */
export const codeOf = (code: number): number => storedCode(code | 0)

/** One process's events: who they belong to, who holds them, and their timestamps. */
export class Events {
  /** Rises whenever a command ends. */
  ended = 0
  readonly #builder: TraceBuilder
  readonly #strangers: Strangers
  readonly #handles = new HandleTable()
  readonly #retains = new Retains()
  /** By queue: commands that have no event, such as `clEnqueueBarrier`, and have not been seen to end. */
  readonly #eventless = new Map<number, number[]>()
  #rawColumns: unknown
  #stamps: Uint32Array[] = []

  constructor(builder: TraceBuilder, strangers: Strangers) {
    this.#builder = builder
    this.#strangers = strangers
  }

  bind(handle: number, command: number): void {
    if (handle !== 0) return this.#handles.set(handle, command)
    const queue = this.#builder.tables.commands.columns.queue[command]
    if (!this.#eventless.get(queue)?.push(command)) this.#eventless.set(queue, [command])
  }

  createUserEvent(handle: number, createdBy: number): EventRef {
    const { userEvents } = this.#builder.tables
    const index = userEvents.add()
    userEvents.columns.createdBy[index] = createdBy
    userEvents.columns.setBy[index] = none
    userEvents.columns.status[index] = createdBy === none ? Status.unseen : Status.submitted
    userEvents.columns.held[index] = Number(createdBy !== none)
    this.#handles.set(handle, ~index)
    return ~index
  }

  named(handle: number): EventRef {
    const event = this.#handles.get(handle)
    if (event !== unbound) return event
    this.#strangers.count++
    return this.createUserEvent(handle, none)
  }

  retain(handle: number): void {
    this.#retains.retain(this.#handles.get(handle))
  }

  release(handle: number): void {
    const event = this.#handles.get(handle)
    if (!this.#retains.release(event) || event === unbound) return
    const { commands, userEvents } = this.#builder.tables
    if (event >= 0) commands.columns.flags[event] &= ~CommandFlag.eventHeld
    else userEvents.columns.held[~event] = 0
  }

  /** From a `times` record. */
  noteTimes(record: RecordCursor): void {
    record.require(2 + deviceStamps)
    const command = this.#handles.get(record.next())
    if (command < 0) return
    const { status, queue } = this.#builder.tables.commands.columns
    const reached = codeOf(record.half())
    const given = record.half() & (2 ** deviceStamps - 1)
    if (reached > 0 && status[command] <= 0) return
    status[command] = reached
    for (let stamp = 0; stamp < deviceStamps; stamp++) {
      if (given & (1 << stamp)) this.#copyStamp(command, stamp, record.halves, record.at + stamp * 2)
    }
    if (reached > 0) return
    this.ended++
    if (this.#eventless.size > 0) this.passed(queue[command], command)
  }

  /** Keeps the host clock's own value, which lies at `at` in the record. */
  noteHostTime(command: number, stamp: 'hostEnter' | 'hostExit', record: RecordCursor, at: number): void {
    this.#copyStamp(command, 31 - Math.clz32(Given[stamp]), record.halves, at)
  }

  /** The queue has run its barriers before `command`. */
  passed(queue: number, command: number): void {
    const waiting = this.#eventless.get(queue) ?? []
    const { status } = this.#builder.tables.commands.columns
    let count = 0
    for (; waiting[count] < command; count++) status[waiting[count]] = Status.complete
    waiting.splice(0, count)
  }

  #copyStamp(command: number, stamp: number, from: Uint32Array, at: number): void {
    const { columns } = this.#builder.tables.raw
    if (columns !== this.#rawColumns) {
      this.#rawColumns = columns
      this.#stamps = stampNames.map((name) => halvesOf(columns[name]))
    }
    this.#stamps[stamp][command * 2] = from[at]
    this.#stamps[stamp][command * 2 + 1] = from[at + 1]
    columns.given[command] |= 1 << stamp
  }
}
