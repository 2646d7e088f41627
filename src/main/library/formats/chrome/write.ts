import { commandsOfScope } from '../../../../core/analysis/figures/scope-commands.ts'
import type { RunReader } from '../../../../core/run-reader.ts'
import { usualDirections } from '../../../../core/trace/builder.ts'
import type { CommandSet } from '../../../../core/trace/command-set.ts'
import { commandsAreMissing, unrecordedEnqueues } from '../../../../core/trace/gaps.ts'
import { LaunchReader } from '../../../../core/trace/launch-reader.ts'
import type { TraceHeader } from '../../../../core/trace/header.ts'
import { CommandFlag, Kind, Role, kindNames, none } from '../../../../core/trace/model.ts'
import { enterTimes, pickRows, waitsOfBlock } from '../../../../core/trace/pick.ts'
import { stretchesOf, type Scope } from '../../../../core/trace/scope.ts'
import { columnNames, scan, type Rows, type TraceSource } from '../../../../core/trace/source.ts'
import { directionNames } from '../api-kinds.ts'
import { TextBuffer } from '../text-buffer.ts'
import { QueueRows } from './queue-rows.ts'
import { regionStretches, type RegionStretch } from '../../../../core/trace/regions.ts'
import { commandId } from '../../../../core/trace/command-ids.ts'

export const chromeVersion = 1

function loadCommands(source: TraceSource, first: number, end: number) {
  const described = ['kind', 'direction', 'flags', 'status', 'queue', 'name', 'bytes', 'call', 'detail'] as const
  const rows = source.load('commands', [...described, 'queuedNs', 'submitNs', 'startNs', 'endNs'], first, end)
  const untimedCalls = rows.call.map((call, row) => (rows.startNs[row] >= 0 ? none : call))
  return { ...rows, ...waitsOfBlock(source, first, end), enqueuedNs: enterTimes(source, untimedCalls) }
}

/** Devices come first, each as a process whose threads are its queues; then the program's own processes. */
class ChromeWriter {
  readonly #out = new TextBuffer()
  readonly #source: TraceSource
  readonly #header: TraceHeader
  readonly #scope: Scope
  readonly #inScope: CommandSet
  readonly #rows: QueueRows
  readonly #launches: LaunchReader
  /** `"pid":1,"tid":2,"ts":` for each row of each queue, and for each thread. */
  readonly #queueTracks: Uint8Array[][] = []
  readonly #regionTracks: Uint8Array[] = []
  readonly #threadTracks: Uint8Array[] = []
  readonly #names: Uint8Array[] = []
  #trackCount = 0

