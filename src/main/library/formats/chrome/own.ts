import { z } from 'zod'
import { InputError } from '../../../../core/errors.ts'
import {
  CommandFlag,
  Kind,
  Role,
  Status,
  kindNames,
  none,
  storedCode,
  type Trace,
} from '../../../../core/trace/model.ts'
import { directionNames, roleOfFunction } from '../api-kinds.ts'
import { checkHeaderIndices, headerSchema, validated } from '../header-schema.ts'
import { Stamp } from '../imported-trace.ts'
import { ChromeTrace, Tracks, numberOf, textOf, wholeOf, type Dialect, type TraceEvent } from './event.ts'
import { chromeVersion } from './write.ts'

const descriptionSchema = headerSchema
  .pick({ devices: true, queues: true, threads: true, processes: true, regions: true })
  .extend({ kinds: z.boolean(), waitLists: z.boolean(), unrecorded: z.array(z.string()).default([]) })

type Description = z.infer<typeof descriptionSchema>

const kinds = new Map<unknown, number>([
  ...kindNames.map((name) => [name, Kind[name]] as const),
  ['unknown', Kind.kernel],
])

const statusOf = (value: unknown): number => (Number.isInteger(value) ? storedCode(value as number) : Status.complete)

/** The traces that `writeChromeTrace` writes. */
export class OwnDialect implements Dialect {
  readonly format = 'Queuescope Chrome trace'
  done = false
  readonly #trace = new ChromeTrace()
  readonly #tracks = new Tracks(() => ({ queue: none, thread: none }))
  readonly #roles: number[] = []
  #description: Description | undefined

  add(event: TraceEvent): void {
    if (event.ph === 'X' || event.ph === 'i') {
      const { queue, thread } = this.#tracks.of(event)
      if (queue !== none) this.#addCommand(queue, event)
      else if (thread !== none) this.#addCall(thread, event)
      else if (event.cat !== 'region') throw new InputError('This event is on a track that the file does not describe.')
    } else if (event.ph === 'M' && event.name === 'queuescope') this.#describe(event)
    else if (event.ph === 'M' && event.name === 'queuescope_flows') {
      // Flows are half of the file, and only repeat the wait lists. The count shows that no tool has reordered it.
      const { commands, calls } = this.#trace.builder.tables
      this.done = event.args?.after === commands.length + calls.length
    } else if (event.ph === 'M' && event.name === 'thread_name') {
      const { queues, threads } = this.#trace.builder
      const [queue, thread] = [wholeOf(event.args?.queue), wholeOf(event.args?.thread)]
      if (queue < queues.length) this.#tracks.of(event).queue = queue
      if (thread < threads.length) this.#tracks.of(event).thread = thread
    }
  }

  finish(): Trace {
    const trace = this.#trace
    const { devices = [], regions = [] } = this.#description ?? {}
    trace.link({ uniqueIds: true })
    for (const region of regions) {
      const [startNs, endNs] = [trace.timeOf(region.startNs / 1000), trace.timeOf(region.endNs / 1000)]
      const [firstCommand, endCommand] = [trace.commandFrom(region.firstCommand), trace.commandFrom(region.endCommand)]
      if (endNs >= startNs) trace.builder.regions.push({ ...region, startNs, endNs, firstCommand, endCommand })
    }
    trace.builder.notes.push(
      'A Chrome trace holds no buffers or raw timestamps, so some rules stay silent. A .qscope file keeps everything.',
    )
    // The times are on one axis already, but only as well as the recording's clocks were fitted.
    return { ...trace.finish(), devices }
  }

  #describe({ args }: TraceEvent): void {
    if (this.#description) throw new InputError('The file describes its run twice.')
    if (numberOf(args?.version) > chromeVersion) throw new InputError('A newer Queuescope wrote this trace.')
    const description = (this.#description = validated(descriptionSchema, args))
    checkHeaderIndices(description)
    for (const list of ['devices', 'queues', 'threads', 'processes'] as const) {
      for (const item of description[list]) this.#trace.listed(list, item, () => item)
    }
    for (const name of description.unrecorded) this.#trace.noteUnrecorded(name)
    Object.assign(this.#trace.builder.has, { kinds: description.kinds, waitLists: description.waitLists })
  }

  #addCommand(queue: number, { ph, cat, name, ts, dur, args }: TraceEvent): void {
    const trace = this.#trace
    const kind = kinds.get(cat)
    const id = wholeOf(args?.id)
    if (!args || kind === undefined || Number.isNaN(id)) throw new InputError('This command lacks its kind or its id.')
    const command = trace.addCommand(kind, queue, trace.builder.intern(textOf(name)), id)
    const { bytes, flags, direction, status } = trace.builder.tables.commands.columns
    bytes[command] = wholeOf(args.bytes)
    status[command] = statusOf(args.status)
    if (args.global_size) trace.setLaunch(command, textOf(args.global_size), textOf(args.local_size))
    if (args.blocking === true) flags[command] |= CommandFlag.blocking
    if (args.host_memory === 'pinned') flags[command] |= CommandFlag.pinned
    if (args.host_memory === 'pageable') flags[command] |= CommandFlag.pageable
    if (args.direction) direction[command] = Math.max((directionNames as readonly unknown[]).indexOf(args.direction), 0)
    for (const awaited of Array.isArray(args.waits_on) ? args.waits_on : []) {
      if (!Number.isSafeInteger(awaited)) throw new InputError('waits_on must list ids.')
      trace.addWait(awaited)
    }
    trace.setTime(command, Stamp.queued, trace.timeOf(numberOf(args.queued)))
    trace.setTime(command, Stamp.submit, trace.timeOf(numberOf(args.submitted)))
    if (ph !== 'X') return
    const startNs = trace.timeOf(numberOf(ts))
    trace.setTime(command, Stamp.start, startNs)
    trace.setTime(command, Stamp.end, trace.endOf(startNs, numberOf(dur)))
  }

  #addCall(thread: number, { name, ts, dur, args }: TraceEvent): void {
    const trace = this.#trace
    const enterNs = trace.timeOf(numberOf(ts))
    const exitNs = trace.endOf(enterNs, numberOf(dur))
    if (Number.isNaN(exitNs)) throw new InputError('This call has no usable ts and dur.')
    const string = trace.builder.intern(textOf(name))
    const role = (this.#roles[string] ??= roleOfFunction(textOf(name)))
    const id = wholeOf(args?.id)
    const call = trace.addCall(
      id >= 0 ? Role.other : role,
      string,
      thread,
      enterNs,
      args?.unfinished ? NaN : exitNs,
      id,
    )
    trace.builder.tables.calls.columns.status[call] = Math.min(statusOf(args?.error), 0)
  }
}
