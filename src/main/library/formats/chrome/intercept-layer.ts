import type { Queue } from '../../../../core/trace/header.ts'
import { CommandFlag, Direction, Kind, none, type Trace } from '../../../../core/trace/model.ts'
import { plural } from '../../../../core/units.ts'
import { kindOfFunction, roleOfFunction } from '../api-kinds.ts'
import { Stamp } from '../imported-trace.ts'
import { ChromeTrace, Tracks, keyOf, numberOf, textOf, wholeOf } from './event.ts'
import type { Dialect, TraceEvent, TrackKey } from './event.ts'

// Traces of Intel's opencl-intercept-layer.

/** Such as `IOQ 0x5624.0.0 NVIDIA H200 (CL_DEVICE_TYPE_GPU)`: order, handle, device number, name and type. */
const queueTitle = /^(IOQ|OOQ) [^\s.]+\.?(\S*) ?(.{0,200}?)(?: \(CL_DEVICE_TYPE_([^)]*)\).*)?$/

/**
 * In stages, a `tid` is a counter, a point and the queue's number. As JSON numbers, queues 1 and 10 would look alike,
 * so the text is given the queue's usual `tid`.
 */
const stagedTid = /("tid":\s*)\d+\.(\d+)(,\s*"name":\s*"[^"]* \((?:Queued|Submitted|Execution)\)")/g

/** Ids start again in each process. */
const idsPerProcess = 2 ** 32
/** Above any id of the file's, for commands that have none. */
const firstSpareId = 2 ** 52

interface Track {
  readonly pid: TrackKey
  readonly tid: TrackKey
  title: string
  /** The queue, or the thread of a host track. */
  index: number
  process?: number
}

/** A host thread's `tid` is a whole number; a queue's is a decimal, a negative number or a kernel's name. */
const isDeviceTrack = ({ tid }: Track) => Number.isNaN(wholeOf(tid))

/** What an event's name says. */
interface Meaning {
  readonly name: number
  readonly stage: string | undefined
  readonly kind: number
  readonly direction: number | undefined
  readonly role: number
  readonly bytes: number
  readonly blocking: boolean
}

export class InterceptLayerDialect implements Dialect {
  readonly format = 'intercept layer trace'
  readonly #trace = new ChromeTrace()
  readonly #tracks = new Tracks<Track>((pid, tid) => ({ pid, tid, title: '', index: none }))
  readonly #processNames = new Map<TrackKey, string>()
  readonly #meanings = new Map<string, Meaning>()
  readonly #blockingIds: number[] = []
  /** The stages that come just before a command's execution. */
  readonly #stages = { id: NaN, queuedNs: NaN, submitNs: NaN }
  #skipped = 0

  /** Only stages have a colour name. */
  prepare(json: string): string {
    return json.includes('cname') ? json.replace(stagedTid, '$1$2.1$3') : json
  }

  reserve(events: number): void {
    this.#trace.reserve(events)
  }

  add(event: TraceEvent): void {
    if (event.ph === 'X') this.#addSlice(event)
    else if (event.ph === 'M' && event.name === 'thread_name') this.#tracks.of(event).title = textOf(event.args?.name)
    else if (event.ph === 'M' && event.name === 'process_name') {
      this.#processNames.set(keyOf(event.pid), textOf(event.args?.name))
    }
  }

