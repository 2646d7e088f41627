import { firstAbove } from '../../../core/columns/order.ts'
import { gone } from '../../../core/columns/window-table.ts'
import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { CommandFlag, Status, none, storedCode, type EventRef } from '../../../core/trace/model.ts'
import { Given } from '../../../core/trace/stamps.ts'
import type { RecordCursor } from '../stream/record.ts'
import { HandleTable, Retains, unbound, type UnknownObjects } from './handles.ts'

const deviceStamps = 5

/** A record's word holds a signed 32-bit code. */
export const codeOf = (code: number): number => storedCode(code | 0)

/** A workload numbers its events 1, 2, 3 and may name any of them at any time. Each unbroken series takes one entry. */
class NumberedEvents {
  readonly #firstHandles: number[] = []
  readonly #series: { readonly firstCommand: number; count: number }[] = []
  #nextHandle = 1

  /** Says whether the handle was the next number. */
  add(handle: number, command: number): boolean {
    if (handle !== this.#nextHandle) return false
    this.#nextHandle++
    const newest = this.#series.at(-1)
    if (newest && newest.firstCommand + newest.count === command) newest.count++
    else {
      this.#firstHandles.push(handle)
      this.#series.push({ firstCommand: command, count: 1 })
    }
    return true
  }

  holds(handle: number): boolean {
    return handle < this.#nextHandle && handle > 0
  }

  commandOf(handle: number): number {
    const series = firstAbove(this.#firstHandles, handle) - 1
    return this.#series[series].firstCommand + handle - this.#firstHandles[series]
  }
}

/** Commands that the recorder does not watch and that have not been seen to end, ascending from `next`. */
interface Unwatched {
  readonly commands: number[]
  next: number
}

/**
 * One process's events: who they belong to, who holds them, and their timestamps. A command is pinned until it has
 * ended, and again while the program holds its event.
 */
export class Events {
  /** Rises whenever a command ends. */
  ended = 0
  /** An event that no recorded call made is then no sign that the recorder missed a call. */
  mayBeFromPause = false
  /** How many events the program has not released. */
  heldCount = 0
  /** By queue: a `clFinish` has waited for its commands before this one. */
  readonly finishedBefore: number[] = []
  readonly #builder: TraceBuilder
  readonly #unknown: UnknownObjects
  readonly #handles: HandleTable
  readonly #numbered = new NumberedEvents()
  readonly #retains = new Retains()
  /** By queue: those that have ended once a later command of the queue has, and those that only `clFinish` ends. */
  readonly #ordered = new Map<number, Unwatched>()
  readonly #unordered = new Map<number, Unwatched>()

  constructor(builder: TraceBuilder, unknown: UnknownObjects) {
    const { commands, userEvents } = builder.tables
    this.#builder = builder
    this.#unknown = unknown
    this.#handles = new HandleTable((event) => (event >= 0 ? commands.at(event) : userEvents.at(~event)) !== gone)
  }

  /** The handle is 0 for a command that has no event. No `times` record ends a command that is not watched. */
  bind(handle: number, command: number, isWatched: boolean): void {
    const { commands } = this.#builder.tables
    const at = commands.at(command)
    commands.pin(command)
    if (commands.columns.flags[at] & CommandFlag.eventHeld) {
      commands.pin(command)
      this.heldCount++
    }
    if (handle !== 0) {
      // Only a recorder that manages the events itself never uses a handle twice.
      if (this.#builder.has.eventLifetimes || !this.#numbered.add(handle, command)) this.#handles.set(handle, command)
      if (isWatched) return
    }
    const queue = commands.columns.queue[at]
    const ordered = !(commands.columns.flags[at] & CommandFlag.skipped) || this.isInOrder(queue)
    const lists = ordered ? this.#ordered : this.#unordered
    if (!lists.get(queue)?.commands.push(command)) lists.set(queue, { commands: [command], next: 0 })
  }

  isInOrder(queue: number): boolean {
    return this.#builder.queues[queue].order === 'in-order'
  }

  createUserEvent(handle: number, createdBy: number): EventRef {
    const { userEvents } = this.#builder.tables
    const index = userEvents.add()
    const { columns, last: at } = userEvents
    columns.createdBy[at] = createdBy
    columns.setBy[at] = none
    columns.status[at] = createdBy === none ? Status.unseen : Status.submitted
    columns.held[at] = Number(createdBy !== none)
    if (createdBy !== none) userEvents.pin(index)
    this.heldCount += columns.held[at]
    this.#handles.set(handle, ~index)
    return ~index
  }

  /** Says whether it took: a user event can be set only once. */
  setUserEvent(event: EventRef, call: number, status: number): boolean {
    const { userEvents } = this.#builder.tables
    const at = event < 0 ? userEvents.edit(~event) : gone
    if (at === gone || userEvents.columns.setBy[at] !== none) return false
    userEvents.columns.setBy[at] = call
    userEvents.columns.status[at] = status
    return true
  }

  named(handle: number): EventRef {
    const event = this.#known(handle)
    if (event !== unbound) return event
    if (!this.mayBeFromPause) this.#unknown.count++
    return this.createUserEvent(handle, none)
  }

  /** Whether the program had a reference to it, and has given up the last. */
  isReleased(event: EventRef): boolean {
    const { commands, userEvents } = this.#builder.tables
    const at = event >= 0 ? commands.at(event) : userEvents.at(~event)
    if (at === gone || this.mayBeFromPause) return false
    const released =
      event >= 0
        ? (commands.columns.flags[at] & (CommandFlag.eventTaken | CommandFlag.eventHeld)) === CommandFlag.eventTaken
        : userEvents.columns.createdBy[at] !== none && userEvents.columns.held[at] === 0
    return released && this.#builder.has.eventLifetimes && !this.#retains.has(event)
  }

  namesReleased(handle: number): boolean {
    const event = this.#known(handle)
    return event !== unbound && this.isReleased(event)
  }

  retain(handle: number): void {
    const event = this.#known(handle)
    if (event !== unbound) this.#retains.retain(event)
  }

  release(handle: number): void {
    const event = this.#known(handle)
    if (event === unbound || !this.#retains.release(event)) return
    const { commands, userEvents } = this.#builder.tables
    if (event >= 0) {
      const at = commands.edit(event)
      if (commands.columns.flags[at] & CommandFlag.eventHeld) {
        commands.unpin(event)
        this.heldCount--
      }
      commands.columns.flags[at] &= ~CommandFlag.eventHeld
    } else {
      const at = userEvents.edit(~event)
      if (userEvents.columns.held[at] === 1) this.heldCount--
      userEvents.columns.held[at] = 0
      userEvents.unpin(~event)
    }
  }

  /** From a `times` record. A command's first final record stands. */
  noteTimes(record: RecordCursor): void {
    record.require(2 + deviceStamps)
    const command = this.#known(record.next())
    const { commands } = this.#builder.tables
    const at = command < 0 ? gone : commands.edit(command)
    const { columns, halves } = commands
    if (at === gone || columns.surveyed[at]) return
    const reached = codeOf(record.half())
    const given = record.half() & ((1 << deviceStamps) - 1)
    if (reached > 0 && columns.status[at] <= 0) return
    columns.status[at] = reached
    columns.given[at] |= given
    if (given & Given.queued) copyStamp(record, record.at, halves.queued, at)
    if (given & Given.submit) copyStamp(record, record.at + 2, halves.submit, at)
    if (given & Given.start) copyStamp(record, record.at + 4, halves.start, at)
    if (given & Given.end) copyStamp(record, record.at + 6, halves.end, at)
    if (given & Given.complete) copyStamp(record, record.at + 8, halves.complete, at)
    const queue = columns.queue[at]
    if (reached <= 0) {
      this.ended++
      this.#builder.survey.addCommand(command)
      commands.unpin(command)
    }
    if (this.#ordered.size > 0 && reached <= Status.running) this.passed(queue, command)
  }

  /** The queue has started `command`, so it has run the unwatched commands that it orders before it. */
  passed(queue: number, command: number): void {
    this.#complete(this.#ordered, queue, command)
  }

  /** The program has seen this event complete. */
  seenComplete(event: EventRef): void {
    const { commands } = this.#builder.tables
    const at = event < 0 || this.#ordered.size === 0 ? gone : commands.at(event)
    if (at === gone || !(commands.columns.flags[at] & CommandFlag.skipped)) return
    if (this.isInOrder(commands.columns.queue[at])) this.passed(commands.columns.queue[at], event + 1)
  }

  /** The queue has finished all its commands before `command`. */
  finished(queue: number, command: number): void {
    this.finishedBefore[queue] = command
    this.#complete(this.#ordered, queue, command)
    this.#complete(this.#unordered, queue, command)
  }

  #known(handle: number): EventRef {
    return this.#numbered.holds(handle) ? this.#numbered.commandOf(handle) : this.#handles.get(handle)
  }

  #complete(lists: Map<number, Unwatched>, queue: number, before: number): void {
    const list = lists.get(queue)
    if (!list) return
    const { commands } = this.#builder.tables
    for (; list.next < list.commands.length && list.commands[list.next] < before; list.next++) {
      const command = list.commands[list.next]
      commands.columns.status[commands.edit(command)] = Status.complete
      commands.unpin(command)
      this.ended++
    }
    if (list.next === list.commands.length) lists.delete(queue)
    else if (list.next * 2 > list.commands.length)
      lists.set(queue, { commands: list.commands.slice(list.next), next: 0 })
  }
}

/** Copies the 64-bit value at `from` in the record, digit for digit. */
export function copyStamp({ halves }: RecordCursor, from: number, column: Uint32Array, at: number): void {
  column[at * 2] = halves[from]
  column[at * 2 + 1] = halves[from + 1]
}
