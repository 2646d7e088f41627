import { readdirSync, statSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { RowHeap } from '../../../core/columns/heap.ts'
import { InputError } from '../../../core/errors.ts'
import { TraceBuilder } from '../../../core/trace/builder.ts'
import { headerOf } from '../../../core/trace/finish.ts'
import { MemorySink } from '../../../core/trace/memory-sink.ts'
import type { TraceHeader } from '../../../core/trace/header.ts'
import type { Trace } from '../../../core/trace/model.ts'
import { missingRanksNote } from '../../../core/trace/ranks.ts'
import { blockRows, type TraceSink } from '../../../core/trace/source.ts'
import { formatCount } from '../../../core/units.ts'
import { readControl } from '../stream/control.ts'
import { RecordType, streamExtension } from '../stream/format.ts'
import { placeOf } from '../stream/identity.ts'
import { StreamReader } from '../stream/reader.ts'
import { DamagedRecord, wholeNumberOf, type RecordCursor } from '../stream/record.ts'
import { HostClock, longestRunNs } from './host-clock.ts'
import { Hosts } from './hosts.ts'
import { ProcessIngest } from './process.ts'
import { RangeNames } from './ranges.ts'

interface Stream {
  readonly reader: StreamReader
  readonly folder: string
  readonly bytes: number
  /** From its host's clock to the trace's. */
  shiftNs: number
  isRemote: boolean
  isRank: boolean
  commandCount: number
  process?: ProcessIngest
  ended: boolean
}

/** One process's records may get this far ahead of another's in the trace. */
const leadNs = 20e6
/**
 * A rank keeps its turn until its commands have ended, or it has had this many. By its next turn, those of hundreds of
 * other ranks would have pushed the unfinished ones out of memory, and every segment would have to carry them.
 */
const longestTurn = 8192
const rankLeadNs = 5e6

/** Turns the record streams in some folders into a trace, while they are written or afterwards, in bounded memory. */
export class Ingest {
  readonly builder: TraceBuilder
  /** Why some records could not be read. The trace's notes say so too. */
  problem: string | undefined
  readonly #folders: string[]
  readonly #hosts = new Hosts()
  readonly #rangeNames: RangeNames
  readonly #streams: Stream[] = []
  readonly #paths = new Set<string>()
  readonly #processes: ProcessIngest[] = []
  /** It looks for blocks to write after this many records, which is far fewer than fill one. */
  readonly #recordsPerWrite: number
  #recordsToWrite = 1

  constructor(folder: string, sink: TraceSink, rowsInBlock = blockRows) {
    this.#folders = [folder]
    this.builder = new TraceBuilder(sink, rowsInBlock)
    this.#rangeNames = new RangeNames(this.builder)
    this.#recordsPerWrite = Math.ceil(rowsInBlock / 16)
    const has = { waitLists: true, buffers: true, synchronization: true, eventLifetimes: true, everyCall: true }
    Object.assign(this.builder.has, has, { memoryLifetimes: true })
  }

  /** Another rank's recording, which joins the same trace. */
  addFolder(folder: string): void {
    this.#folders.push(folder)
  }

  /**
   * Reads what the streams hold, roughly in order of time, and pauses after each chunk. It may be left there, and a
   * later call goes on. `live`: the recorders may still be writing. The pages that another host is writing reach
   * this one in any order, so its streams are then left for later, unless `all` is set.
   */
  *read(live: boolean, all = !live): Generator<void> {
    for (const folder of this.#folders) this.#findStreams(folder, live)
    const reachedNs = ({ reader, shiftNs }: Stream) => reader.reachedNs + shiftNs
    const turns = new RowHeap()
    this.#streams.forEach((stream, i) => stream.ended || (stream.isRemote && !all) || turns.push(reachedNs(stream), i))
    while (turns.size > 0) {
      const i = turns.pop()
      if (!this.#takeTurn(this.#streams[i], live, turns.leastKey)) continue
      turns.push(reachedNs(this.#streams[i]), i)
      yield
    }
  }

  /** Reads all that is left, once the recorders have ended. */
  drain(): this {
    const controls = new Map(this.#folders.map((folder) => [folder, readControl(folder)]))
    const programGoesOn = controls.values().some((control) => control?.state === 'ended')
    this.read(programGoesOn, true).forEach(() => {})
    for (const { folder, process, shiftNs } of this.#streams) {
      const control = controls.get(folder)
      const shift = control?.state === 'ended' ? this.#hosts.shiftFor(control.wallOffsetNs, BigInt(shiftNs)) : null
      const endNs = shift === null ? NaN : Number(control!.changedAt + shift - this.builder.hostOrigin)
      // A damaged control file may give a time that no axis holds.
      if (Math.abs(endNs) <= longestRunNs) process?.cutOff(endNs)
      else process?.ranges.setRecording(false, NaN)
    }
    return this
  }

  /** Of streams that no longer grow. */
  get shareRead(): number {
    const total = (bytesOf: (stream: Stream) => number) => this.#streams.reduce((sum, one) => sum + bytesOf(one), 0)
    return Math.min(total(({ reader }) => reader.position) / total(({ bytes }) => bytes), 1)
  }

  /** Lets the sink's readers see the trace so far. `now` is the host's clock, if the recording goes on or was cut off. */
  publish(now?: bigint): TraceHeader {
    this.builder.stoppedNs = now === undefined ? NaN : this.#sinceOrigin(now)
    const described = this.#hosts.describeIn(headerOf(this.builder))
    const found = { ...described, notes: [missingRanksNote(described) ?? [], described.notes].flat() }
    const missing = this.#processes.some(({ objects }) => objects.unknown.count > 0)
    const header = missing ? { ...found, has: { ...found.has, everyCall: false } } : found
    this.builder.publish(header)
    return header
  }

  /** Rises whenever a command is enqueued or ends. */
  get progress(): number {
    return this.#processes.reduce((sum, { objects }) => sum + objects.events.ended, this.builder.tables.commands.length)
  }

  /** How long the longest blocking call or loop of polls in progress has lasted; negative if there is none. */
  blockedNs(now: bigint): number {
    const nowNs = this.#sinceOrigin(now)
    return (
      nowNs - this.#processes.reduce((first, { threads }) => Math.min(first, threads.blockedSince(nowNs)), Infinity)
    )
  }

  #sinceOrigin(now: bigint): number {
    return Number(this.#hosts.fromOwnClock(now) - this.builder.hostOrigin)
  }

  #findStreams(folder: string, live: boolean): void {
    for (const name of readdirSync(folder).sort()) {
      const path = join(folder, name)
      if (!name.endsWith(streamExtension) || this.#paths.has(path)) continue
      this.#paths.add(path)
      const stream = {
        reader: new StreamReader(path),
        folder,
        bytes: statSync(path).size,
        shiftNs: 0,
        isRemote: false,
        isRank: false,
        commandCount: 0,
        ended: false,
      }
      this.#streams.push(stream)
      // This stops at its first call, whose time gives the stream its turn.
      this.#readChunk(stream, live, -Infinity)
    }
  }

  /** A stream's first record says where its process ran. */
  #beginProcess(stream: Stream, record: RecordCursor): ProcessIngest {
    const { at } = record
    record.at += 2
    const pairs = record.type === RecordType.process && record.wordsLeft > 0 ? record.pairs() : {}
    record.at = at
    const [host, place] = [this.#hosts.of(pairs), placeOf(pairs)]
    const { builder } = this
    const process = new ProcessIngest(
      builder,
      this.#rangeNames,
      new HostClock(builder, host?.shiftNs ?? 0n),
      stream.reader.pid!,
    )
    const index = this.#processes.push(process) - 1
    const forkedFrom = wholeNumberOf(pairs.forkedFrom)
    if (forkedFrom) {
      builder.processes[index] = { ...builder.processes[index], forkedFrom }
      process.objects.inheritFrom(() => this.#parentOf(index)?.objects)
    }
    if (!host) return process
    builder.processes[index] = { ...builder.processes[index], host: host.name, ...place }
    builder.processTimes[index] = { shiftNs: host.shiftNs }
    if (place || !host.isFirst) process.objects.deviceIdSuffix = `@${host.name}${place ? `/${place.rank}` : ''}`
    Object.assign(stream, {
      shiftNs: Number(host.shiftNs),
      isRank: Boolean(place),
      isRemote: pairs.host !== hostname(),
    })
    return process
  }

  #parentOf(child: number): ProcessIngest | undefined {
    const { processes } = this.builder
    const { forkedFrom, host } = processes[child]
    return this.#processes[processes.findIndex((other) => other.pid === forkedFrom && other.host === host)]
  }

  #writeOldBlocks(): void {
    this.#recordsToWrite = this.#recordsPerWrite
    if (!this.builder.hasOldBlocks) return
    for (const process of this.#processes) process.pinOpenCalls('pin')
    this.builder.writeOldBlocks()
    for (const process of this.#processes) process.pinOpenCalls('unpin')
  }

  /** Says whether the stream may have more. `othersNs` is how far the next stream has been read. */
  #takeTurn(stream: Stream, live: boolean, othersNs: number): boolean {
    if (!stream.isRank) return this.#readChunk(stream, live, othersNs + leadNs)
    const { commands } = this.builder.tables
    const { events } = stream.process!.objects
    const first = commands.length
    const isBusy = () =>
      commands.length - first < longestTurn && stream.commandCount + commands.length - first > events.ended
    let more
    do more = this.#readChunk(stream, live, othersNs + rankLeadNs, isBusy)
    while (more && isBusy())
    stream.commandCount += commands.length - first
    return more
  }

  #readChunk(stream: Stream, live: boolean, untilNs: number, goesOn?: () => boolean): boolean {
    try {
      return stream.reader.readChunk(
        live,
        untilNs - stream.shiftNs,
        (record) => {
          stream.process ??= this.#beginProcess(stream, record)
          stream.process.take(record)
          if (--this.#recordsToWrite === 0) this.#writeOldBlocks()
        },
        goesOn,
      )
    } catch (error) {
      if (!(error instanceof DamagedRecord || error instanceof InputError)) throw error
      const damage = `The recording is damaged at byte ${formatCount(stream.reader.position)}.`
      this.problem = `${error instanceof InputError ? error.message : damage} What came before is kept.`
      if (!this.builder.notes.includes(this.problem)) this.builder.notes.push(this.problem)
      this.builder.has.everyCall = this.builder.has.eventLifetimes = false
      stream.process?.threads.abandonOpenCalls()
      stream.ended = true
      return false
    }
  }
}

/** The trace of a small recording that has ended and is not to be stored. */
export function ingestIntoMemory(folder: string, stoppedAt?: bigint, rowsInBlock?: number): Trace {
  const sink = new MemorySink()
  new Ingest(folder, sink, rowsInBlock).drain().publish(stoppedAt)
  return sink.trace()
}
