import { RowHeap } from '../../../../core/columns/heap.ts'
import { rowsWhere, sortRows } from '../../../../core/columns/order.ts'
import { firstOf } from '../../../../core/columns/table.ts'
import { usualDirections } from '../../../../core/trace/builder.ts'
import { CommandFlag, Role, kindNames, none, type Trace } from '../../../../core/trace/model.ts'
import { commandsInScope, stretchesOf, type Scope } from '../../../../core/trace/scope.ts'
import { directionNames } from '../api-kinds.ts'
import { TextBuffer } from '../text-buffer.ts'

export const chromeVersion = 1

/**
 * Viewers drop slices of one track that overlap without nesting, so a queue gets as many tracks as it had commands
 * running together. Returns each command's row in its queue, and each queue's number of rows.
 */
function packRows({ commands, queues }: Trace, inScope: Uint8Array): { rowOf: Uint32Array; rowCounts: number[] } {
  const { queue, startNs, endNs, length } = commands
  const rowOf = new Uint32Array(length)
  const rowEnds: RowHeap[] = []
  const timed = rowsWhere(length, (command) => inScope[command] === 1 && startNs[command] >= 0)
  for (const command of sortRows(timed, startNs)) {
    const ends = (rowEnds[queue[command]] ??= new RowHeap())
    rowOf[command] = ends.leastKey <= startNs[command] ? ends.pop() : ends.size
    ends.push(endNs[command], rowOf[command])
  }
  return { rowOf, rowCounts: queues.map((_, index) => rowEnds[index]?.size ?? 1) }
}

/** Devices come first, each as a process whose threads are its queues; then the program's own processes. */
class ChromeWriter {
  readonly #out = new TextBuffer()
  readonly #trace: Trace
  readonly #scope: Scope
  readonly #inScope: Uint8Array
  readonly #rowOf: Uint32Array
  /** `"pid":1,"tid":2,"ts":` for each row of each queue, and for each thread. */
  readonly #queueTracks: Uint8Array[][] = []
  readonly #threadTracks: Uint8Array[] = []
  readonly #names: Uint8Array[] = []
  #trackCount = 0

  constructor(trace: Trace, scope: Scope, name: string) {
    this.#trace = trace
    this.#scope = scope
    this.#inScope = commandsInScope(trace, scope)
    const { rowOf, rowCounts } = packRows(trace, this.#inScope)
    this.#rowOf = rowOf
    const { devices, queues, threads, processes, has } = trace
    const regions = scope.type === 'run' ? trace.regions : []
    const { kinds, waitLists } = has
    const args = { version: chromeVersion, kinds, waitLists, name, devices, queues, threads, processes, regions }
    this.#out.ascii('{"displayTimeUnit":"ns","traceEvents":[\n')
    this.#out.text(JSON.stringify({ ph: 'M', name: 'queuescope', pid: 1, tid: 0, ts: 0, cat: '__metadata', args }))
    for (const [index, owner] of [...devices, ...processes].entries()) {
      this.#metadata('process_name', index + 1, 0, { name: owner.name })
      this.#metadata('process_sort_index', index + 1, 0, { sort_index: index })
    }
    queues.forEach((item, queue) => {
      this.#queueTracks[queue] = Array.from({ length: rowCounts[queue] }, (_, row) =>
        this.#addTrack(item.device + 1, { name: row === 0 ? item.name : `${item.name} (${row + 1})`, queue }),
      )
    })
    const regionTracks: Uint8Array[] = []
    const withRegions = new Set(regions.map(({ thread }) => thread))
    threads.forEach((item, thread) => {
      const pid = devices.length + item.process + 1
      if (withRegions.has(thread)) regionTracks[thread] = this.#addTrack(pid, { name: `${item.name} regions` })
      this.#threadTracks[thread] = this.#addTrack(pid, { name: item.name, thread })
    })
    for (const region of regions) {
      this.#slice(regionTracks[region.thread], region.startNs, region.endNs, 'region')
      this.#out.text(`,"name":${JSON.stringify(region.name)},"args":{}}`)
    }
  }

  *chunks(): Generator<Uint8Array> {
    const out = this.#out
    const { commands, calls } = this.#trace
    let written = 0
    for (let command = 0; command < commands.length; command++) {
      if (!this.#inScope[command]) continue
      this.#command(command)
      written++
      if (out.full) yield out.take()
    }
    const keep = this.#callFilter()
    for (let call = 0; call < calls.length; call++) {
      if (!keep(call)) continue
      this.#call(call)
      written++
      if (out.full) yield out.take()
    }
    this.#metadata('queuescope_flows', 1, 0, { after: written })
    for (let command = 0; command < commands.length; command++) {
      if (this.#inScope[command]) this.#flows(command)
      if (out.full) yield out.take()
    }
    yield out.ascii('\n]}\n').take()
  }

  /** The calls that enqueued the scope's commands, and the other calls of its time. */
  #callFilter(): (call: number) => boolean {
    const scope = this.#scope
    if (scope.type === 'run') return () => true
    const { role, target, enterNs, exitNs } = this.#trace.calls
    const named = scope.type === 'range' ? [scope] : stretchesOf(this.#trace, scope)
    const fromNs = named.reduce((first, { startNs }) => Math.min(first, startNs), Infinity)
    const toNs = named.reduce((last, { endNs }) => Math.max(last, endNs), 0)
    return (call) =>
      role[call] === Role.enqueue && target[call] !== none
        ? this.#inScope[target[call]] === 1
        : enterNs[call] < toNs && !(exitNs[call] <= fromNs)
  }

  #metadata(name: string, pid: number, tid: number, args: object): void {
    this.#out.text(`,\n${JSON.stringify({ ph: 'M', name, pid, tid, ts: 0, cat: '__metadata', args })}`)
  }

  #addTrack(pid: number, args: object): Uint8Array {
    // Perfetto takes a tid that equals a pid for that process's main thread.
    const tid = this.#trace.devices.length + this.#trace.processes.length + ++this.#trackCount
    this.#metadata('thread_name', pid, tid, args)
    this.#metadata('thread_sort_index', pid, tid, { sort_index: tid })
    return Buffer.from(`"pid":${pid},"tid":${tid},"ts":`)
  }