  constructor(run: RunReader, scope: Scope, name: string) {
    this.#source = run.source
    this.#header = run.source.header
    this.#scope = scope
    this.#inScope = commandsOfScope(run.source, scope, run.remember)
    this.#launches = new LaunchReader(run.source)
    this.#rows = new QueueRows(run, this.#inScope)
    const { devices, queues, threads, processes, has } = this.#header
    const regions = scope.type === 'run' ? this.#header.regions : []
    const { kinds, waitLists } = has
    const missing = commandsAreMissing(this.#header) && { unrecorded: unrecordedEnqueues(this.#header) }
    const args = {
      version: chromeVersion,
      kinds,
      waitLists,
      name,
      devices,
      queues,
      threads,
      processes,
      regions: regions.filter(({ rangeCount }) => rangeCount === undefined),
      ...missing,
    }
    this.#out.ascii('{"displayTimeUnit":"ns","traceEvents":[\n')
    this.#out.text(JSON.stringify({ ph: 'M', name: 'queuescope', pid: 1, tid: 0, ts: 0, cat: '__metadata', args }))
    for (const [index, owner] of [...devices, ...processes].entries()) {
      this.#metadata('process_name', index + 1, 0, { name: owner.name })
      this.#metadata('process_sort_index', index + 1, 0, { sort_index: index })
    }
    queues.forEach((item, queue) => {
      this.#queueTracks[queue] = Array.from({ length: this.#rows.countOf(queue) }, (_, row) =>
        this.#addTrack(item.device + 1, { name: row === 0 ? item.name : `${item.name} (${row + 1})`, queue }),
      )
    })
    const withRegions = new Set(this.#regionStretches().map(({ thread }) => thread))
    threads.forEach((item, thread) => {
      const pid = devices.length + item.process + 1
      if (withRegions.has(thread)) this.#regionTracks[thread] = this.#addTrack(pid, { name: `${item.name} regions` })
      this.#threadTracks[thread] = this.#addTrack(pid, { name: item.name, thread })
    })
  }

  *#regionStretches(): Generator<RegionStretch> {
    if (this.#scope.type === 'run') yield* regionStretches(this.#source)
  }

  *chunks(): Generator<Uint8Array> {
    const out = this.#out
    for (const { name, thread, startNs, endNs } of this.#regionStretches()) {
      this.#slice(this.#regionTracks[thread], startNs, endNs, 'region')
      out.text(`,"name":${JSON.stringify(name)},"args":{}}`)
      if (out.full) yield out.take()
    }
    let written = 0
    for (const { first, end } of this.#inScope.blocks()) {
      const commands = loadCommands(this.#source, first, end)
      for (const row of this.#inScope.rowsIn(first)) {
        this.#command(commands, row)
        written++
        if (out.full) yield out.take()
      }
    }
    const keep = this.#callFilter()
    for (const calls of scan(this.#source, 'calls', columnNames('calls'))) {
      for (let row = 0; row < calls.length; row++) {
        if (!keep(calls, row)) continue
        this.#call(calls, row)
        written++
        if (out.full) yield out.take()
      }
    }
    this.#metadata('queuescope_flows', 1, 0, { after: written })
    for (const { first, end } of this.#inScope.blocks()) yield* this.#flows(first, end)
    yield out.ascii('\n]}\n').take()
  }

  /** The calls that enqueued the scope's commands, and the other calls of its time. */
  #callFilter(): (calls: Rows<'calls'>, call: number) => boolean {
    const scope = this.#scope
    if (scope.type === 'run') return () => true
    const named = scope.type === 'range' ? [scope] : stretchesOf(this.#header, scope)
    const fromNs = named.reduce((first, { startNs }) => Math.min(first, startNs), Infinity)
    const toNs = named.reduce((last, { endNs }) => Math.max(last, endNs), 0)
    return ({ role, target, enterNs, exitNs }, call) =>
      role[call] === Role.enqueue && target[call] !== none
        ? this.#inScope.has(target[call])
        : enterNs[call] < toNs && !(exitNs[call] <= fromNs)
  }

  #metadata(name: string, pid: number, tid: number, args: object): void {
    this.#out.text(`,\n${JSON.stringify({ ph: 'M', name, pid, tid, ts: 0, cat: '__metadata', args })}`)
  }

  #addTrack(pid: number, args: object): Uint8Array {
    // Perfetto takes a tid that equals a pid for that process's main thread.
    const tid = this.#header.devices.length + this.#header.processes.length + ++this.#trackCount
    this.#metadata('thread_name', pid, tid, args)
    this.#metadata('thread_sort_index', pid, tid, { sort_index: tid })
    return Buffer.from(`"pid":${pid},"tid":${tid},"ts":`)
  }

  #trackOf(queue: number, command: number): Uint8Array {
    return this.#queueTracks[queue][this.#rows.rowOf(command)]
  }

  #slice(track: Uint8Array, startNs: number, endNs: number, category: string): void {
    this.#out.ascii(',\n{"ph":"X",').bytes(track).microseconds(startNs)
    this.#out.ascii(',"dur":').microseconds(endNs - startNs)
    this.#out.ascii(',"cat":"').ascii(category).ascii('"')
  }

