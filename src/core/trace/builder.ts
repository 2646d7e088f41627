import { maxCalls, maxCommands, maxHeldCalls, maxHeldCommands, tooMany } from '../limits.ts'
import { createTables, type BuilderTables } from './builder-tables.ts'
import type {
  Build,
  Coverage,
  DeviceInfo,
  KernelLimits,
  Frame,
  LateUse,
  Pause,
  Place,
  Process,
  Queue,
  RecordingCosts,
  Region,
  Signature,
  Site,
  Thread,
  TraceHeader,
} from './header.ts'
import { Direction, Kind, none, type StampName, type TableName } from './model.ts'
import { blockRows, columnNames, tableNames, type Rows, type TableLengths, type TraceSink } from './source.ts'
import { Given } from './stamps.ts'
import { Survey } from './survey.ts'

/** Rows are numbered in 31 bits, and this leaves room for those that come between two checks. */
const maxRows = 2_100_000_000

export const usualDirections = new Uint8Array(Kind.other + 1)
usualDirections[Kind.write] = usualDirections[Kind.unmap] = usualDirections[Kind.migrate] = Direction.toDevice
usualDirections[Kind.read] = usualDirections[Kind.map] = Direction.fromDevice
usualDirections[Kind.copy] = usualDirections[Kind.fill] = Direction.withinDevice

/**
 * A trace as a source gives it: device times only as raw stamps, and the times of calls and regions in host nanoseconds
 * after `hostOrigin`. With a sink it holds only its newest rows and the pinned ones; see `WindowTable`. Without one,
 * a row's place in its columns is the row itself, and `finishTrace` gives the result.
 */
export class TraceBuilder {
  readonly tables: BuilderTables
  readonly survey = new Survey(this)
  readonly strings: string[] = ['']
  readonly devices: DeviceInfo[] = []
  readonly queues: Queue[] = []
  readonly threads: Thread[] = []
  readonly processes: Process[] = []
  /** An `endNs` of NaN means that it never closed. */
  readonly regions: Region[] = []
  readonly regionSets: number[][] = [[]]
  /** In host time, as regions are. */
  readonly pauses: Pause[] = []
  readonly lateUses: LateUse[] = []
  costs: RecordingCosts | undefined
  readonly sites: Site[] = []
  readonly frames: Frame[] = []
  /** Stacks as they were recorded, until their addresses are looked up. */
  readonly unresolvedStacks: { readonly site: number; readonly frames: readonly Place[] }[] = []
  readonly signatures: Signature[] = []
  readonly kernelLimits: KernelLimits[] = []
  readonly builds: Build[] = []
  /** By process: the host clock's own values at its start and its end, where known. `shiftNs` makes them the first host's. */
  readonly processTimes: { startedAt?: bigint; endedAt?: bigint; shiftNs?: bigint }[] = []
  readonly notes: string[] = []
  readonly has: { -readonly [Name in keyof Coverage]: boolean } = {
    kinds: true,
    waitLists: false,
    buffers: false,
    synchronization: false,
    eventLifetimes: false,
    everyCall: false,
  }
  hostOrigin = 0n
  /** The source has already put device times on the host's clock, so there is nothing to fit. */
  sharedClock = false
  /** When the recording was cut off, if later than its last record. */
  stoppedNs = NaN
  readonly #stringIndices = new Map([['', 0]])

  readonly #sink: TraceSink | undefined
  readonly #blockRows: number
  readonly #maxCommands: number
  readonly #maxCalls: number

  constructor(sink?: TraceSink, rowsInBlock = blockRows) {
    this.tables = createTables(sink)
    this.#sink = sink
    this.#blockRows = rowsInBlock
    this.#maxCommands = sink ? maxCommands : maxHeldCommands
    this.#maxCalls = sink ? maxCalls : maxHeldCalls
  }

