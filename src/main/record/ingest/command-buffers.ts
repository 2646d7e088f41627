import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { mixedReplayNote } from '../../../core/trace/gaps.ts'
import { CommandFlag, Direction, isTransfer, isWork, Kind, kindNames, none } from '../../../core/trace/model.ts'
import { replayPrefix } from '../../../core/trace/titles.ts'
import { DamagedRecord, type RecordCursor } from '../stream/record.ts'
import type { UnknownObjects } from './handles.ts'

/** A row of `recorded`, with its waits and accesses. */
interface Recorded {
  readonly kind: number
  readonly direction: number
  readonly flags: number
  readonly name: number
  readonly bytes: number
  readonly call: number
  readonly launch: number
  readonly waits: readonly number[]
  readonly accesses: readonly Parameters<TraceBuilder['addAccess']>[]
}

/** What every replay of one command buffer looks like. */
type Whole = Pick<Recorded, 'kind' | 'direction' | 'flags' | 'name' | 'bytes'> & { readonly firstRecorded: number }

interface CommandBuffer {
  readonly startsAtMarker: boolean
  readonly commands: Recorded[]
  /** By the record's word for a sync point: the place of its command. */
  readonly places: Map<number, number>
  /** From its first replay on. */
  whole?: Whole
}

const namesInTitle = 3

const commonTo = (values: readonly number[], otherwise: number) => (new Set(values).size === 1 ? values[0] : otherwise)

/** One process's command buffers. A replay is one command, which has the accesses of all that it holds. */
export class CommandBuffers {
  readonly #builder: TraceBuilder
  readonly #unknown: UnknownObjects
  /** A released one stays until its handle is recycled, so that a late replay is known for what it is. */
  readonly #byHandle = new Map<number, CommandBuffer>()

  constructor(builder: TraceBuilder, unknown: UnknownObjects) {
    this.#builder = builder
    this.#unknown = unknown
  }

  create(handle: number, startsAtMarker: boolean): void {
    this.#byHandle.set(handle, { startsAtMarker, commands: [], places: new Map() })
  }

  /** From `commandBuffer syncPoint waitCount`. `describe` reads on, into a command that is then taken back. */
  record(record: RecordCursor, kind: number, name: string, call: number, describe: (command: number) => void): void {
    const [handle, syncPoint, waitCount] = record.triple()
    const firstWait = record.end - 2 * Math.ceil(waitCount / 2)
    if (firstWait < record.at) throw new DamagedRecord()
    const buffer = this.#byHandle.get(handle)
    if (!buffer) return
    const syncPoints = Array.from(record.halves.subarray(firstWait, firstWait + waitCount))
    const waits = syncPoints.flatMap((point) => buffer.places.get(point + 1) ?? [])
    if (waits.length < waitCount) this.#unknown.count++
    const place = buffer.commands.push({ ...this.#described(kind, name, describe), call, waits }) - 1
    if (syncPoint !== 0) buffer.places.set(syncPoint, place)
    // The program may have tried a replay too early.
    buffer.whole = undefined
  }

  /** Completes the newest command. */
  replay(handle: number, command: number): void {
    const builder = this.#builder
    const buffer = this.#byHandle.get(handle)
    if (!buffer) return void this.#unknown.count++
    const whole = (buffer.whole ??= this.#store(buffer))
    const { commands, replays } = builder.tables
    const { columns, last: at } = commands
    columns.kind[at] = whole.kind
    columns.direction[at] = whole.direction
    columns.flags[at] |= whole.flags
    columns.name[at] = whole.name
    columns.bytes[at] = whole.bytes
    for (const { accesses } of buffer.commands) for (const access of accesses) builder.addAccess(...access)
    replays.add()
    replays.columns.command[replays.last] = command
    replays.columns.firstRecorded[replays.last] = whole.firstRecorded
    replays.columns.endRecorded[replays.last] = whole.firstRecorded + buffer.commands.length
    replays.columns.startsAtMarker[replays.last] = Number(buffer.startsAtMarker)
  }

  /** The newest command has been taken back. */
  withdraw(command: number): void {
    const { replays } = this.#builder.tables
    const isReplay = replays.length > replays.first && replays.columns.command[replays.last] === command
    if (isReplay) replays.truncate(replays.length - 1)
  }

  #described(kind: number, name: string, describe: (command: number) => void): Omit<Recorded, 'call' | 'waits'> {
    const builder = this.#builder
    const { commands, accesses } = builder.tables
    const firstAccess = accesses.length
    const command = builder.addCommand(kind, 0, builder.intern(name))
    try {
      describe(command)
      const { mode, memory, begin, end, stride } = accesses.view(firstAccess)
      const { columns, last: at } = commands
      return {
        kind: columns.kind[at],
        direction: columns.direction[at],
        flags: columns.flags[at],
        name: columns.name[at],
        bytes: columns.bytes[at],
        launch: kind === Kind.kernel ? columns.detail[at] : none,
        accesses: Array.from(mode, (_, row) => [mode[row], memory[row], begin[row], end[row], stride[row]]),
      }
    } finally {
      accesses.truncate(firstAccess)
      commands.truncate(command)
    }
  }

  #store({ commands }: CommandBuffer): Whole {
    const { recorded, recordedWaits } = this.#builder.tables
    const firstRecorded = recorded.length
    let accessesEnd = 0
    commands.forEach(({ waits, accesses, ...own }, place) => {
      const firstWait = recordedWaits.add(waits.length)
      recordedWaits.columns.place.set(waits, recordedWaits.at(firstWait))
      recorded.add()
      const row = { ...own, place, waitsEnd: recordedWaits.length, accessesEnd: (accessesEnd += accesses.length) }
      for (const name of Object.keys(row) as (keyof typeof row)[]) recorded.columns[name][recorded.last] = row[name]
    })
    return { ...this.#asOne(commands.filter(({ kind }) => isWork(kind))), firstRecorded }
  }

  #asOne(work: readonly Recorded[]): Omit<Whole, 'firstRecorded'> {
    const { notes, strings } = this.#builder
    const names = [...new Set(work.map(({ kind, name }) => (kind === Kind.kernel ? strings[name] : kindNames[kind])))]
    const title = names.slice(0, namesInTitle).join(', ') + (names.length > namesInTitle ? ', …' : '')
    const name = this.#builder.intern(replayPrefix + (title || 'no work'))
    const transfers = work.filter(({ kind }) => isTransfer(kind))
    if (transfers.length === 0 || transfers.length < work.length) {
      if (transfers.length > 0 && !notes.includes(mixedReplayNote)) notes.push(mixedReplayNote)
      const flags = work.reduce((all, { flags }) => all | flags, 0) & CommandFlag.offsetLaunch
      return { kind: work.length > 0 ? Kind.kernel : Kind.other, direction: Direction.none, flags, name, bytes: NaN }
    }
    const column = (key: 'kind' | 'direction' | 'flags') => work.map((command) => command[key])
    return {
      kind: commonTo(column('kind'), Kind.copy),
      direction: commonTo(column('direction'), Direction.withinDevice),
      flags: commonTo(column('flags'), 0),
      name,
      bytes: work.reduce((sum, { bytes }) => sum + bytes, 0),
    }
  }
}
