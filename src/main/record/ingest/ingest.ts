import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { RowHeap } from '../../../core/columns/heap.ts'
import { InputError } from '../../../core/errors.ts'
import { TraceBuilder } from '../../../core/trace/builder.ts'
import { headerOf } from '../../../core/trace/finish.ts'
import { MemorySink } from '../../../core/trace/memory-sink.ts'
import type { Trace, TraceHeader } from '../../../core/trace/model.ts'
import { blockRows, type TraceSink } from '../../../core/trace/source.ts'
import { formatCount } from '../../../core/units.ts'
import { readControl } from '../stream/control.ts'
import { streamExtension } from '../stream/format.ts'
import { StreamReader } from '../stream/reader.ts'
import { DamagedRecord } from '../stream/record.ts'
import { HostClock } from './host-clock.ts'
import { ProcessIngest } from './process.ts'

interface Stream {
  readonly reader: StreamReader
  process?: ProcessIngest
  ended: boolean
}

/** One process's records may get this far ahead of another's in the trace. */
const leadNs = 20e6

/** Turns the record streams in one folder into a trace, while they are written or afterwards, in bounded memory. */
export class Ingest {
  readonly builder: TraceBuilder
  /** Why some records could not be read. The trace's notes say so too. */
  problem: string | undefined
  readonly #folder: string
  readonly #clock: HostClock
  readonly #streams: Stream[] = []
  readonly #names = new Set<string>()
  readonly #processes: ProcessIngest[] = []
  /** It looks for blocks to write after this many records, which is far fewer than fill one. */
  readonly #recordsPerWrite: number
  #recordsToWrite = 1

  constructor(folder: string, sink: TraceSink, rowsInBlock = blockRows) {
    this.#folder = folder
    this.builder = new TraceBuilder(sink, rowsInBlock)
    this.#clock = new HostClock(this.builder)
    this.#recordsPerWrite = Math.ceil(rowsInBlock / 16)
    const has = { waitLists: true, buffers: true, synchronization: true, eventLifetimes: true, everyCall: true }
    Object.assign(this.builder.has, has, { memoryLifetimes: true })
  }

  /**
   * Reads what the streams hold, roughly in order of time, and pauses after each chunk. It may be left there, and a
   * later call goes on. `live`: the recorders may still be writing.
   */
  *read(live: boolean): Generator<void> {
    for (const name of readdirSync(this.#folder).sort()) {
      if (!name.endsWith(streamExtension) || this.#names.has(name)) continue
      this.#names.add(name)
      const stream = { reader: new StreamReader(join(this.#folder, name)), ended: false }
      this.#streams.push(stream)
      // This stops at its first call, whose time gives the stream its turn.
      this.#readChunk(stream, live, -Infinity)
    }
    const turns = new RowHeap()
    this.#streams.forEach(({ reader, ended }, i) => ended || turns.push(reader.reachedNs, i))
    while (turns.size > 0) {
      const i = turns.pop()
      if (!this.#readChunk(this.#streams[i], live, turns.leastKey + leadNs)) continue
      turns.push(this.#streams[i].reader.reachedNs, i)
      yield
    }
  }

  /** Reads all that is left, once the recorders have ended. */
  drain(): this {
    const control = readControl(this.#folder)
    const programGoesOn = control?.state === 'ended'
    this.read(programGoesOn).forEach(() => {})
    if (!programGoesOn) return this
    for (const process of this.#processes) process.cutOff(Number(control.changedAt - this.builder.hostOrigin))
    return this
  }

  /** Lets the sink's readers see the trace so far. `now` is the host's clock, if the recording goes on or was cut off. */
  publish(now?: bigint): TraceHeader {
    this.builder.stoppedNs = now === undefined ? NaN : Number(now - this.builder.hostOrigin)
    const found = headerOf(this.builder)
    const missing = this.#processes.some(({ objects }) => objects.unknown.count > 0)
    const header = missing ? { ...found, has: { ...found.has, everyCall: false } } : found
    this.builder.publish(header)
    return header
  }

  /** Rises whenever a command is enqueued or ends. */
  get progress(): number {
    return this.#processes.reduce((sum, { objects }) => sum + objects.events.ended, this.builder.tables.commands.length)
  }

  /** How long the longest blocking call in progress has lasted; negative if there is none. */
  blockedNs(now: bigint): number {
    const since = this.#processes.reduce((first, { threads }) => Math.min(first, threads.blockedSince()), Infinity)
    return Number(now - this.builder.hostOrigin) - since
  }

  #writeOldBlocks(): void {
    this.#recordsToWrite = this.#recordsPerWrite
    if (!this.builder.hasOldBlocks) return
    for (const process of this.#processes) process.pinOpenCalls('pin')
    this.builder.writeOldBlocks()
    for (const process of this.#processes) process.pinOpenCalls('unpin')
  }

  /** Says whether the stream may have more. */
  #readChunk(stream: Stream, live: boolean, untilNs: number): boolean {
    try {
      return stream.reader.readChunk(live, untilNs, (record) => {
        if (!stream.process) {
          stream.process = new ProcessIngest(this.builder, this.#clock, stream.reader.pid!)
          this.#processes.push(stream.process)
        }
        stream.process.take(record)
        if (--this.#recordsToWrite === 0) this.#writeOldBlocks()
      })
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
