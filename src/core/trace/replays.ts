import { columnTypes, type Schema } from '../columns/table.ts'
import { none, Role, tableSchemas, Timing, type TableName, type TraceTables } from './model.ts'
import { childRows, pickRows, valueAt } from './pick.ts'
import { columnNames, loadRows, type TraceSource } from './source.ts'

/** A table of this many rows, with zeros in the columns that are not given. */
export function tableOf<Name extends TableName>(
  table: Name,
  length: number,
  given: Partial<TraceTables[Name]> = {},
): TraceTables[Name] {
  const schema: Schema = tableSchemas[table]
  const zeros = Object.entries(schema).map(([name, type]) => [name, new columnTypes[type](length)])
  return { ...Object.fromEntries(zeros), ...given, length }
}

/** The command's row of `replays`, or `none`. */
export function replayOf(source: TraceSource, command: number): number {
  let [low, high] = [0, source.lengths.replays]
  while (low < high) {
    const middle = (low + high) >>> 1
    const found = valueAt(source, 'replays', 'command', middle)
    if (found === command) return middle
    if (found < command) low = middle + 1
    else high = middle
  }
  return none
}

/**
 * What one replay runs, as a trace of its own on the run's memories and kernels. Its commands have no times. Their
 * wait lists are their sync points, and their calls are those that recorded them.
 */
export function contentsOf(source: TraceSource, replay: number): TraceSource {
  const own = (name: 'command' | 'firstRecorded' | 'endRecorded') => valueAt(source, 'replays', name, replay)
  const [command, first, end] = [own('command'), own('firstRecorded'), own('endRecorded')]
  const recorded = source.load('recorded', columnNames('recorded'), first, end)
  const { kind, direction, flags, name, bytes, accessesEnd, launch, length } = recorded
  const firstWait = first === 0 ? 0 : valueAt(source, 'recorded', 'waitsEnd', first - 1)
  const waits = source.load('recordedWaits', ['place'], firstWait, recorded.waitsEnd.at(-1) ?? firstWait)
  // A command that was recorded during a pause has no call of its own.
  const replayCall = valueAt(source, 'commands', 'call', command)
  const calls = recorded.call.map((call) => (call === none ? replayCall : call))
  const places = Int32Array.from(recorded.place)
  const noTimes = new Float64Array(length).fill(NaN)
  const tables: Partial<TraceTables> = {
    commands: tableOf('commands', length, {
      kind,
      direction,
      flags,
      name,
      bytes,
      accessesEnd,
      detail: launch,
      call: places,
      queue: new Uint32Array(length).fill(valueAt(source, 'commands', 'queue', command)),
      timing: new Uint8Array(length).fill(Timing.skipped),
      queuedNs: noTimes,
      submitNs: noTimes,
      startNs: noTimes,
      endNs: noTimes,
      waitsEnd: recorded.waitsEnd.map((row) => row - firstWait),
    }),
    calls: tableOf('calls', length, {
      ...pickRows(source, 'calls', ['name', 'thread', 'enterNs', 'exitNs', 'site'], calls),
      role: new Uint8Array(length).fill(Role.enqueue),
      target: places,
    }),
    raw: tableOf('raw', length),
    waits: { event: Int32Array.from(waits.place), length: waits.length },
    accesses: source.load('accesses', columnNames('accesses'), ...childRows(source, 'accessesEnd', command)),
    eventLists: tableOf('eventLists', 0),
    userEvents: tableOf('userEvents', 0),
    replays: tableOf('replays', 0),
  }
  const lengths = Object.fromEntries(Object.entries(tables).map(([table, rows]) => [table, rows.length]))
  return {
    header: { ...source.header, regions: [], pauses: undefined },
    lengths: { ...source.lengths, ...lengths },
    load(table, names, from, to) {
      if (table in tables) return loadRows(tables[table]!, names, from, to)
      const rows = source.load(table, names, from, to)
      // The calls that made the memories are not among its own.
      return 'createdBy' in rows ? { ...rows, createdBy: new Int32Array(rows.length).fill(none) } : rows
    },
  }
}