  finish(): Trace {
    const trace = this.#trace
    const { notes, tables } = trace.builder
    this.#describeQueues()
    trace.link({ uniqueIds: false })
    for (const id of this.#blockingIds) {
      const command = trace.commandWith(id)
      if (command !== none) tables.commands.columns.flags[command] |= CommandFlag.blocking
    }
    notes.push(
      'The intercept layer records no wait lists or buffers, so the rules that need them stay silent.',
      'It may align each command to host time separately, which can show overlap that did not happen.',
    )
    const lone = trace.loneCalls
    if (tables.commands.length === 0) notes.push('The file has only host calls. The option -cdt records the commands.')
    else if (lone > 0)
      notes.push(`The file has no device times for ${plural(lone, 'enqueue call')}: see the host lanes.`)
    if (tables.calls.length === 0) notes.push('The file has no host calls. The option -ccl records them.')
    if (this.#skipped > 0) notes.push(`Skipped ${plural(this.#skipped, 'host call')} without a usable time.`)
    return trace.finish()
  }

  #addSlice(event: TraceEvent): void {
    const trace = this.#trace
    const track = this.#tracks.of(event)
    const meaning = this.#meaningOf(textOf(event.name))
    const process = (track.process ??= this.#processOf(track))
    const id = process * idsPerProcess + (wholeOf(numberOf(event.args?.id)) % idsPerProcess)
    const startNs = trace.timeOf(numberOf(event.ts))
    const endNs = trace.endOf(startNs, numberOf(event.dur))
    if (isDeviceTrack(track)) {
      this.#addDeviceSlice(track, meaning, id, startNs, endNs)
    } else if (Number.isNaN(endNs)) this.#skipped++
    else {
      if (track.index === none) {
        track.index = trace.listed('threads', track, () => ({ name: `thread ${track.tid}`, process }))
      }
      trace.addCall(meaning.role, meaning.name, track.index, startNs, endNs, id)
      if (meaning.blocking) this.#blockingIds.push(id)
    }
  }

  #addDeviceSlice(track: Track, meaning: Meaning, id: number, startNs: number, endNs: number): void {
    const trace = this.#trace
    const stages = this.#stages
    if (meaning.stage === 'Queued') Object.assign(stages, { id, queuedNs: startNs, submitNs: endNs })
    if (meaning.stage === 'Queued' || meaning.stage === 'Submitted') return
    if (track.index === none) {
      const queue: Queue = { name: '', device: 0, process: this.#processOf(track), order: 'unknown' }
      track.index = trace.listed('queues', track, () => queue)
    }
    const { commands } = trace.builder.tables
    const command = trace.addCommand(
      meaning.kind,
      track.index,
      meaning.name,
      id >= 0 ? id : firstSpareId + commands.length,
    )
    commands.columns.bytes[command] = meaning.bytes
    if (meaning.direction !== undefined) commands.columns.direction[command] = meaning.direction
    trace.setTime(command, Stamp.start, startNs)
    trace.setTime(command, Stamp.end, endNs)
    if (!meaning.stage || !Object.is(stages.id, id)) return
    trace.setTime(command, Stamp.queued, stages.queuedNs)
    trace.setTime(command, Stamp.submit, stages.submitNs)
  }

  #processOf({ pid }: Track): number {
    return this.#trace.listed('processes', pid, () => ({
      pid: wholeOf(pid) || 0,
      name: this.#processNames.get(pid) || `process ${pid}`,
    }))
  }

  #meaningOf(title: string): Meaning {
    let meaning = this.#meanings.get(title)
    if (meaning) return meaning
    const name = /^\(.*|^[^\s(]*/.exec(title)![0]
    const tags = title.slice(name.length)
    const [, source, target] = /\b([DHSM])to([DHSM])\b/.exec(tags) ?? []
    const [fromHost, toHost] = [source, target].map((side) => side === 'H' || side === 'M')
    let kind = name.startsWith('clEnqueue') ? kindOfFunction(name) : Kind.kernel
    if (kind === Kind.copy && fromHost !== toHost) kind = fromHost ? Kind.write : Kind.read
    meaning = {
      name: this.#trace.builder.intern(name),
      stage: / \((Queued|Submitted|Execution)\)$/.exec(tags)?.[1],
      kind,
      direction: name === 'clEnqueueSVMMemcpy' ? Direction.none : undefined,
      role: roleOfFunction(name),
      bytes: Number(/\b(\d{1,15}) bytes/.exec(tags)?.[1]),
      blocking: /\bblocking\b/.test(tags),
    }
    // Sizes in names can make each one different.
    if (this.#meanings.size < 100_000) this.#meanings.set(title, meaning)
    return meaning
  }

  #deviceOf(track: Track | undefined): number {
    const [, , number = '', name, types = ''] = queueTitle.exec(track?.title ?? '') ?? []
    const type = (['gpu', 'cpu', 'accelerator'] as const).find((word) => types.toLowerCase().includes(word))
    const device = {
      id: `${number} ${name ?? ''}`.trim(),
      name: name || 'Unnamed device',
      type: type ?? 'unknown',
    } as const
    return this.#trace.listed('devices', device.id, () => device)
  }

  #describeQueues(): void {
    const { queues, notes, has } = this.#trace.builder
    const declared = this.#tracks.all.filter(({ title }) => queueTitle.test(title))
    const used = this.#tracks.all.filter((track) => track.index !== none && isDeviceTrack(track))
    for (const track of used) {
      const perKernel = typeof track.tid === 'string'
      const order = track.title.startsWith('IOQ')
        ? 'in-order'
        : track.title.startsWith('OOQ')
          ? 'out-of-order'
          : 'unknown'
      queues[track.index] = {
        ...queues[track.index],
        name: perKernel ? `${track.tid}` : `queue ${Math.trunc(Math.abs(Number(track.tid)))}`,
        device: this.#deviceOf(perKernel ? declared[0] : track),
        order,
      }
    }
    if (!used.some(({ tid }) => typeof tid === 'string')) return
    notes.push('This trace was recorded per kernel (-ckt), so each lane is a name, not a queue.')
    if (new Set(declared.map(({ title }) => queueTitle.exec(title)!.slice(2, 4).join())).size > 1) {
      notes.push('It does not say which of its devices ran each command, so there is no verdict.')
      has.kinds = false
    }
  }
}
