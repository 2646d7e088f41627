import { GrowingTable } from '../columns/table.ts'
import { maxCalls, maxCommands, tooMany } from '../limits.ts'
import {
  Direction,
  Kind,
  none,
  stampNames,
  tableSchemas,
  type Coverage,
  type DeviceInfo,
  type Process,
  type Queue,
  type Region,
  type Signature,
  type Site,
  type StampName,
  type TableName,
  type Thread,
} from './model.ts'

type GrowingTables = { readonly [Name in TableName]: GrowingTable<(typeof tableSchemas)[Name]> }

export const usualDirections = new Uint8Array(Kind.other + 1)
usualDirections[Kind.write] = usualDirections[Kind.unmap] = usualDirections[Kind.migrate] = Direction.toDevice
usualDirections[Kind.read] = usualDirections[Kind.map] = Direction.fromDevice
usualDirections[Kind.copy] = usualDirections[Kind.fill] = Direction.withinDevice

/** Each stamp's bit in `raw.given`. */
export const Given = Object.fromEntries(stampNames.map((name, bit) => [name, 1 << bit])) as Record<StampName, number>

/**
 * A trace as a source gives it: device times only in `raw`, and the times of calls and regions in host nanoseconds
 * after `hostOrigin`. `finishTrace` puts them all on one axis.
 */
export class TraceBuilder {
  readonly tables = Object.fromEntries(
    Object.entries(tableSchemas).map(([name, schema]) => [name, new GrowingTable(schema)]),
  ) as unknown as GrowingTables
  readonly strings: string[] = ['']
  readonly devices: DeviceInfo[] = []
  readonly queues: Queue[] = []
  readonly threads: Thread[] = []
  readonly processes: Process[] = []
  /** An `endNs` of NaN means that it never closed. */
  readonly regions: Region[] = []
  readonly sites: Site[] = []
  readonly signatures: Signature[] = []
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

  intern(text: string): number {
    let index = this.#stringIndices.get(text)
    if (index === undefined) this.#stringIndices.set(text, (index = this.strings.push(text) - 1))
    return index
  }

  /** Adds a complete command with its kind's usual direction and no size, call or stamps. Set other columns after. */
  addCommand(kind: number, queue: number, name: number): number {
    const { commands, raw, waits, accesses } = this.tables
    if (commands.length === maxCommands) throw tooMany(maxCommands, 'commands')
    const command = commands.add()
    raw.add()
    const columns = commands.columns
    columns.kind[command] = kind
    columns.direction[command] = usualDirections[kind]
    columns.queue[command] = queue
    columns.name[command] = name
    columns.bytes[command] = NaN
    columns.call[command] = columns.detail[command] = none
    columns.waitsEnd[command] = waits.length
    columns.accessesEnd[command] = accesses.length
    return command
  }

  /** Adds to the wait list of the newest command. */
  addWait(event: number): void {
    const { commands, waits } = this.tables
    const row = waits.add()
    waits.columns.event[row] = event
    commands.columns.waitsEnd[commands.length - 1] = waits.length
  }

  /** Adds to what the newest command reads and writes. */
  addAccess(mode: number, memory: number, begin: number, end: number, stride = none): void {
    const { commands, accesses } = this.tables
    const row = accesses.add()
    const columns = accesses.columns
    columns.mode[row] = mode
    columns.memory[row] = memory
    columns.begin[row] = begin
    columns.end[row] = end
    columns.stride[row] = stride
    commands.columns.accessesEnd[commands.length - 1] = accesses.length
  }

  /** For an enqueue, also point the command's `call` at the result. */
  addCall(role: number, name: number, thread: number, enterNs: number, exitNs: number, target = none): number {
    const { calls } = this.tables
    if (calls.length === maxCalls) throw tooMany(maxCalls, 'host calls')
    const call = calls.add()
    const columns = calls.columns
    columns.role[call] = role
    columns.name[call] = name
    columns.thread[call] = thread
    columns.enterNs[call] = enterNs
    columns.exitNs[call] = exitNs
    columns.target[call] = target
    columns.site[call] = none
    return call
  }

  setStamp(command: number, stamp: StampName, value: bigint): void {
    const { columns } = this.tables.raw
    columns[stamp][command] = value
    columns.given[command] |= Given[stamp]
  }
}
