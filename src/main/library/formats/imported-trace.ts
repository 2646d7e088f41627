import { firstAbove, rowsWhere, sortRows } from '../../../core/columns/order.ts'
import { GrowingTable, firstOf, halvesOf, type Column, type Columns, type Schema } from '../../../core/columns/table.ts'
import { InputError } from '../../../core/errors.ts'
import { tooMany } from '../../../core/limits.ts'
import { TraceBuilder } from '../../../core/trace/builder.ts'
import { finishTrace } from '../../../core/trace/finish.ts'
import { Kind, Role, none, stampNames, type StampName, type Trace } from '../../../core/trace/model.ts'
import { formatCount, plural } from '../../../core/units.ts'
import { importLimits } from './limits.ts'
import { quoted } from './refusal.ts'
import { noteOnUnrecorded } from '../../../core/trace/gaps.ts'
import { idGapsOf, maxCommandId } from '../../../core/trace/command-ids.ts'

export const Stamp = Object.fromEntries(stampNames.map((name, i) => [name, i])) as Record<StampName, number>

type Listed = 'devices' | 'queues' | 'threads' | 'processes'

/** The rows in ascending order of `keys`; null if they are in that order already. */
function orderBy(keys: Float64Array, length: number): Uint32Array | null {
  if (keys.subarray(1, length).every((key, previous) => key >= keys[previous])) return null
  return sortRows(
    rowsWhere(length, () => true),
    keys,
  )
}

function permute(table: { readonly columns: Columns<Schema> }, order: Uint32Array): void {
  for (const column of Object.values<Column>(table.columns)) {
    if (column instanceof BigUint64Array) {
      const halves = halvesOf(column)
      const before = halves.slice(0, order.length * 2)
      for (let row = 0; row < order.length; row++) {
        halves[row * 2] = before[order[row] * 2]
        halves[row * 2 + 1] = before[order[row] * 2 + 1]
      }
    } else {
      const before = column.slice(0, order.length)
      for (let row = 0; row < order.length; row++) column[row] = before[order[row]]
    }
  }
}

const maxNotes = 100

/**
 * A trace as a file gives it: commands and calls in any order, which refer to each other by the file's own ids.
 * Ids are whole numbers that rise in enqueue order.
 */
export class ImportedTrace {
  readonly builder = new TraceBuilder()
  /** Calls that name a command which the file does not hold. Valid once `link` has run. */
  loneCalls = 0
  readonly #commands = new GrowingTable({ id: 'f64', firstWait: 'u32', waitCount: 'u32', region: 'i32' })
  readonly #waits = new GrowingTable({ id: 'f64' })
  readonly #calls = new GrowingTable({ id: 'f64' })
  readonly #keys = { devices: new Map(), queues: new Map(), threads: new Map(), processes: new Map() }
  readonly #regions = new Map<string, number>()
  /** Kernel objects by name, and places in `launches` by name and sizes. */
  readonly #kernels = new Map<number, number>()
  readonly #launches = new Map<string, number>()
  #halves: unknown
  #stamps: Uint32Array[] = []
  #idGaps: readonly number[] | undefined