  #name(string: number): void {
    this.#out.bytes(
      (this.#names[string] ??= Buffer.from(`,"name":${JSON.stringify(this.#header.strings[string])},"args":{`)),
    )
  }

  #command(commands: ReturnType<typeof loadCommands>, command: number): void {
    const out = this.#out
    const { kind, direction, flags, status, bytes, queuedNs, submitNs, startNs, endNs, event, offsets } = commands
    const id = commands.first + command
    const track = this.#trackOf(commands.queue[command], id)
    const category = this.#header.has.kinds ? kindNames[kind[command]] : 'unknown'
    if (startNs[command] >= 0) this.#slice(track, startNs[command], endNs[command], category)
    else {
      out.ascii(',\n{"ph":"i","s":"t",').bytes(track)
      out.microseconds(commands.enqueuedNs[command] || 0).ascii(`,"cat":"${category}"`)
    }
    this.#name(commands.name[command])
    out.ascii('"id":').integer(commandId(this.#header, id))
    if (bytes[command] >= 0) out.ascii(',"bytes":').integer(bytes[command])
    if (kind[command] === Kind.kernel && commands.detail[command] !== none) {
      const { globalText, localText } = this.#launches.sizesAt(commands.detail[command])
      out.ascii(',"global_size":"').ascii(globalText).ascii('"')
      if (localText) out.ascii(',"local_size":"').ascii(localText).ascii('"')
    }
    if (queuedNs[command] >= 0) out.ascii(',"queued":').microseconds(queuedNs[command])
    if (submitNs[command] >= 0) out.ascii(',"submitted":').microseconds(submitNs[command])
    if (flags[command] & CommandFlag.blocking) out.ascii(',"blocking":true')
    if (flags[command] & CommandFlag.pinned) out.ascii(',"host_memory":"pinned"')
    else if (flags[command] & CommandFlag.pageable) out.ascii(',"host_memory":"pageable"')
    if (direction[command] !== usualDirections[kind[command]]) {
      out.ascii(`,"direction":"${directionNames[direction[command]]}"`)
    }
    if (status[command] !== 0) out.ascii(',"status":').integer(status[command])
    const [from, to] = [offsets[command], offsets[command + 1]]
    for (let w = from; w < to; w++)
      out.ascii(w > from ? ',' : ',"waits_on":[').integer(commandId(this.#header, event[w]))
    out.ascii(from < to ? ']}}' : '}}')
  }

  /** To each command, an arrow from those it waited for. A flow binds to the slice around it, so it starts just inside. */
  *#flows(first: number, end: number): Generator<Uint8Array> {
    const out = this.#out
    const { event, offsets, firstWait } = waitsOfBlock(this.#source, first, end)
    if (event.length === 0) return
    const { queue, startNs } = this.#source.load('commands', ['queue', 'startNs'], first, end)
    const awaited = pickRows(this.#source, 'commands', ['queue', 'startNs', 'endNs'], event)
    for (const row of this.#inScope.rowsIn(first)) {
      for (let w = offsets[row]; w < offsets[row + 1]; w++) {
        if (event[w] < 0 || !this.#inScope.has(event[w]) || !(awaited.startNs[w] <= startNs[row])) continue
        const fromNs = Math.max(Math.min(awaited.endNs[w] - 1, startNs[row]), awaited.startNs[w])
        out.ascii(',\n{"ph":"s",').bytes(this.#trackOf(awaited.queue[w], event[w])).microseconds(fromNs)
        out.bytes(flowTail).integer(firstWait + w)
        out
          .ascii('},\n{"ph":"f","bp":"e",')
          .bytes(this.#trackOf(queue[row], first + row))
          .microseconds(startNs[row])
        out
          .bytes(flowTail)
          .integer(firstWait + w)
          .ascii('}')
      }
      if (out.full) yield out.take()
    }
  }

  #call({ role, status, name, thread, enterNs, exitNs, target }: Rows<'calls'>, call: number): void {
    const out = this.#out
    const unfinished = Number.isNaN(exitNs[call])
    this.#slice(this.#threadTracks[thread[call]], enterNs[call], unfinished ? this.#header.endNs : exitNs[call], 'call')
    this.#name(name[call])
    const enqueued = role[call] === Role.enqueue && target[call] !== none
    if (enqueued) out.ascii('"id":').integer(commandId(this.#header, target[call]))
    if (status[call] !== 0) out.ascii(enqueued ? ',"error":' : '"error":').integer(status[call])
    if (unfinished) out.ascii(enqueued || status[call] !== 0 ? ',"unfinished":true' : '"unfinished":true')
    out.ascii('}}')
  }
}

const flowTail = Buffer.from(',"cat":"wait","name":"wait","id":')

/** The trace event format, with times on the trace's axis. */
export function writeChromeTrace(run: RunReader, scope: Scope, name: string): Generator<Uint8Array> {
  return new ChromeWriter(run, scope, name).chunks()
}
