import { type Column } from '../columns/table.ts'
import type { TraceHeader } from './header.ts'
import { tableSchemas, type TableName, type Trace, type TraceTables } from './model.ts'

export const tableNames = Object.keys(tableSchemas) as TableName[]

export type ColumnName<Table extends TableName> = keyof (typeof tableSchemas)[Table] & keyof TraceTables[Table] & string
export type TableLengths = Readonly<Record<TableName, number>>

/** Some columns of consecutive rows. Element 0 is the table's row `first`. Indices in the values are the whole trace's. */
export type Rows<Table extends TableName, Name extends ColumnName<Table> = ColumnName<Table>> = Pick<
  TraceTables[Table],
  Name
> & { readonly first: number; readonly length: number }

/** Tables are stored, and scanned, in blocks that begin at multiples of this. */
export const blockRows = 1 << 16

/** A trace whose columns need not be in memory. Reading costs in proportion to the blocks that it touches. */
export interface TraceSource {
  readonly header: TraceHeader
  readonly lengths: TableLengths
  /** Rows `[from, to)`, cut to the table's length. The columns may be shared, so do not write to them. */
  load<Table extends TableName, Name extends ColumnName<Table>>(
    table: Table,
    names: readonly Name[],
    from: number,
    to: number,
  ): Rows<Table, Name>
}

/** Takes a trace block by block, so that its writer need not hold all of it. */
export interface TraceSink {
  /**
   * `first` is a multiple of `blockRows`, and only a table's last block may be shorter. Writing a block again replaces
   * it. The columns are copied or encoded before this returns. A column that is left out reads as zeros.
   */
  write<Table extends TableName>(
    table: Table,
    rows: Partial<Rows<Table>> & { readonly first: number; readonly length: number },
  ): void
  /** Changes one value in a block that has been written, as when a command ends long after it was enqueued. */
  amend<Table extends TableName>(table: Table, name: ColumnName<Table>, row: number, value: number | bigint): void
  /** Lets readers, in any process, see these rows. It may be called again as the trace grows. */
  publish(header: TraceHeader, lengths: TableLengths): void
}

export const columnNames = <Table extends TableName>(table: Table): ColumnName<Table>[] =>
  Object.keys(tableSchemas[table]) as ColumnName<Table>[]

/** Rows `[from, to)` a block at a time. */
export function* scan<Table extends TableName, Name extends ColumnName<Table>>(
  source: TraceSource,
  table: Table,
  names: readonly Name[],
  from = 0,
  to = source.lengths[table],
): Generator<Rows<Table, Name>> {
  for (let first = from; first < to;) {
    const end = Math.min(first - (first % blockRows) + blockRows, to)
    yield source.load(table, names, first, end)
    first = end
  }
}

/** A trace that is in memory. */
export function sourceOf(trace: Trace): TraceSource {
  const header = Object.fromEntries(Object.entries(trace).filter(([key]) => !(key in tableSchemas)))
  const lengths = Object.fromEntries(tableNames.map((table) => [table, trace[table].length])) as TableLengths
  return {
    header: header as unknown as TraceHeader,
    lengths,
    load: (table, names, first, to) => loadRows(trace[table], names, first, to),
  }
}

/** `TraceSource.load` for a table that is in memory. */
export function loadRows<Table extends TableName, Name extends ColumnName<Table>>(
  table: TraceTables[Table],
  names: readonly Name[],
  first: number,
  to: number,
): Rows<Table, Name> {
  const end = Math.max(Math.min(to, table.length), first)
  const columns = names.map((name) => [name, (table[name] as Column).subarray(first, end)])
  return { ...Object.fromEntries(columns), first, length: end - first }
}

/** Every column at once: only for a trace that is known to be small. */
export function wholeTrace(source: TraceSource): Trace {
  const tables = tableNames.map((table) => [table, source.load(table, columnNames(table), 0, source.lengths[table])])
  return { ...source.header, ...Object.fromEntries(tables) }
}
