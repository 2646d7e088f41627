import type { TraceBuilder } from '../../../core/trace/builder.ts'
import type { Region } from '../../../core/trace/header.ts'
import { formatCount } from '../../../core/units.ts'
import { RangeStep } from '../stream/format.ts'
import { DamagedRecord, type RecordCursor } from '../stream/record.ts'
import type { Threads, ThreadState } from './threads.ts'

// These keep the header small when a program puts a counter into each name, or never closes its ranges.
const mostNames = 1000
const mostNamesInSets = 1 << 18
const mostOpenRanges = 1 << 16
const tooManyNames = `After ${formatCount(mostNames)} different names of NVTX ranges, the numbers in new names read N.`
const tooManyOpen = `NVTX ranges were left out while ${formatCount(mostOpenRanges)} others were open.`

interface RangeName {
  /** In the trace's strings. */
  readonly string: number
  readonly domain: string
  /** The header's entry, once a range has had this name. */
  region?: { -readonly [Field in keyof Region]-?: Region[Field] }
  openCount: number
  lastEndNs: number
}

/** The names of one trace's ranges, and the sets of them that were open together. */
export class RangeNames {
  readonly #builder: TraceBuilder
  readonly #names = new Map<string, RangeName>()
  readonly #sets = new Map([['', 0]])
  #namesInSets = 0

  constructor(builder: TraceBuilder) {
    this.#builder = builder
  }

