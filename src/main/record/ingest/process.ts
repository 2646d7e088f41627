import { firstOf } from '../../../core/columns/table.ts'
import { InputError } from '../../../core/errors.ts'
import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { awaitedEventFailed } from '../../../core/trace/error-names.ts'
import { CommandFlag, Direction, Kind, Role, Status, none } from '../../../core/trace/model.ts'
import { EnqueueFlag, Notice, RecordType, apiNames } from '../stream/format.ts'
import { fieldsOf } from '../stream/layout.ts'
import { DamagedRecord, RecordCursor } from '../stream/record.ts'
import { hostCalls, type HostCall } from './calls.ts'
import { enqueues, type Enqueue } from './enqueues.ts'
import { codeOf } from './events.ts'
import { HandleTable, unbound } from './handles.ts'
import type { HostClock } from './host-clock.ts'
import { ProcessObjects } from './objects.ts'
import { Threads, type OpenCall, type ThreadState } from './threads.ts'

const apiTable = apiNames.map((name) => ({
  name,
  words: fieldsOf(name).reduce((sum, field) => sum + field.words, 0),
  enqueue: (enqueues as Partial<Record<string, Enqueue>>)[name],
  call: (hostCalls as Partial<Record<string, HostCall>>)[name],
}))

const isRefusal = (error: number) => error !== 0 && error !== awaitedEventFailed

/** Reads one process's records into the trace. */
export class ProcessIngest {
  readonly objects: ProcessObjects
  readonly threads: Threads
  readonly #builder: TraceBuilder
  readonly #clock: HostClock
  readonly #process: number
  readonly #sites = new HandleTable()
  readonly #names = new Uint32Array(apiTable.length)

  constructor(builder: TraceBuilder, clock: HostClock, pid: number) {
    this.#builder = builder
    this.#clock = clock
    this.#process = builder.processes.push({ pid, name: `process ${pid}` }) - 1
    this.objects = new ProcessObjects(builder, this.#process)
    this.threads = new Threads(builder, this.#process)
  }

  take(record: RecordCursor): void {
    if (record.type === RecordType.call) this.#call(record)
    else if (record.type === RecordType.times) this.objects.events.noteTimes(record)
    else if (record.type === RecordType.return) this.#return(record)
    else this.#note(record)
  }

  #call(record: RecordCursor): void {
    const api = apiTable[record.api]
    if (!api) throw new DamagedRecord()
    record.require(5 + api.words + (api.enqueue ? 3 : 0))
    const thread = this.threads.named(record.half())
    const error = codeOf(record.half())
    const timesAt = record.at
    const enterNs = this.#clock.read(record)
    const exitNs = Math.max(this.#clock.read(record), enterNs)
    const result = record.next()
    const site = this.#sites.get(record.next())
    if (Number.isNaN(enterNs)) throw new DamagedRecord()
    if (api.enqueue) record.require(3 + record.halves[record.at + 4] + api.words)

    const name = (this.#names[record.api] ||= this.#builder.intern(api.name))
    const call = this.#builder.addCall(api.call?.role ?? Role.enqueue, name, thread.index, enterNs, exitNs)
    const calls = this.#builder.tables.calls.columns
    calls.status[call] = error
    if (site !== unbound) calls.site[call] = site
    const open = Number.isNaN(exitNs)
    const strangers = this.objects.strangers.count
    const queueCount = this.#builder.queues.length
    let deferred: OpenCall['deferred']
    if (api.enqueue) {
      if (!isRefusal(error)) this.#enqueue(api.enqueue, record, call, timesAt)
      if (!open) this.#settle(call, result, record, timesAt + 2)
    } else if (open && api.call!.role === Role.create) {
      const words = Object.assign(new RecordCursor(), { halves: record.halves.slice(record.at, record.end) })
      words.end = words.halves.length
      deferred = (handle) => api.call!.apply?.(words, this.objects, call, handle)
    } else if (isRefusal(error)) {
      // It names nothing, and ordered nothing.
      if (api.call!.apply && api.call!.role !== Role.create) calls.role[call] = Role.other
    } else {
      calls.target[call] = api.call!.apply?.(record, this.objects, call, result) ?? none
      if (!open) this.#returned(thread, call)
    }
    if (!open) return
    const strangeQueue = this.#builder.queues.length > queueCount
    thread.open.push({ call, deferred, strangers: this.objects.strangers.count - strangers, strangeQueue })
  }

  #enqueue({ kind, describe }: Enqueue, record: RecordCursor, call: number, enterAt: number): void {
    const builder = this.#builder
    const { objects } = this
    const calls = builder.tables.calls.columns
    const command = builder.addCommand(kind, objects.queueNamed(record.next()), calls.name[call])
    const columns = builder.tables.commands.columns
    const flags = record.next()
    calls.target[call] = command
    columns.call[command] = call
    columns.status[command] = Status.unseen
    columns.flags[command] =
      (flags & EnqueueFlag.blocking ? CommandFlag.blocking : 0) |
      (flags & EnqueueFlag.eventTaken ? CommandFlag.eventTaken : 0)
    objects.events.noteHostTime(command, 'hostEnter', record, enterAt)
    const waitCount = record.half()
    record.half()
    for (let wait = 0; wait < waitCount; wait++) builder.addWait(objects.events.named(record.next()))
    describe?.(record, objects, command)
  }

  /** An enqueue has returned, with its exit time at `exitAt` in the record. */
  #settle(call: number, event: number, record: RecordCursor, exitAt: number): void {
    const calls = this.#builder.tables.calls.columns
    const { flags, status } = this.#builder.tables.commands.columns
    const command = calls.target[call]
    if (command === none) return
    if (isRefusal(calls.status[call])) return this.#withdraw(call, command)
    this.objects.events.noteHostTime(command, 'hostExit', record, exitAt)
    if (calls.status[call] === awaitedEventFailed) status[command] = awaitedEventFailed
    else if (flags[command] & CommandFlag.blocking) status[command] = Status.complete
    if (event !== 0 && flags[command] & CommandFlag.eventTaken) flags[command] |= CommandFlag.eventHeld
    if (event !== 0 || status[command] > 0) this.objects.events.bind(event, command)
  }

  /** The driver refused a command that was noted at the call's entry. */
  #withdraw(call: number, command: number): void {
    const { commands, raw, waits, accesses, calls } = this.#builder.tables
    const { kind, direction, flags, status, bytes, detail, waitsEnd, accessesEnd } = commands.columns
    if (
      command === commands.length - 1 &&
      this.#builder.regions.every((r) => r.firstCommand <= command && r.endCommand <= command)
    ) {
      calls.columns.target[call] = none
      waits.truncate(firstOf(waitsEnd, command))
      accesses.truncate(firstOf(accessesEnd, command))
      commands.truncate(command)
      raw.truncate(command)
      return
    }
    // Later commands have their ids already, so it stays, as a failed command that touched nothing.
    accesses.columns.mode.fill(0, firstOf(accessesEnd, command), accessesEnd[command])
    kind[command] = Kind.other
    direction[command] = Direction.none
    flags[command] = 0
    bytes[command] = NaN
    detail[command] = none
    status[command] = calls.columns.status[call]
  }

