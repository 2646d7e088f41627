import { InputError } from '../../../core/errors.ts'
import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { Role, none } from '../../../core/trace/model.ts'
import { Api, Notice, RecordType, RecordingState, apiNames } from '../stream/format.ts'
import { fieldsOf } from '../stream/layout.ts'
import { DamagedRecord, RecordCursor } from '../stream/record.ts'
import { Builds } from './builds.ts'
import { hostCalls, type HostCall } from './calls.ts'
import { Commands, isRefusal } from './commands.ts'
import { enqueues, type Enqueue } from './enqueues.ts'
import { codeOf } from './events.ts'
import { extensionCalls, extensionEnqueues } from './extension-calls.ts'
import { unbound } from './handles.ts'
import type { HostClock } from './host-clock.ts'
import { ProcessObjects } from './objects.ts'
import { Pauses, pausedEnqueues } from './pauses.ts'
import { PollingLoop } from './polls.ts'
import { Ranges, type RangeNames } from './ranges.ts'
import { Sites } from './sites.ts'
import { Threads, type OpenCall, type ThreadState } from './threads.ts'

const allEnqueues: Partial<Record<string, Enqueue>> = { ...enqueues, ...extensionEnqueues }
const allCalls: Partial<Record<string, HostCall>> = { ...hostCalls, ...extensionCalls }

const apiTable = apiNames.map((name) => ({
  name,
  words: fieldsOf(name).reduce((sum, field) => sum + (field.isOptional ? 0 : field.words), 0),
  enqueue: allEnqueues[name],
  call: allCalls[name],
}))

const keptInPauses: readonly number[] = [Role.create, Role.release, Role.setArgument, Role.free]

/** Reads one process's records into the trace. */
export class ProcessIngest {
  readonly objects: ProcessObjects
  readonly threads: Threads
  readonly ranges: Ranges
  readonly #builder: TraceBuilder
  readonly #commands: Commands
  readonly #pauses: Pauses
  readonly #builds: Builds
  readonly #clock: HostClock
  readonly #process: number
  readonly #sites: Sites
  readonly #names = new Uint32Array(apiTable.length)

  constructor(builder: TraceBuilder, rangeNames: RangeNames, clock: HostClock, pid: number) {
    this.#builder = builder
    this.#clock = clock
    this.#sites = new Sites(builder)
    this.#process = builder.processes.push({ pid, name: `process ${pid}` }) - 1
    this.objects = new ProcessObjects(builder, this.#process)
    this.threads = new Threads(builder, this.#process)
    this.ranges = new Ranges(builder, rangeNames, this.threads)
    this.#commands = new Commands(this.objects, this.threads)
    this.#builds = new Builds(builder)
    this.#pauses = new Pauses(this.objects, this.#process)
  }

  take(record: RecordCursor): void {
    if (record.type === RecordType.call) this.#call(record)
    else if (record.type === RecordType.times) this.objects.events.noteTimes(record)
    else if (record.type === RecordType.return) this.#return(record)
    else if (record.type === RecordType.pausedCall) this.#pausedCall(record)
    else if (record.type === RecordType.state) this.#state(record)
    else if (record.type === RecordType.range) this.#range(record)
    else this.#note(record)
  }

  /** The rows that the calls in progress will need when they return. */
  pinOpenCalls(change: 'pin' | 'unpin'): void {
    for (const { call } of this.threads.openCalls()) this.#pinRowsOf(call, change)
  }

  /** The recording has ended and the program goes on, whether or not this process has noticed yet. */
  cutOff(timeNs: number): void {
    this.#pauses.change(RecordingState.ended, timeNs)
    this.ranges.setRecording(false, timeNs)
    this.threads.abandonOpenCalls(timeNs)
  }

  #range(record: RecordCursor): void {
    record.require(4)
    const thread = this.threads.named(record.half())
    this.ranges.take(thread, record.half(), this.#clock.read(record), record)
  }

  #state(record: RecordCursor): void {
    record.require(2)
    const timeNs = this.#clock.read(record)
    if (Number.isNaN(timeNs)) throw new DamagedRecord()
    const state = record.next()
    this.#pauses.change(state, timeNs)
    this.ranges.setRecording(state === RecordingState.on, timeNs)
  }

  #pausedCall(record: RecordCursor): void {
    const api = apiTable[record.api]
    if (!api || !(api.enqueue || keptInPauses.includes(api.call!.role))) throw new DamagedRecord()
    record.require(5 + api.words + (api.enqueue ? 3 : 0))
    record.at += 3 * 2
    const result = record.next()
    record.at += (api.enqueue ? 4 : 1) * 2
    if (api.enqueue) pausedEnqueues[api.name]?.(record, this.objects)
    else api.call!.apply?.(record, this.objects, none, result)
  }

