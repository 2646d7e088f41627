import { columnTypes, type Column, type Schema } from '../columns/table.ts'
import { none, Role, tableSchemas, type TableName, type TraceTables } from './model.ts'
import { blockRows, type ColumnName, type TraceSource } from './source.ts'

/** The places of the rows that are not negative, in lists that are each read in one piece. */
function placesByBlock(rows: ArrayLike<number>): ArrayLike<number>[] {
  const places = new Uint32Array(rows.length)
  let [count, first, last] = [0, Infinity, 0]
  for (let place = 0; place < rows.length; place++) {
    if (rows[place] < 0) continue
    places[count++] = place
    if (rows[place] < first) first = rows[place]
    if (rows[place] > last) last = rows[place]
  }
  if (last - first < 4 * count) return count > 0 ? [places.subarray(0, count)] : []
  return [...Map.groupBy(places.subarray(0, count), (place) => Math.floor(rows[place] / blockRows)).values()]
}

/** Some columns of scattered rows, in the order of `rows`. A negative row gives zeros. Each block that holds any is read once. */
export function pickRows<Table extends TableName, Name extends ColumnName<Table>>(
  source: TraceSource,
  table: Table,
  names: readonly Name[],
  rows: ArrayLike<number>,
): Pick<TraceTables[Table], Name> {
  const schema: Schema = tableSchemas[table]
  const picked = names.map((name): Column => new columnTypes[schema[name]](rows.length))
  for (const places of placesByBlock(rows)) {
    let [first, last] = [Infinity, 0]
    for (let i = 0; i < places.length; i++) {
      first = Math.min(first, rows[places[i]])
      last = Math.max(last, rows[places[i]])
    }
    const loaded = source.load(table, names, first, last + 1)
    names.forEach((name, column) => {
      const [from, to] = [loaded[name] as Column, picked[column]]
      for (let i = 0; i < places.length; i++) to[places[i]] = from[rows[places[i]] - first]
    })
  }
  return Object.fromEntries(names.map((name, i) => [name, picked[i]])) as Pick<TraceTables[Table], Name>
}

export function valueAt<Table extends TableName>(
  source: TraceSource,
  table: Table,
  name: ColumnName<Table>,
  row: number,
): number {
  return Number((source.load(table, [name], row, row + 1)[name] as Column)[0])
}

/** Where a command's rows of `waits` or `accesses` begin and end. */
export function childRows(source: TraceSource, ends: 'waitsEnd' | 'accessesEnd', command: number): [number, number] {
  return [
    command === 0 ? 0 : valueAt(source, 'commands', ends, command - 1),
    valueAt(source, 'commands', ends, command),
  ]
}

/** The wait lists of the commands `[first, end)`. That of row i is `event` from `offsets[i]` to `offsets[i + 1]`. */
export function waitsOfBlock(source: TraceSource, first: number, end: number) {
  const [firstWait] = childRows(source, 'waitsEnd', first)
  const { waitsEnd } = source.load('commands', ['waitsEnd'], first, end)
  const offsets = new Uint32Array(waitsEnd.length + 1)
  for (let row = 0; row < waitsEnd.length; row++) offsets[row + 1] = waitsEnd[row] - firstWait
  return { event: source.load('waits', ['event'], firstWait, waitsEnd.at(-1)!).event, offsets, firstWait }
}

/** The command that a call enqueued, if any. */
export function commandOfCall(source: TraceSource, call: number): number | null {
  const { role, target } = source.load('calls', ['role', 'target'], call, call + 1)
  return role[0] === Role.enqueue && target[0] !== none ? target[0] : null
}

/** When each of these calls began. NaN stands for `none`. */
export function enterTimes(source: TraceSource, calls: Int32Array): Float64Array {
  const { enterNs } = pickRows(source, 'calls', ['enterNs'], calls)
  for (let i = 0; i < calls.length; i++) if (calls[i] < 0) enterNs[i] = NaN
  return enterNs
}