  #trackOf(command: number): Uint8Array {
    return this.#queueTracks[this.#trace.commands.queue[command]][this.#rowOf[command]]
  }

  #slice(track: Uint8Array, startNs: number, endNs: number, category: string): void {
    this.#out.ascii(',\n{"ph":"X",').bytes(track).microseconds(startNs)
    this.#out.ascii(',"dur":').microseconds(endNs - startNs)
    this.#out.ascii(',"cat":"').ascii(category).ascii('"')
  }

  #name(string: number): void {
    this.#out.bytes(
      (this.#names[string] ??= Buffer.from(`,"name":${JSON.stringify(this.#trace.strings[string])},"args":{`)),
    )
  }

  #command(command: number): void {
    const out = this.#out
    const { commands, calls, waits, has } = this.#trace
    const { kind, direction, flags, status, bytes, queuedNs, submitNs, startNs, endNs, waitsEnd } = commands
    const category = has.kinds ? kindNames[kind[command]] : 'unknown'
    if (startNs[command] >= 0) this.#slice(this.#trackOf(command), startNs[command], endNs[command], category)
    else {
      out.ascii(',\n{"ph":"i","s":"t",').bytes(this.#trackOf(command))
      out.microseconds(calls.enterNs[commands.call[command]] || 0).ascii(`,"cat":"${category}"`)
    }
    this.#name(commands.name[command])
    out.ascii('"id":').integer(command)
    if (bytes[command] >= 0) out.ascii(',"bytes":').integer(bytes[command])
    if (queuedNs[command] >= 0) out.ascii(',"queued":').microseconds(queuedNs[command])
    if (submitNs[command] >= 0) out.ascii(',"submitted":').microseconds(submitNs[command])
    if (flags[command] & CommandFlag.blocking) out.ascii(',"blocking":true')
    if (flags[command] & CommandFlag.pinned) out.ascii(',"host_memory":"pinned"')
    else if (flags[command] & CommandFlag.pageable) out.ascii(',"host_memory":"pageable"')
    if (direction[command] !== usualDirections[kind[command]]) {
      out.ascii(`,"direction":"${directionNames[direction[command]]}"`)
    }
    if (status[command] !== 0) out.ascii(',"status":').integer(status[command])
    const first = firstOf(waitsEnd, command)
    for (let w = first; w < waitsEnd[command]; w++) out.ascii(w > first ? ',' : ',"waits_on":[').integer(waits.event[w])
    out.ascii(first < waitsEnd[command] ? ']}}' : '}}')
  }

  /** An arrow from each command that it waited for. A flow binds to the slice around it, so it starts just inside. */
  #flows(command: number): void {
    const out = this.#out
    const { startNs, endNs, waitsEnd } = this.#trace.commands
    for (let w = firstOf(waitsEnd, command); w < waitsEnd[command]; w++) {
      const source = this.#trace.waits.event[w]
      if (source < 0 || !this.#inScope[source] || !(startNs[source] <= startNs[command])) continue
      const fromNs = Math.max(Math.min(endNs[source] - 1, startNs[command]), startNs[source])
      out.ascii(',\n{"ph":"s",').bytes(this.#trackOf(source)).microseconds(fromNs).bytes(flowTail).integer(w)
      out.ascii('},\n{"ph":"f","bp":"e",').bytes(this.#trackOf(command)).microseconds(startNs[command])
      out.bytes(flowTail).integer(w).ascii('}')
    }
  }

  #call(call: number): void {
    const out = this.#out
    const { role, status, name, thread, enterNs, exitNs, target } = this.#trace.calls
    const unfinished = Number.isNaN(exitNs[call])
    this.#slice(this.#threadTracks[thread[call]], enterNs[call], unfinished ? this.#trace.endNs : exitNs[call], 'call')
    this.#name(name[call])
    const enqueued = role[call] === Role.enqueue && target[call] !== none
    if (enqueued) out.ascii('"id":').integer(target[call])
    if (status[call] !== 0) out.ascii(enqueued ? ',"error":' : '"error":').integer(status[call])
    if (unfinished) out.ascii(enqueued || status[call] !== 0 ? ',"unfinished":true' : '"unfinished":true')
    out.ascii('}}')
  }
}

const flowTail = Buffer.from(',"cat":"wait","name":"wait","id":')

/** The trace event format, with times on the trace's axis. */
export function writeChromeTrace(trace: Trace, scope: Scope, name: string): Generator<Uint8Array> {
  return new ChromeWriter(trace, scope, name).chunks()
}
