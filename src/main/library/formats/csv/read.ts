import { InputError } from '../../../../core/errors.ts'
import { tooMany } from '../../../../core/limits.ts'
import { CommandFlag, Kind, Role, Status, kindNames, type Trace } from '../../../../core/trace/model.ts'
import { directionNames, usualFunctions } from '../api-kinds.ts'
import { ImportedTrace, Stamp } from '../imported-trace.ts'
import { importLimits } from '../limits.ts'
import { quoted } from '../refusal.ts'
import type { Source } from '../source.ts'
import { nameOfLabel, stampColumns, unguardFormula } from './columns.ts'
import { fitsSpreadsheet, readTimestamp, readWhole, roundingAdvice } from './numbers.ts'
import { readRows, type Header, type Notation } from './rows.ts'

const orders = ['in-order', 'out-of-order', 'unknown'] as const
const deviceTypes = ['gpu', 'cpu', 'accelerator', 'unknown'] as const
const truths = ['false', 'true', '0', '1', 'no', 'yes'] as const
const hostMemories = ['pinned', 'pageable'] as const
/** So many long timestamps that all end in zeros are no accident. */
const enoughRounded = 4

function choose(column: string, cell: string, choices: readonly string[]): number {
  let choice = choices.indexOf(cell)
  if (choice < 0) choice = choices.indexOf(cell.toLowerCase().replace(/[ _]/g, '-'))
  if (choice < 0) throw new InputError(`${column} is ${quoted(cell)}. It must be one of: ${choices.join(', ')}.`)
  return choice
}

const isTrue = (column: string, cell: string) => cell !== '' && choose(column, cell, truths) % 2 === 1

const cellAt = (cells: readonly string[], place: number) => (place < 0 ? '' : cells[place].trim())

const textAt = (cells: readonly string[], place: number) => unguardFormula(cellAt(cells, place))

/** A data frame may write queue 1 as `1.0` in some rows, and it is still the same queue. */
function labelAt(cells: readonly string[], place: number): string {
  const text = textAt(cells, place)
  if (text === '') return text
  const number = text.normalize('NFKC')
  return /^\d[\d.e+]*$/i.test(number) && Number.isSafeInteger(Number(number)) ? `${Number(number)}` : text.normalize()
}

/** Turns the rows of one repetition into a trace. */
class RepetitionReader {
  readonly #trace = new ImportedTrace()
  readonly #at: Header
  readonly #notation: Notation
  readonly #stampPlaces: readonly number[]
  /** By the queue's cell; each with the other cells that told it apart. */
  readonly #queues = new Map<string, { cells: readonly string[]; queue: number }>()
  readonly #queuePlaces: readonly number[]
  readonly #stamp = { seconds: 0, ns: 0 }
  #hostSeconds = NaN
  #longStamps = 0
  #roundedStamps = 0

  constructor(header: Header, notation: Notation) {
    this.#notation = notation
    this.#at = header
    this.#stampPlaces = stampColumns.map((name) => header[name])
    this.#queuePlaces = [header.device, header.device_id, header.process, header.queue_order].filter((at) => at >= 0)
  }

  add(cells: readonly string[]): void {
    const at = this.#at
    const trace = this.#trace
    const { builder } = trace
    const kind = this.#kindOf(cellAt(cells, at.kind))
    const queue = this.#queueOf(cells)
    const id = at.id < 0 ? builder.tables.commands.length : readWhole('id', cellAt(cells, at.id), this.#notation)
    const name = textAt(cells, at.name) || kindNames[kind]
    const command = trace.addCommand(kind, queue, builder.intern(name), id)
    this.#describe(command, cells)
    this.#addWaits(cellAt(cells, at.waits_on))
    if (at.unrecorded >= 0) for (const called of cellAt(cells, at.unrecorded).split(' ')) trace.noteUnrecorded(called)
    const region = textAt(cells, at.region)
    if (region) trace.setRegion(command, region, isTrue('measured', cellAt(cells, at.measured)))

    for (let stamp = 0; stamp < Stamp.hostEnter; stamp++) this.#readStamp(command, stamp, cells)
    const enterNs = this.#readHostTime(command, Stamp.hostEnter, cells)
    const exitNs = this.#readHostTime(command, Stamp.hostExit, cells)
    if (Number.isNaN(enterNs)) return
    if (exitNs < enterNs) throw new InputError('host_exit_ns is before host_enter_ns.')
    const called = kind !== Kind.kernel && name.startsWith('cl') ? name : usualFunctions[kindNames[kind]]
    const thread = this.#threadOf(labelAt(cells, at.thread), builder.queues[queue].process)
    trace.addCall(Role.other, builder.intern(called), thread, enterNs, exitNs, id)
  }

  finish(): Trace {
    if (this.#longStamps >= enoughRounded && this.#roundedStamps === this.#longStamps) {
      throw new InputError(`A spreadsheet has rounded the timestamps to 15 digits. ${roundingAdvice}`)
    }
    const { builder } = this.#trace
    builder.has.waitLists = this.#at.waits_on >= 0
    builder.hostOrigin = BigInt(this.#hostSeconds || 0) * 1_000_000_000n
    const lacks = [
      'buffers',
      'flushes',
      builder.has.waitLists ? [] : 'wait lists',
      builder.tables.calls.length > 0 ? [] : 'host times',
      this.#at.queue_order >= 0 ? [] : 'queue order',
    ].flat()
    const list = new Intl.ListFormat('en', { type: 'disjunction' }).format(lacks)
    builder.notes.push(`This CSV file records no ${list}, so the rules that need them stay silent.`)
    this.#trace.link({ uniqueIds: true })
    return this.#trace.finish()
  }

  /** A command of unknown kind is drawn like a kernel, and leaves the verdict unknown. */
  #kindOf(cell: string): number {
    if (cell === '') throw new InputError('kind is empty. Remove rows that are not commands, such as totals or units.')
    if (cell !== 'unknown') return choose('kind', cell, kindNames)
    this.#trace.builder.has.kinds = false
    return Kind.kernel
  }

  #describe(command: number, cells: readonly string[]): void {
    const at = this.#at
    const columns = this.#trace.builder.tables.commands.columns
    const bytes = cellAt(cells, at.bytes)
    const memory = cellAt(cells, at.host_memory)
    const direction = cellAt(cells, at.direction)
    const status = cellAt(cells, at.status)
    if (bytes) columns.bytes[command] = readWhole('bytes', bytes, this.#notation)
    const globalSize = labelAt(cells, at.global_size)
    if (globalSize) this.#trace.setLaunch(command, globalSize, labelAt(cells, at.local_size))
    if (isTrue('blocking', cellAt(cells, at.blocking))) columns.flags[command] |= CommandFlag.blocking
    if (memory) columns.flags[command] |= CommandFlag[hostMemories[choose('host_memory', memory, hostMemories)]]
    if (direction) columns.direction[command] = choose('direction', direction, directionNames)
    if (/^-\d{1,4}$/.test(status)) columns.status[command] = Number(status)
    else if (status) columns.status[command] = choose('status', status, Object.keys(Status))
  }

  #addWaits(list: string): void {
    if (list === '') return
    for (const item of list.split(' ')) {
      if (item === '') continue
      if (item[0] === 'u') this.#trace.addWait(-1 - readWhole('waits_on', item.slice(1), this.#notation))
      else this.#trace.addWait(readWhole('waits_on', item, this.#notation))
    }
  }

