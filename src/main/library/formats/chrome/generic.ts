import { rowsWhere, sortRows } from '../../../../core/columns/order.ts'
import { GrowingTable } from '../../../../core/columns/table.ts'
import { maxHeldCommands, tooMany } from '../../../../core/limits.ts'
import { Kind, Role, isTransfer, kindNames, none, type Trace } from '../../../../core/trace/model.ts'
import { plural } from '../../../../core/units.ts'
import { Stamp } from '../imported-trace.ts'
import { ChromeTrace, Tracks, keyOf, numberOf, textOf, wholeOf } from './event.ts'
import type { Dialect, TraceEvent, TrackKey } from './event.ts'

const unknownKind = 255

/** Categories that say what a slice is: our kinds, and those of GPU profilers that write this format. */
const kindOfCategory = new Map<unknown, number>([
  ...kindNames.filter((name) => name !== 'other').map((name) => [name, Kind[name]] as const),
  ['Kernel', Kind.kernel],
  ['Memcpy', Kind.copy],
  ['gpu_memcpy', Kind.copy],
  ['Memset', Kind.fill],
  ['gpu_memset', Kind.fill],
])

/** PyTorch's categories for the host. A trace that has these tells host from device, even if no device did anything. */
const hostCategories = new Set<unknown>([
  'cpu_op',
  'cuda_runtime',
  'cuda_driver',
  'python_function',
  'Operator',
  'Runtime',
])

interface Track {
  readonly number: number
  readonly pid: TrackKey
  readonly tid: TrackKey
  title: string
  /** Slices that have begun and not ended. */
  readonly open: number[]
}