  #return(record: RecordCursor): void {
    record.require(3)
    const thread = this.threads.named(record.half())
    const error = codeOf(record.half())
    const exitAt = record.at
    const exitNs = this.#clock.read(record)
    const result = record.next()
    if (thread.open.length === 0 || Number.isNaN(exitNs)) throw new DamagedRecord()
    const { call, deferred, strangers, strangeQueue } = thread.open.pop()!
    const { calls, commands } = this.#builder.tables
    calls.columns.status[call] = error
    calls.columns.exitNs[call] = Math.max(exitNs, calls.columns.enterNs[call])
    if (error === 0) deferred?.(result)
    if (isRefusal(error)) this.objects.strangers.count -= strangers
    if (calls.columns.role[call] !== Role.enqueue) return this.#returned(thread, call)
    const command = calls.columns.target[call]
    const address = record.wordsLeft > 0 && error === 0 && command !== none ? record.next() : 0
    if (address !== 0 && commands.columns.kind[command] === Kind.map) this.objects.transfers.mapped(command, address)
    const queue = commands.columns.queue[command]
    this.#settle(call, result, record, exitAt)
    if (strangeQueue && calls.columns.target[call] === none) this.objects.forgetQueue(queue)
  }

  #returned(thread: ThreadState, call: number): void {
    const { calls, commands } = this.#builder.tables
    const { role, target, status, exitNs } = calls.columns
    // A refused call ordered nothing, whenever that became known.
    if (isRefusal(status[call]) && target[call] !== none) [role[call], target[call]] = [Role.other, none]
    if (role[call] === Role.finish && status[call] === 0) this.objects.events.passed(target[call], commands.length)
    if (role[call] !== Role.poll) return
    // A loop that spins on one event makes millions of calls; they become one that lasts as long as the loop.
    const before = call - 1
    const spinning = before === thread.lastPoll && target[before] === target[call] && call === calls.length - 1
    if (!spinning) return void (thread.lastPoll = call)
    exitNs[before] = Math.max(exitNs[before], exitNs[call])
    calls.truncate(call)
  }

  #note(record: RecordCursor): void {
    const builder = this.#builder
    record.require(2)
    const subject = record.next()
    switch (record.type) {
      case RecordType.process: {
        const process = builder.processes[this.#process]
        builder.processes[this.#process] = { ...process, name: record.pairs().name ?? process.name }
        return
      }
      case RecordType.thread:
        return this.threads.rename(subject, record.pairs().name)
      case RecordType.device:
        return this.objects.describeDevice(subject, record.pairs())
      case RecordType.kernel:
        return void this.objects.kernels.create(subject, record.text())
      case RecordType.label:
        return this.objects.label(subject, record.pairs().name ?? '')
      case RecordType.site: {
        const { file, line, module, offset, function: name } = record.pairs()
        const site = { file, line: Number.parseInt(line ?? '') || undefined, function: name, module, offset }
        return this.#sites.set(subject, builder.sites.push(site) - 1)
      }
      case RecordType.regionBegin:
        record.require(3)
        return this.threads.beginRegion(subject, this.#clock.read(record), record.next() === 1, record.text()[0] ?? '')
      case RecordType.regionEnd:
        return this.threads.endRegion(subject, this.#clock.read(record))
      case RecordType.notice:
        if (subject & Notice.stopped) throw new InputError(record.text().join(' '))
        if (subject & Notice.incomplete) builder.has.everyCall = false
        if (subject & Notice.managedEvents) builder.has.eventLifetimes = false
        for (const note of record.text()) if (note && !builder.notes.includes(note)) builder.notes.push(note)
        return
      default:
        throw new DamagedRecord()
    }
  }
}