  #call(record: RecordCursor): void {
    const api = apiTable[record.api]
    if (!api) throw new DamagedRecord()
    // The recorder notes its own time in a pause too, which must not start the axis there.
    if (record.api === Api.recorder && this.#pauses.isPaused) return
    record.require(5 + api.words + (api.enqueue ? 3 : 0))
    const thread = this.threads.named(record.half())
    const error = codeOf(record.half())
    const timesAt = record.at
    const enterNs = this.#clock.read(record)
    const exitNs = Math.max(this.#clock.read(record), enterNs)
    const result = record.next()
    const site = this.#sites.indices.get(record.next())
    if (Number.isNaN(enterNs)) throw new DamagedRecord()
    if (api.enqueue) record.require(3 + record.halves[record.at + 4] + api.words)

    this.#pauses.hasCalls = true
    const { tables, queues, survey } = this.#builder
    const name = (this.#names[record.api] ||= this.#builder.intern(api.name))
    const call = this.#builder.addCall(api.call?.role ?? Role.enqueue, name, thread.index, enterNs, exitNs)
    const { columns, last: at } = tables.calls
    columns.status[at] = error
    if (site !== unbound) columns.site[at] = site
    const open = Number.isNaN(exitNs)
    const unknownBefore = this.objects.unknown.count
    const queueCount = queues.length
    const commandCount = tables.commands.length
    const created = this.objects.lifetimes.enter(record, call, thread.open.length > 0)
    let deferred: OpenCall['deferred']
    if (api.enqueue) {
      if (!isRefusal(error)) columns.target[at] = this.#commands.enqueue(api.enqueue, record, call, timesAt)
    } else if (open && api.call!.role === Role.create) {
      deferred = this.#deferCreation(api.call!, record, call)
    } else if (isRefusal(error)) {
      // It names nothing, and ordered nothing.
      if (api.call!.apply && api.call!.role !== Role.create) columns.role[at] = Role.other
    } else {
      columns.target[at] = api.call!.apply?.(record, this.objects, call, result) ?? none
    }
    if (tables.commands.length > commandCount) {
      tables.commands.columns.regionSet[tables.commands.last] = this.ranges.enqueued(thread)
    }
    if (!open) {
      if (error === 0) created?.(result)
      if (api.enqueue) this.#commands.settle(call, result, record, timesAt + 2)
      return this.#returned(thread, call, commandCount)
    }
    survey.addHostTime(enterNs)
    const unknownObjects = this.objects.unknown.count - unknownBefore
    this.threads.enter(thread, {
      call,
      commandCount,
      deferred: created ? (handle) => (created(handle), deferred?.(handle)) : deferred,
      unknownObjects,
      unknownQueue: queues.length > queueCount,
    })
  }

  #deferCreation({ apply }: HostCall, record: RecordCursor, call: number): OpenCall['deferred'] {
    const words = Object.assign(new RecordCursor(), { halves: record.halves.slice(record.at, record.end) })
    words.end = words.halves.length
    return (handle) => apply?.(words, this.objects, call, handle)
  }

  #pinRowsOf(call: number, change: 'pin' | 'unpin'): void {
    const { calls, eventLists } = this.#builder.tables
    const role = calls.columns.role[calls.at(call)]
    const target = calls.columns.target[calls.at(call)]
    calls[change](call)
    if (target === none) return
    if (role === Role.enqueue) this.#commands.pinRowsOf(target, change)
    if (role !== Role.wait) return
    for (let i = eventLists.columns.value[eventLists.at(target)]; i >= 0; i--) eventLists[change](target + i)
  }