/** Any other Chrome trace: each track is a lane of slices. */
export class GenericDialect implements Dialect {
  readonly format = 'Chrome trace'
  readonly #trace = new ChromeTrace()
  readonly #tracks: Tracks<Track> = new Tracks((pid, tid) => ({
    number: this.#tracks.all.length,
    pid,
    tid,
    title: '',
    open: [],
  }))
  /** In the file's microseconds: which slices are commands is known only at its end. */
  readonly #slices = new GrowingTable({ track: 'u32', name: 'u32', kind: 'u8', ts: 'f64', dur: 'f64', bytes: 'f64' })
  readonly #processNames = new Map<TrackKey, string>()
  readonly #processLabels = new Map<TrackKey, string>()
  readonly #openAsync = new Map<string, number[]>()
  #unmatchedEnds = 0
  #others = 0
  #namesHostWork = false

  reserve(events: number): void {
    this.#slices.reserve(events)
  }

  add(event: TraceEvent): void {
    switch (event.ph) {
      case 'X':
        return void this.#addSlice(this.#tracks.of(event), event, numberOf(event.dur))
      case 'B':
        return void this.#tracks.of(event).open.push(this.#addSlice(this.#tracks.of(event), event, NaN))
      case 'E':
        return this.#endSlice(this.#tracks.of(event).open, event)
      case 'b':
      case 'e':
        return this.#addAsync(event)
      case 'M':
        if (event.name === 'thread_name') this.#tracks.of(event).title = textOf(event.args?.name)
        if (event.name === 'process_name') this.#processNames.set(keyOf(event.pid), textOf(event.args?.name))
        if (event.name === 'process_labels') this.#processLabels.set(keyOf(event.pid), textOf(event.args?.labels))
        return
      default:
        this.#others++
    }
  }

  finish(): Trace {
    const trace = this.#trace
    const { has, notes } = trace.builder
    const { track, name, kind, ts, dur, bytes, length } = this.#slices.view()
    has.kinds = this.#namesHostWork || (kind.includes(Kind.kernel) && kind.some(isTransfer))
    const { startNs, usable } = this.#placeSlices()
    trace.reserve(usable.length)
    const queues = new Int32Array(this.#tracks.all.length).fill(none)
    const threads = queues.slice()
    const isCommand = (slice: number) => !has.kinds || kind[slice] !== unknownKind
    // In the order of the file's tracks, not of their first slices.
    for (const slice of usable) (isCommand(slice) ? queues : threads)[track[slice]] = 0
    for (const lane of this.#tracks.all) {
      if (queues[lane.number] === 0) queues[lane.number] = this.#listQueue(lane)
      if (threads[lane.number] === 0) threads[lane.number] = trace.listed('threads', lane, () => this.#laneOf(lane))
    }
    for (let id = 0; id < usable.length; id++) {
      const slice = usable[id]
      const endNs = trace.endOf(startNs[slice], dur[slice])
      if (isCommand(slice)) {
        const command = trace.addCommand(has.kinds ? kind[slice] : Kind.kernel, queues[track[slice]], name[slice], id)
        if (has.kinds && isTransfer(kind[slice])) trace.builder.tables.commands.columns.bytes[command] = bytes[slice]
        trace.setTime(command, Stamp.start, startNs[slice])
        trace.setTime(command, Stamp.end, endNs)
      } else trace.addCall(Role.other, name[slice], threads[track[slice]], startNs[slice], endNs)
    }
    notes.push(
      has.kinds
        ? 'This trace records no queue order, wait lists or buffers, so the rules that need them stay silent.'
        : 'This trace does not tell kernels from transfers. Its tracks are shown as lanes, without a verdict.',
    )
    const broken = length - usable.length + this.#unmatchedEnds
    if (broken > 0) notes.push(`Skipped ${plural(broken, 'event')} without a usable start and end.`)
    if (this.#others > 0) {
      notes.push(`Skipped ${plural(this.#others, 'event')} of other types, such as instants, counters and flows.`)
    }
    if (ts.some((time) => time > 2 ** 43 && !Number.isInteger(time))) {
      notes.push('Its times have more digits than a JSON number holds, and are rounded by up to a microsecond.')
    }
    trace.link({ uniqueIds: false })
    return trace.finish()
  }

  /** Each slice's start, and the slices that have both ends, earliest first. */
  #placeSlices(): { startNs: Float64Array; usable: Uint32Array } {
    const trace = this.#trace
    const { ts, dur, length } = this.#slices.view()
    const shift = -ts.reduce((least, time) => (time < least && time > -1e12 ? time : least), 0)
    // The origin comes from the middle: files often begin with an event at time zero, years before the rest.
    trace.timeOf(ts[length >> 1] + shift)
    const startNs = ts.map((time) => trace.timeOf(time + shift))
    const usable = rowsWhere(length, (slice) => !Number.isNaN(trace.endOf(startNs[slice], dur[slice])))
    return { startNs, usable: sortRows(usable, startNs) }
  }

  #addSlice(track: Track, event: TraceEvent, duration: number): number {
    if (this.#slices.length === maxHeldCommands) throw tooMany(maxHeldCommands, 'events')
    const slice = this.#slices.add()
    const columns = this.#slices.columns
    const name = textOf(event.name)
    let kind = kindOfCategory.get(event.cat) ?? unknownKind
    if (kind === unknownKind && !this.#namesHostWork) this.#namesHostWork = hostCategories.has(event.cat)
    if (kind === Kind.copy) kind = name.includes('HtoD') ? Kind.write : name.includes('DtoH') ? Kind.read : kind
    columns.track[slice] = track.number
    columns.name[slice] = this.#trace.builder.intern(name)
    columns.kind[slice] = kind
    columns.ts[slice] = numberOf(event.ts)
    columns.dur[slice] = duration
    if (isTransfer(kind)) columns.bytes[slice] = wholeOf(event.args?.bytes)
    return slice
  }

  #endSlice(open: number[], event: TraceEvent): void {
    const slice = open.pop()
    const { ts, dur } = this.#slices.columns
    if (slice === undefined) this.#unmatchedEnds++
    else dur[slice] = numberOf(event.ts) - ts[slice]
  }

  /** Asynchronous slices belong to no thread, so each category gets a track. */
  #addAsync(event: TraceEvent): void {
    const id2 = event.id2 as Record<string, unknown> | null | undefined
    const category = textOf(event.cat)
    const key = `${keyOf(event.pid)} ${category} ${keyOf(event.id ?? id2?.local ?? id2?.global)} ${textOf(event.name)}`
    const open = this.#openAsync.get(key) ?? []
    if (event.ph === 'e') this.#endSlice(open, event)
    else open.push(this.#addSlice(this.#tracks.of({ pid: event.pid, tid: `${category} (async)` }), event, NaN))
    if (open.length > 0) this.#openAsync.set(key, open)
    else this.#openAsync.delete(key)
  }

  #laneOf({ pid, tid, title }: Track): { name: string; process: number } {
    const process = this.#trace.listed('processes', pid, () => ({
      pid: wholeOf(pid) || 0,
      name: this.#processNames.get(pid) || `process ${pid}`,
    }))
    return { name: title.trim() || (typeof tid === 'string' ? tid : `track ${tid}`), process }
  }

  /** GPU profilers give each device a `pid`. Without kinds, nothing says that there is a device at all. */
  #listQueue(track: Track): number {
    const trace = this.#trace
    const id = trace.builder.has.kinds ? `${track.pid}` : 'trace'
    const title = this.#processLabels.get(track.pid) || this.#processNames.get(track.pid)
    const name = trace.builder.has.kinds ? title || `Device ${id}` : 'All tracks'
    const device = trace.listed('devices', id, () => ({ id, name, type: 'unknown' }))
    return trace.listed('queues', track, () => ({ ...this.#laneOf(track), device, order: 'unknown' }))
  }
}
