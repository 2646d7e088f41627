import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { awaitedEventFailed } from '../../../core/trace/error-names.ts'
import { CommandFlag, Direction, Kind, Status, none } from '../../../core/trace/model.ts'
import { Given } from '../../../core/trace/stamps.ts'
import { EnqueueFlag } from '../stream/format.ts'
import type { RecordCursor } from '../stream/record.ts'
import type { Enqueue } from './enqueues.ts'
import { copyStamp } from './events.ts'
import type { ProcessObjects } from './objects.ts'
import type { Threads } from './threads.ts'

export const isRefusal = (error: number): boolean => error !== 0 && error !== awaitedEventFailed

/** Makes one process's commands from its enqueue calls: at their entry, and then at their return. */
export class Commands {
  readonly #builder: TraceBuilder
  readonly #objects: ProcessObjects
  readonly #threads: Threads
  /** The enqueue calls in progress whose event the program takes and the recorder does not watch. */
  readonly #unwatched = new Set<number>()

  constructor(objects: ProcessObjects, threads: Threads) {
    this.#builder = objects.builder
    this.#objects = objects
    this.#threads = threads
  }

  /** For the newest call, whose time of entry lies at `enterAt` in the record. */
  enqueue({ kind, describe }: Enqueue, record: RecordCursor, call: number, enterAt: number): number {
    const builder = this.#builder
    const objects = this.#objects
    const { calls, commands } = builder.tables
    const command = builder.addCommand(kind, objects.queueNamed(record.next()), calls.columns.name[calls.last])
    const { columns, last: at } = commands
    const flags = record.half()
    record.half()
    columns.call[at] = call
    columns.status[at] = Status.unseen
    columns.flags[at] =
      (flags & EnqueueFlag.blocking ? CommandFlag.blocking : 0) |
      (flags & EnqueueFlag.eventTaken ? CommandFlag.eventTaken : 0) |
      (flags & EnqueueFlag.skipped ? CommandFlag.skipped : 0)
    if (flags & EnqueueFlag.unwatched && flags & EnqueueFlag.eventTaken) this.#unwatched.add(call)
    columns.given[at] = Given.hostEnter
    copyStamp(record, enterAt, commands.halves.hostEnter, at)
    const waitCount = record.half()
    record.half()
    for (let wait = 0; wait < waitCount; wait++) {
      const event = objects.events.named(record.next())
      builder.addWait(event)
      if (objects.events.isReleased(event)) columns.flags[at] |= CommandFlag.waitsForReleased
    }
    describe?.(record, objects, command)
    return command
  }

  /** The rows that `settle` and `mapped` need of a command whose call is in progress. */
  pinRowsOf(command: number, change: 'pin' | 'unpin'): void {
    const { commands, accesses } = this.#builder.tables
    commands[change](command)
    if (command > 0) commands[change](command - 1)
    const end = this.#endOf('accessesEnd', command)
    for (let row = this.#endOf('accessesEnd', command - 1); row < end; row++) accesses[change](row)
  }

  /** A call in progress has returned this address. */
  mapped(command: number, address: number): void {
    const { commands } = this.#builder.tables
    if (commands.columns.kind[commands.at(command)] === Kind.map) this.#objects.transfers.mapped(command, address)
  }

  /** An enqueue has returned, with its exit time at `exitAt` in the record. */
  settle(call: number, event: number, record: RecordCursor, exitAt: number): void {
    const { calls, commands } = this.#builder.tables
    const command = calls.columns.target[calls.at(call)]
    const error = calls.columns.status[calls.at(call)]
    const isWatched = !(this.#unwatched.size > 0 && this.#unwatched.delete(call))
    if (command === none) return
    if (isRefusal(error)) return this.#withdraw(call, command, error)
    const { events } = this.#objects
    const { flags, status, given, queue } = commands.columns
    const at = commands.edit(command)
    given[at] |= Given.hostExit
    copyStamp(record, exitAt, commands.halves.hostExit, at)
    if (error === awaitedEventFailed) status[at] = awaitedEventFailed
    else if (flags[at] & CommandFlag.blocking) status[at] = Status.complete
    if (event !== 0 && flags[at] & CommandFlag.eventTaken) flags[at] |= CommandFlag.eventHeld
    if (event !== 0 || status[at] > 0) events.bind(event, command, isWatched)
    if (status[at] === Status.complete) events.passed(queue[at], isWatched ? command : command + 1)
    if (this.#objects.usmUsers.hasAllocations) this.#noteUsmUses(command, queue[at])
  }

  #noteUsmUses(command: number, queue: number): void {
    const { accesses } = this.#builder.tables
    const end = this.#endOf('accessesEnd', command)
    for (let row = this.#endOf('accessesEnd', command - 1); row < end; row++) {
      this.#objects.usmUsers.used(accesses.columns.memory[accesses.at(row)], queue, command)
    }
  }

  #endOf(column: 'waitsEnd' | 'accessesEnd', command: number): number {
    const { commands } = this.#builder.tables
    return command < 0 ? 0 : commands.columns[column][commands.at(command)]
  }

  /** The driver refused a command that was noted at the call's entry. */
  #withdraw(call: number, command: number, error: number): void {
    const { commands, waits, accesses, calls } = this.#builder.tables
    const firstWait = this.#endOf('waitsEnd', command - 1)
    const firstAccess = this.#endOf('accessesEnd', command - 1)
    const inWindow = command > commands.first || command === 0
    const isNewest = command === commands.length - 1 && this.#threads.regionEdge <= command
    if (isNewest && inWindow && firstWait >= waits.first && firstAccess >= accesses.first) {
      calls.columns.target[calls.edit(call)] = none
      waits.truncate(firstWait)
      accesses.truncate(firstAccess)
      commands.truncate(command)
      this.#objects.commandBuffers.withdraw(command)
      return
    }
    // Later commands have their ids already, so it stays, as a failed command that touched nothing.
    const end = this.#endOf('accessesEnd', command)
    for (let row = firstAccess; row < end; row++) accesses.columns.mode[accesses.edit(row)] = 0
    const { kind, direction, flags, status, bytes, detail } = commands.columns
    const at = commands.edit(command)
    kind[at] = Kind.other
    direction[at] = Direction.none
    flags[at] = 0
    bytes[at] = NaN
    detail[at] = none
    status[at] = error
  }
}
