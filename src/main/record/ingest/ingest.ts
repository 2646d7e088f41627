import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { InputError } from '../../../core/errors.ts'
import { TraceBuilder } from '../../../core/trace/builder.ts'
import { finishTrace } from '../../../core/trace/finish.ts'
import type { Trace } from '../../../core/trace/model.ts'
import { formatCount } from '../../../core/units.ts'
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

/** Turns the record streams in one folder into a trace, while they are written or afterwards. */
export class Ingest {
  readonly builder = new TraceBuilder()
  /** Why some records could not be read. The trace's notes say so too. */
  problem: string | undefined
  readonly #folder: string
  readonly #clock = new HostClock(this.builder)
  readonly #streams = new Map<string, Stream>()

  constructor(folder: string) {
    this.#folder = folder
    const has = { waitLists: true, buffers: true, synchronization: true, eventLifetimes: true, everyCall: true }
    Object.assign(this.builder.has, has)
  }

  /** Reads a chunk of each stream, and says whether any had more. `live`: the recorders may still be writing. */
  advance(live: boolean): boolean {
    for (const name of readdirSync(this.#folder).sort()) {
      if (!name.endsWith(streamExtension) || this.#streams.has(name)) continue
      this.#streams.set(name, { reader: new StreamReader(join(this.#folder, name)), ended: false })
    }
    let more = false
    for (const stream of this.#streams.values()) if (!stream.ended && this.#advance(stream, live)) more = true
    return more
  }

  /** Reads all that is left, once the recorders have ended. */
  drain(): this {
    while (this.advance(false));
    return this
  }

  /** The trace so far. `now` is the host's clock, if the recording goes on or was cut off. */
  trace(now?: bigint): Trace {
    this.builder.stoppedNs = now === undefined ? NaN : Number(now - this.builder.hostOrigin)
    const trace = finishTrace(this.builder)
    const strangers = this.#processes.some(({ objects }) => objects.strangers.count > 0)
    return strangers ? { ...trace, has: { ...trace.has, everyCall: false } } : trace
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

  get #processes(): ProcessIngest[] {
    return [...this.#streams.values()].flatMap(({ process }) => process ?? [])
  }

  #advance(stream: Stream, live: boolean): boolean {
    try {
      return stream.reader.readChunk(live, (record) => {
        stream.process ??= new ProcessIngest(this.builder, this.#clock, stream.reader.pid!)
        stream.process.take(record)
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