  /** Room for this many commands and as many calls. Unused room costs no memory; growing leaves copies behind. */
  reserve(rows: number): void {
    const { commands, calls } = this.builder.tables
    for (const table of [commands, calls, this.#commands, this.#calls]) table.reserve(rows)
  }

  /** The index of the device, queue, thread or process that has this key; `make` describes it the first time. */
  listed<List extends Listed>(list: List, key: unknown, make: () => TraceBuilder[List][number]): number {
    let index = this.#keys[list].get(key)
    if (index !== undefined) return index
    const items: TraceBuilder[List][number][] = this.builder[list]
    if (items.length === importLimits[list]) throw tooMany(importLimits[list], list)
    index = items.push(make()) - 1
    this.#keys[list].set(key, index)
    return index
  }

  /** Returns the command's row, which holds until `finish`. */
  addCommand(kind: number, queue: number, name: number, id: number): number {
    const command = this.builder.addCommand(kind, queue, name)
    this.#commands.add()
    const columns = this.#commands.columns
    columns.id[command] = id
    columns.region[command] = none
    const { halves } = this.builder.tables.commands
    if (halves !== this.#halves) this.#stamps = stampNames.map((stamp) => halves[stamp])
    this.#halves = halves
    return command
  }

  /** Adds to the newest command's wait list. A negative id is a user event. */
  addWait(id: number): void {
    const row = this.#waits.add()
    this.#waits.columns.id[row] = id
    const { columns, length } = this.#commands
    if (columns.waitCount[length - 1]++ === 0) columns.firstWait[length - 1] = row
  }

  /** Gives a kernel its sizes, written as `1920x1080`. An empty local size means that the driver chose. */
  setLaunch(command: number, globalSize: string, localSize: string): void {
    const { columns } = this.builder.tables.commands
    if (columns.kind[command] !== Kind.kernel) return
    const key = `${columns.name[command]} ${globalSize} ${localSize}`
    let launch = this.#launches.get(key)
    if (launch === undefined)
      this.#launches.set(key, (launch = this.#addLaunch(columns.name[command], globalSize, localSize)))
    columns.detail[command] = launch
  }

  /** The file says that the program called this function, and that it was not recorded. */
  noteUnrecorded(name: string): void {
    const { notes } = this.builder
    const note = noteOnUnrecorded(name)
    if (note && notes.length < maxNotes && !notes.includes(note)) notes.push(note)
  }

  /** Neighbours in one region make one stretch of it. */
  setRegion(command: number, name: string, measured: boolean): void {
    const key = `${Number(measured)}${name}`
    if (!this.#regions.has(key)) this.#regions.set(key, this.#regions.size)
    this.#commands.columns.region[command] = this.#regions.get(key)!
  }

  /** Sets a stamp to `seconds * 1e9 + ns`, exactly and without a BigInt. */
  setStamp(command: number, stamp: number, seconds: number, ns: number): void {
    const low = (Math.imul(seconds, 1e9) + (ns >>> 0)) >>> 0
    this.#stamps[stamp][command * 2] = low
    this.#stamps[stamp][command * 2 + 1] = Math.round((seconds * 1e9 + ns - low) / 2 ** 32)
    this.builder.tables.commands.columns.given[command] |= 1 << stamp
  }

  /** `id` is that of the command that it enqueued. If the file has no such command, the call keeps `role`. */
  addCall(role: number, name: number, thread: number, enterNs: number, exitNs: number, id = NaN): number {
    const call = this.builder.addCall(role, name, thread, enterNs, exitNs)
    this.#calls.add()
    this.#calls.columns.id[call] = id
    return call
  }

  /** The first command whose id is `id` or more. Valid once `link` has run. */
  commandFrom(id: number): number {
    const { columns, length } = this.#commands
    return columns.id[id] === id && columns.id[id - 1] !== id ? id : firstAbove(columns.id, id - 1, 0, length)
  }

  /** Puts commands and calls in order and turns ids into indices. Ids that must be unique are kept for the user. */
  link({ uniqueIds }: { uniqueIds: boolean }): void {
    const { commands, calls } = this.builder.tables
    const commandOrder = orderBy(this.#commands.columns.id, commands.length)
    if (commandOrder) {
      permute(commands, commandOrder)
      permute(this.#commands, commandOrder)
    }
    const callOrder = orderBy(calls.columns.enterNs, calls.length)
    if (callOrder) {
      permute(calls, callOrder)
      permute(this.#calls, callOrder)
    }
    if (uniqueIds) this.#keepIds()
    this.#linkCalls()
    this.#linkWaits()
    this.#makeRegions()
  }

  finish(): Trace {
    const { strings, queues, devices, notes } = this.builder
    const names = [...strings, ...[...queues, ...devices].map(({ name }) => name)]
    if (names.some((name) => name.includes('\uFFFD'))) {
      notes.push('The file is not UTF-8, so some letters of its names show as \uFFFD.')
    }
    return { ...finishTrace(this.builder), ...(this.#idGaps && { idGaps: this.#idGaps }) }
  }

  commandWith(id: number): number {
    const command = id >= 0 ? this.commandFrom(id) : none
    return command < this.#commands.length && this.#commands.columns.id[command] === id ? command : none
  }

  #addLaunch(name: number, globalSize: string, localSize: string): number {
    const [global, local] = [globalSize, localSize || globalSize.replaceAll(/\d+/g, '0')].map((text) => text.split('x'))
    if (
      global.length > 3 ||
      local.length !== global.length ||
      ![...global, ...local].every((size) => /^\d{1,15}$/.test(size))
    ) {
      const given = `${quoted(globalSize)} and ${quoted(localSize)}`
      throw new InputError(
        `global_size and local_size are ${given}. Write them as 4096 or 1920x1080, with the same number of sizes.`,
      )
    }
    const { tables, signatures, strings } = this.builder
    if (!this.#kernels.has(name)) {
      const kernel = tables.kernels.add()
      tables.kernels.columns.signature[kernel] = signatures.push({ name: strings[name], parameters: [] }) - 1
      this.#kernels.set(name, kernel)
    }
    const sizes = [...global.map(() => 0), ...global, ...local].flatMap((size) => [
      Number(size) % 2 ** 32,
      Number(size) / 2 ** 32,
    ])
    const words = [this.#kernels.get(name)!, global.length, 0, ...sizes]
    const launch = tables.launches.add(words.length)
    tables.launches.columns.word.set(words, launch)
    return launch
  }

  #keepIds(): void {
    const { id } = this.#commands.view()
    const repeated = id.find((value, row) => row > 0 && value === id[row - 1])
    if (repeated !== undefined) throw new InputError(`Two commands have the id ${repeated}.`)
    if (id.every((value) => value <= maxCommandId)) this.#idGaps = idGapsOf(id)
    else this.builder.notes.push(`Ids above ${formatCount(maxCommandId)} cannot be kept, so commands count from 0.`)
  }

  #linkCalls(): void {
    const { commands, calls } = this.builder.tables
    for (let call = 0; call < calls.length; call++) {
      const id = this.#calls.columns.id[call]
      const command = this.commandWith(id)
      if (command === none && id >= 0) this.loneCalls++
      if (command === none || commands.columns.call[command] !== none) continue
      commands.columns.call[command] = call
      calls.columns.role[call] = Role.enqueue
      calls.columns.target[call] = command
    }
  }

  #linkWaits(): void {
    const { commands, waits } = this.builder.tables
    const { id, firstWait, waitCount } = this.#commands.columns
    const { waitsEnd } = commands.columns
    const outsiders = new Map<number, number>()
    waits.add(this.#waits.length)
    for (let command = 0; command < commands.length; command++) {
      const first = firstOf(waitsEnd, command)
      for (let w = 0; w < waitCount[command]; w++) {
        const awaited = this.#waits.columns.id[firstWait[command] + w]
        let event = this.commandWith(awaited)
        if (event >= command) {
          throw new InputError(`Command ${id[command]} waits on command ${awaited}, which was not enqueued before it.`)
        }
        if (event === none) outsiders.set(awaited, (event = outsiders.get(awaited) ?? this.#addUnknownEvent()))
        waits.columns.event[first + w] = event
      }
      waitsEnd[command] = first + waitCount[command]
    }
    const absent = [...outsiders.keys()].filter((awaited) => awaited >= 0).length
    if (absent > 0) this.builder.notes.push(`Wait lists name ${plural(absent, 'command')} that the file does not hold.`)
  }

  #addUnknownEvent(): number {
    const { userEvents } = this.builder.tables
    const row = userEvents.add()
    userEvents.columns.createdBy[row] = userEvents.columns.setBy[row] = none
    return ~row
  }

  #makeRegions(): void {
    const { region, length } = this.#commands.view()
    const { commands, calls } = this.builder.tables
    const keys = [...this.#regions.keys()]
    for (let firstCommand = 0, endCommand = 0; firstCommand < length; firstCommand = endCommand) {
      while (endCommand < length && region[endCommand] === region[firstCommand]) endCommand++
      const key = keys[region[firstCommand]]
      if (key === undefined) continue
      const thread =
        calls.columns.thread[commands.columns.call[firstCommand]] ??
        this.listed('threads', 'regions', () => ({ name: 'host', process: 0 }))
      const [name, measured] = [key.slice(1), key[0] === '1']
      this.builder.regions.push({ name, measured, thread, startNs: NaN, endNs: NaN, firstCommand, endCommand })
    }
  }
}
