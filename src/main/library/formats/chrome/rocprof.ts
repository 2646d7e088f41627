import { Kind, Role, type KindName, type Trace } from '../../../../core/trace/model.ts'
import { plural } from '../../../../core/units.ts'
import { Stamp } from '../imported-trace.ts'
import { ChromeTrace, keyOf, numberOf, textOf, type Dialect, type TraceEvent } from './event.ts'

// rocprof uses `pid` for the sort of event: 0 is the user's ranges, 1 copies, 2 to 4 host calls, and the rest devices.
const copyPid = 1
const firstDevicePid = 5

/** The runtime's names for what is no kernel. */
const operations: readonly (readonly [RegExp, KindName])[] = [
  [/^CopyHostToDevice/, 'write'],
  [/^CopyDeviceToHost/, 'read'],
  [/^(Copy(Device|Host|Image|Buffer)|async-copy)/, 'copy'],
  [/^Fill(Buffer|Image)$/, 'fill'],
  [/^(Marker|InternalMarker|<barrier packet>)$/, 'marker'],
]

const labelOf = (value: unknown) => (value === undefined ? undefined : String(keyOf(value)))

/** The `results.json` of AMD's rocprof. */
export class RocprofDialect implements Dialect {
  readonly format = 'rocprof'
  readonly #trace = new ChromeTrace()
  /** A copy that was traced at the HSA level names no device, so it is placed at the end. */
  readonly #unplaced: TraceEvent[] = []
  #broken = 0

  add(event: TraceEvent): void {
    if (event.ph !== 'X') return
    const pid = numberOf(event.pid)
    const device = labelOf(event.args?.['dev-id'] ?? event.args?.['gpu-id'])
    if (pid !== copyPid && !(pid >= firstDevicePid)) this.#addCall(event)
    else if (device === undefined) this.#unplaced.push(event)
    else this.#addCommand(event, `GPU ${device}`)
  }

  finish(): Trace {
    const { devices, notes, has } = this.#trace.builder
    const isAmbiguous = devices.length > 1 && this.#unplaced.length > 0
    const device = isAmbiguous ? 'Copies' : (devices.at(0)?.name ?? 'GPU')
    for (const event of this.#unplaced) this.#addCommand(event, device)
    has.kinds = !isAmbiguous
    if (isAmbiguous) notes.push('This trace does not say which device a copy belongs to, so it gets no verdict.')
    notes.push('This trace records no queue order, wait lists or buffers, so the rules that need them stay silent.')
    if (this.#broken > 0) notes.push(`Skipped ${plural(this.#broken, 'event')} without a usable start and end.`)
    this.#trace.link({ uniqueIds: false })
    return this.#trace.finish()
  }

  /** `ts` and `dur` are cut to whole microseconds, and the arguments have the nanoseconds. */
  #timesOf({ ts, dur, args }: TraceEvent): [startNs: number, endNs: number] | null {
    const trace = this.#trace
    const [begin, end] = [args?.BeginNs, args?.EndNs].map((digits) => trace.timeOfNanoseconds(textOf(digits)))
    const startNs = end >= begin ? begin : trace.timeOf(numberOf(ts))
    const endNs = end >= begin ? end : trace.endOf(startNs, numberOf(dur))
    if (!Number.isNaN(endNs)) return [startNs, endNs]
    this.#broken++
    return null
  }

  #process({ args }: TraceEvent): number {
    const pid = numberOf(args?.pid) >>> 0
    return this.#trace.listed('processes', pid, () => ({ pid, name: `process ${pid}` }))
  }

  #addCall(event: TraceEvent): void {
    const times = this.#timesOf(event)
    if (!times) return
    const process = this.#process(event)
    const name = `thread ${keyOf(event.tid)}`
    const thread = this.#trace.listed('threads', `${process} ${name}`, () => ({ name, process }))
    this.#trace.addCall(Role.other, this.#trace.builder.intern(textOf(event.name)), thread, ...times)
  }

  #addCommand(event: TraceEvent, deviceName: string): void {
    const times = this.#timesOf(event)
    if (!times) return
    const trace = this.#trace
    const name = textOf(event.name)
    const isCopy = numberOf(event.pid) === copyPid
    const kind = operations.find(([pattern]) => pattern.test(name))?.[1] ?? (isCopy ? 'copy' : 'kernel')
    const [stream, hardwareQueue] = [labelOf(event.args?.['stream-id']), labelOf(event.args?.['queue-id'])]
    const queueName = stream ? `stream ${stream}` : hardwareQueue ? `queue ${hardwareQueue}` : 'copies'
    const process = this.#process(event)
    const device = trace.listed('devices', deviceName, () => ({ id: deviceName, name: deviceName, type: 'gpu' }))
    const queue = trace.listed('queues', `${process} ${device} ${queueName}`, () => {
      return { name: queueName, device, process, order: 'unknown' }
    })
    // The file lists copies and kernels apart. Their starts put them in order.
    const command = trace.addCommand(Kind[kind], queue, trace.builder.intern(name), times[0])
    trace.setTime(command, Stamp.start, times[0])
    trace.setTime(command, Stamp.end, times[1])
  }
}