  get lengths(): TableLengths {
    return Object.fromEntries(tableNames.map((table) => [table, this.#holderOf(table).length])) as TableLengths
  }

  intern(text: string): number {
    let index = this.#stringIndices.get(text)
    if (index === undefined) this.#stringIndices.set(text, (index = this.strings.push(text) - 1))
    return index
  }

  /** Adds a complete command with its kind's usual direction and no size, call or stamps. Set other columns after. */
  addCommand(kind: number, queue: number, name: number): number {
    const { commands, waits, accesses } = this.tables
    if (commands.length === this.#maxCommands) throw tooMany(this.#maxCommands, 'commands')
    const command = commands.add()
    const { columns, last: at } = commands
    columns.kind[at] = kind
    columns.direction[at] = usualDirections[kind]
    columns.queue[at] = queue
    columns.name[at] = name
    columns.bytes[at] = columns.enterNs[at] = columns.exitNs[at] = columns.doneByNs[at] = NaN
    columns.call[at] = columns.detail[at] = none
    columns.waitsEnd[at] = waits.length
    columns.accessesEnd[at] = accesses.length
    return command
  }

  /** Adds to the wait list of the newest command. */
  addWait(event: number): void {
    const { commands, waits } = this.tables
    waits.add()
    waits.columns.event[waits.last] = event
    commands.columns.waitsEnd[commands.last] = waits.length
  }

  /** Adds to what the newest command reads and writes. */
  addAccess(mode: number, memory: number, begin: number, end: number, stride = none): void {
    const { commands, accesses } = this.tables
    accesses.add()
    const { columns, last: at } = accesses
    columns.mode[at] = mode
    columns.memory[at] = memory
    columns.begin[at] = begin
    columns.end[at] = end
    columns.stride[at] = stride
    commands.columns.accessesEnd[commands.last] = accesses.length
  }

  /** For an enqueue, also point the command's `call` at the result. */
  addCall(role: number, name: number, thread: number, enterNs: number, exitNs: number, target = none): number {
    const { calls } = this.tables
    if (calls.length === this.#maxCalls) throw tooMany(this.#maxCalls, 'host calls')
    const call = calls.add()
    const { columns, last: at } = calls
    columns.role[at] = role
    columns.name[at] = name
    columns.thread[at] = thread
    columns.enterNs[at] = enterNs
    columns.exitNs[at] = exitNs
    columns.target[at] = target
    columns.site[at] = none
    return call
  }

  setStamp(command: number, stamp: StampName, value: bigint): void {
    const { commands } = this.tables
    const at = commands.edit(command)
    commands.columns[stamp][at] = value
    commands.columns.given[at] |= Given[stamp]
  }

  /** The stored columns of rows that are in the window, without a copy. */
  rows<Table extends TableName>(table: Table, first: number, end: number): Rows<Table> {
    const view: Record<string, unknown> = this.#holderOf(table).view(first, end)
    const columns = columnNames(table).flatMap((name) => (view[name] ? [[name, view[name]]] : []))
    return { ...Object.fromEntries(columns), first, length: end - first }
  }

  get hasOldBlocks(): boolean {
    return Object.values(this.tables).some(({ first, length }) => this.#endOfOldBlocks(length) > first)
  }

  /** Writes the old blocks and lets go of them. Rows move, so call it between records. */
  writeOldBlocks(): void {
    for (const [name, table] of Object.entries(this.tables)) {
      if (table.length > maxRows) throw tooMany(maxRows, `rows of ${name}`)
      const end = this.#endOfOldBlocks(table.length)
      if (end <= table.first) continue
      this.#write(name as TableName, end)
      table.slide(end)
    }
  }

  /** Lets the sink's readers see all rows so far. */
  publish(header: TraceHeader): void {
    for (const [name, table] of Object.entries(this.tables)) {
      table.reportEdit()
      this.#write(name as TableName, table.length)
    }
    this.#sink!.publish(header, this.lengths)
  }

  /** A block is old once most of the next is there, so that a window seldom outgrows the room for two. */
  #endOfOldBlocks(length: number): number {
    return Math.floor(length / this.#blockRows - 0.75) * this.#blockRows
  }

  #holderOf(table: TableName): BuilderTables[keyof BuilderTables] {
    return this.tables[table === 'raw' ? 'commands' : table]
  }

  #write(table: TableName, end: number): void {
    for (let first = this.#holderOf(table).first; first < end; first += this.#blockRows) {
      this.#sink!.write(table, this.rows(table, first, Math.min(first + this.#blockRows, end)))
    }
    if (table === 'commands') this.#write('raw', end)
  }
}