  /** The domain is part of a name only where another domain has used the same text. */
  named(text: string, domain: string): RangeName {
    let name = text || 'unnamed'
    if ((this.#names.get(name)?.domain ?? domain) !== domain) name = `${domain || 'default'}:${name}`
    if (!this.#names.has(name) && this.#names.size >= mostNames) {
      this.note(tooManyNames)
      name = name.replace(/\d+/g, 'N')
      if (!this.#names.has(name) && this.#names.size >= 2 * mostNames) name = 'other names'
    }
    if (!this.#names.has(name))
      this.#names.set(name, { string: this.#builder.intern(name), domain, openCount: 0, lastEndNs: -Infinity })
    return this.#names.get(name)!
  }

  setOf(open: ReadonlyMap<RangeName, unknown>): number {
    let key = ''
    if (this.#namesInSets < mostNamesInSets || open.size < 64) for (const { string } of open.keys()) key += `${string},`
    const known = this.#sets.get(key)
    if (known !== undefined && (known > 0 || open.size === 0)) return known
    if (this.#namesInSets >= mostNamesInSets) {
      this.note('NVTX ranges overlap in too many ways, so some later commands belong to no region.')
      return 0
    }
    this.#namesInSets += open.size
    this.#sets.set(key, this.#builder.regionSets.push(Array.from(open.keys(), ({ string }) => string)) - 1)
    return this.#sets.get(key)!
  }

  note(sentence: string): void {
    if (!this.#builder.notes.includes(sentence)) this.#builder.notes.push(sentence)
  }
}

interface OpenRange {
  readonly name: RangeName
  readonly thread: ThreadRanges
  startNs: number
  firstCommand: number
  /** Its thread's `commandCount` as it began. */
  commandsBefore: number
}

interface ThreadRanges {
  readonly state: ThreadState
  /** By domain. A range that could not be kept is null. */
  readonly stacks: (OpenRange | null)[][]
  /** How often each name is open, the outermost first, and since when. */
  readonly open: Map<RangeName, { count: number; readonly sinceNs: number; readonly commandsBefore: number }>
  /** Null after a change, until a command asks. */
  set: number | null
  /** How many it has enqueued in ranges. */
  commandCount: number
}

/** One process's NVTX ranges and marks. A range is its starting thread's, and becomes a row when it ends. */
export class Ranges {
  readonly #builder: TraceBuilder
  readonly #names: RangeNames
  readonly #threads: Threads
  readonly #ofThread = new Map<ThreadState, ThreadRanges>()
  readonly #open = new Set<OpenRange>()
  readonly #started = new Map<number, OpenRange>()
  #recording = true

  constructor(builder: TraceBuilder, names: RangeNames, threads: Threads) {
    this.#builder = builder
    this.#names = names
    this.#threads = threads
  }

  /** Returns the region set of the command that this thread has just enqueued. */
  enqueued(state: ThreadState): number {
    const thread = this.#open.size > 0 ? this.#ofThread.get(state) : undefined
    if (!thread) return 0
    thread.commandCount++
    return (thread.set ??= this.#names.setOf(thread.open))
  }

  /** The record is at its key. */
  take(state: ThreadState, step: number, timeNs: number, record: RecordCursor): void {
    if (Number.isNaN(timeNs)) throw new DamagedRecord()
    const key = record.next()
    if (!this.#ofThread.has(state))
      this.#ofThread.set(state, { state, stacks: [], open: new Map(), set: 0, commandCount: 0 })
    const thread = this.#ofThread.get(state)!
    // A child process may close what its parent opened.
    if (step === RangeStep.pop) return this.#close(thread.stacks[key]?.pop(), timeNs)
    if (step === RangeStep.end) {
      this.#close(this.#started.get(key), timeNs)
      return void this.#started.delete(key)
    }
    const [text = '', domain = ''] = record.text()
    const range = { name: this.#names.named(text, domain), thread, ...this.#beginning(thread, timeNs) }
    if (step === RangeStep.mark) return void (this.#recording && this.#addRow(range, timeNs, true))
    const kept = this.#begin(range)
    if (step === RangeStep.push) (thread.stacks[key] ??= []).push(kept ? range : null)
    else if (step !== RangeStep.start) throw new DamagedRecord()
    else if (kept) this.#started.set(key, range)
  }

  /** A pause cuts the open ranges in two. A time of NaN says that they never ended. */
  setRecording(recording: boolean, timeNs: number): void {
    if (recording === this.#recording) return
    this.#recording = recording
    for (const range of this.#open) {
      if (!recording) this.#leave(range, timeNs)
      else this.#enter(Object.assign(range, this.#beginning(range.thread, timeNs)))
    }
  }

  /** A command that the driver refuses can no longer be taken back once a range has counted it. */
  #commandCount(): number {
    return (this.#threads.regionEdge = this.#builder.tables.commands.length)
  }

  #beginning({ commandCount }: ThreadRanges, startNs: number) {
    return { startNs, firstCommand: this.#commandCount(), commandsBefore: commandCount }
  }

  #begin(range: OpenRange): boolean {
    if (this.#open.size >= mostOpenRanges) {
      this.#names.note(tooManyOpen)
      return false
    }
    this.#open.add(range)
    if (this.#recording) this.#enter(range)
    return true
  }

  #close(range: OpenRange | null | undefined, timeNs: number): void {
    if (range && this.#open.delete(range) && this.#recording) this.#leave(range, timeNs)
  }

  #enter({ name, thread, startNs, firstCommand, commandsBefore }: OpenRange): void {
    if (!name.region) {
      const first = { thread: thread.state.index, startNs, endNs: NaN, firstCommand, endCommand: firstCommand }
      name.region = {
        name: this.#builder.strings[name.string],
        measured: false,
        ...first,
        rangeCount: 0,
        rangesNs: 0,
        commandCount: 0,
      }
      this.#builder.regions.push(name.region)
    }
    const { region } = name
    region.startNs = Math.min(region.startNs, startNs)
    region.endNs = NaN
    region.rangeCount++
    name.openCount++
    const open = thread.open.get(name)
    if (open) return void open.count++
    thread.open.set(name, { count: 1, sinceNs: startNs, commandsBefore })
    thread.set = null
  }

  #leave(range: OpenRange, timeNs: number): void {
    const { name, thread } = range
    const region = name.region!
    const endNs = Math.max(timeNs, range.startNs)
    this.#addRow(range, endNs, false)
    // Another process's records may have been read ahead.
    name.lastEndNs = Math.max(name.lastEndNs, endNs)
    if (--name.openCount === 0) Object.assign(region, { endNs: name.lastEndNs, endCommand: this.#commandCount() })
    const open = thread.open.get(name)!
    if (--open.count > 0) return
    region.rangesNs += Math.max(endNs - open.sinceNs, 0) || 0
    region.commandCount += thread.commandCount - open.commandsBefore
    thread.open.delete(name)
    thread.set = null
  }

  #addRow({ name, thread, startNs, firstCommand, commandsBefore }: OpenRange, endNs: number, mark: boolean): void {
    const { tables, survey } = this.#builder
    tables.ranges.add()
    const { columns, last: at } = tables.ranges
    columns.name[at] = name.string
    columns.thread[at] = thread.state.index
    columns.mark[at] = +mark
    columns.startNs[at] = startNs
    columns.endNs[at] = endNs
    columns.firstCommand[at] = firstCommand
    columns.endCommand[at] = this.#commandCount()
    columns.commandCount[at] = thread.commandCount - commandsBefore
    survey.addHostTime(startNs)
    survey.addHostTime(endNs)
  }
}