  #return(record: RecordCursor): void {
    record.require(3)
    const thread = this.threads.named(record.half())
    const error = codeOf(record.half())
    const exitAt = record.at
    const exitNs = this.#clock.read(record)
    const result = record.next()
    if (thread.open.length === 0 || Number.isNaN(exitNs)) throw new DamagedRecord()
    const { call, commandCount, deferred, unknownObjects, unknownQueue } = thread.open.pop()!
    const { calls, commands } = this.#builder.tables
    const { columns } = calls
    const at = calls.edit(call)
    const role = columns.role[at]
    const target = columns.target[at]
    columns.status[at] = error
    columns.exitNs[at] = Math.max(exitNs, columns.enterNs[at])
    if (error === 0) deferred?.(result)
    if (isRefusal(error)) this.objects.unknown.count -= unknownObjects
    if (role === Role.enqueue && target !== none) {
      const queue = commands.columns.queue[commands.at(target)]
      if (error === 0 && record.wordsLeft > 0) this.#commands.mapped(target, record.next())
      this.#commands.settle(call, result, record, exitAt)
      if (unknownQueue && columns.target[at] === none) this.objects.forgetQueue(queue)
    } else if (isRefusal(error) && target !== none) {
      // A refused call ordered nothing, whenever that became known.
      columns.role[at] = Role.other
      columns.target[at] = none
    }
    this.#returned(thread, call, commandCount)
  }

  /** `commandCount` is that at the call's entry. */
  #returned(thread: ThreadState, call: number, commandCount: number): void {
    const { tables, survey } = this.#builder
    const { columns } = tables.calls
    const at = tables.calls.at(call)
    const role = columns.role[at]
    survey.addCall(call)
    if (role === Role.finish && columns.status[at] === 0) this.objects.events.finished(columns.target[at], commandCount)
    if (role === Role.wait && columns.status[at] === 0) {
      const { value } = tables.eventLists.columns
      const list = columns.target[at]
      const eventAt = (place: number) => value[tables.eventLists.at(list + place)]
      for (let place = eventAt(0); place > 0; place--) this.objects.events.seenComplete(eventAt(place))
    }
    if (role === Role.build) this.#builds.returned(thread, call)
    if (role === Role.poll) thread.polling ??= new PollingLoop(this.#builder)
    if (!thread.polling) return
    if (PollingLoop.takes(role) && call !== this.objects.lifetimes.lastNoted) return thread.polling.add(call)
    thread.polling.end()
    thread.polling = null
  }

  #note(record: RecordCursor): void {
    const builder = this.#builder
    record.require(2)
    const subject = record.next()
    switch (record.type) {
      case RecordType.process: {
        const process = builder.processes[this.#process]
        const { name = process.name, ...times } = record.pairs()
        builder.processes[this.#process] = { ...process, name }
        for (const edge of ['startedAt', 'endedAt'] as const) {
          if (/^\d{1,19}$/.test(times[edge] ?? ''))
            (builder.processTimes[this.#process] ??= {})[edge] = BigInt(times[edge]!)
        }
        return
      }
      case RecordType.build:
        return this.#builds.describe(this.threads.named(subject), record.pairs())
      case RecordType.kernelLimits:
        return this.#builds.noteLimits(this.objects.deviceId(subject), record.pairs())
      case RecordType.thread:
        return this.threads.describe(subject, record.pairs())
      case RecordType.threadName:
        return this.threads.nameBySystemId(subject, record.text()[0] ?? '')
      case RecordType.device:
        return this.objects.describeDevice(subject, record.pairs())
      case RecordType.kernel:
        this.objects.lifetimes.describedKernel(subject)
        return void this.objects.kernels.create(subject, record.text())
      case RecordType.label:
        return this.objects.label(subject, record.pairs().name ?? '')
      case RecordType.site:
        return this.#sites.addSite(subject, record)
      case RecordType.frame:
        return this.#sites.addFrame(subject, record)
      case RecordType.stack:
        return this.#sites.addStack(subject, record)
      case RecordType.regionBegin:
        record.require(3)
        return this.threads.beginRegion(subject, this.#clock.read(record), record.next() === 1, record.text()[0] ?? '')
      case RecordType.regionEnd:
        return this.threads.endRegion(subject, this.#clock.read(record))
      case RecordType.costs: {
        const pairs = record.pairs()
        const given = (['callNs', 'eventNs', 'profilingNs'] as const).map(
          (name) => [name, Number(pairs[name])] as const,
        )
        const sound = given.filter(([, ns]) => ns >= 0 && ns <= 1e9)
        builder.costs = { callNs: 0, ...builder.costs, ...Object.fromEntries(sound) }
        return
      }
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