  #readStamp(command: number, stamp: number, cells: readonly string[]): boolean {
    const cell = cellAt(cells, this.#stampPlaces[stamp])
    if (cell === '') return false
    const value = this.#stamp
    readTimestamp(stampColumns[stamp], cell, this.#notation, value)
    this.#trace.setStamp(command, stamp, value.seconds, value.ns)
    if (value.seconds >= 1e8 && !this.#notation.scales[stampColumns[stamp]]) {
      this.#longStamps++
      if (fitsSpreadsheet(value)) this.#roundedStamps++
    }
    return true
  }

  #readHostTime(command: number, stamp: number, cells: readonly string[]): number {
    if (!this.#readStamp(command, stamp, cells)) return NaN
    if (Number.isNaN(this.#hostSeconds)) this.#hostSeconds = this.#stamp.seconds
    const time = (this.#stamp.seconds - this.#hostSeconds) * 1e9 + this.#stamp.ns
    if (Math.abs(time) < 2 ** 51) return time
    throw new InputError(`${stampColumns[stamp]} is weeks away from the first host time in the file.`)
  }

  #queueOf(cells: readonly string[]): number {
    const seen = this.#queues.get(cells[this.#at.queue])
    if (seen && this.#queuePlaces.every((place) => cells[place] === seen.cells[place])) return seen.queue
    const queue = this.#listQueue(cells)
    this.#queues.set(cells[this.#at.queue], { cells, queue })
    return queue
  }

  #listQueue(cells: readonly string[]): number {
    const at = this.#at
    const trace = this.#trace
    const label = labelAt(cells, at.queue)
    if (label === '') throw new InputError('queue is empty.')
    const owner = labelAt(cells, at.process)
    const process = trace.listed('processes', owner, () => ({
      pid: Number(/^\d{1,9}$/.exec(owner) ?? 0),
      name: nameOfLabel('process', owner) || 'process',
    }))
    const name = textAt(cells, at.device).normalize() || 'Unnamed device'
    const id = textAt(cells, at.device_id) || name
    const device = trace.listed('devices', `${id}\0${name}`, () => {
      const type = deviceTypes[choose('device_type', cellAt(cells, at.device_type) || 'unknown', deviceTypes)]
      return { id, name, type }
    })
    const order = orders[choose('queue_order', cellAt(cells, at.queue_order) || 'unknown', orders)]
    const queue = trace.listed('queues', `${process} ${device} ${label}`, () => {
      return { name: nameOfLabel('queue', label), device, process, order }
    })
    const earlier = trace.builder.queues[queue].order
    if (earlier !== order) throw new InputError(`Queue ${quoted(label)} is ${order} here, but ${earlier} further up.`)
    return queue
  }

  #threadOf(label: string, process: number): number {
    const key = label ? `${process} ${label}` : process
    return this.#trace.listed('threads', key, () => ({ name: nameOfLabel('thread', label) || 'host', process }))
  }
}

/** One trace for each repetition in the file. */
export async function readCsv(source: Source<string>): Promise<Trace[]> {
  const readers = new Map<number, RepetitionReader>()
  await readRows(source, (header, notation) => (cells) => {
    const repetition = header.repetition < 0 ? 0 : readWhole('repetition', cellAt(cells, header.repetition), notation)
    let reader = readers.get(repetition)
    if (!reader) {
      if (readers.size === importLimits.repetitions) throw tooMany(importLimits.repetitions, 'repetitions')
      readers.set(repetition, (reader = new RepetitionReader(header, notation)))
    }
    reader.add(cells)
  })
  if (readers.size === 0) throw new InputError('The file has a header but no commands.')
  return [...readers].sort(([a], [b]) => a - b).map(([, reader]) => reader.finish())
}
