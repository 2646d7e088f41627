import { columnTypes, type ColumnType } from '../../columns/table.ts'
import { none, tableSchemas, type TableName, type TraceTables } from '../../trace/model.ts'
import { blockRows, columnNames, scan, type TraceSource } from '../../trace/source.ts'
import type { Numbering } from './numbering.ts'

type NumberColumn = Uint8Array | Int16Array | Uint32Array | Int32Array | Float64Array
type AnyColumns = Record<string, NumberColumn>

/** Chosen rows of a table, with the run's own indices in them. */
export interface Gathered<Table extends TableName> {
  readonly numbering: Numbering
  readonly rows: TraceTables[Table]
}

/**
 * The rows that a sealed numbering names. Those that `known` holds are copied from it, so that rows which are
 * carried from segment to segment do not have their blocks read again and again.
 */
export function gather<Table extends TableName>(
  source: TraceSource,
  table: Table,
  numbering: Numbering,
  known?: Gathered<Table>,
): Gathered<Table> {
  const { ids, firstRow } = numbering
  const names = columnNames(table)
  const spanRows = numbering.to - numbering.from
  if (ids.length === spanRows) {
    return { numbering, rows: source.load(table, names, numbering.from, numbering.to) as unknown as TraceTables[Table] }
  }
  const columns: AnyColumns = {}
  for (const name of names) {
    columns[name] = new columnTypes[tableSchemas[table][name] as ColumnType](ids.length) as NumberColumn
  }
  for (const block of scan(source, table, names, numbering.from, numbering.to)) {
    for (const name of names) columns[name].set(block[name] as NumberColumn, numbering.rowOf(block.first))
  }
  const copy = (from: object, fromRows: readonly number[], toRows: readonly number[]) => {
    for (const name of names) copyRows((from as AnyColumns)[name], fromRows, columns[name], toRows)
  }

  const knownRows: number[] = []
  const found: number[] = []
  const missing: number[] = []
  for (let row = 0; row < ids.length; row++) {
    if (row === firstRow && (row += spanRows) === ids.length) break
    const knownRow = known ? known.numbering.rowOf(ids[row]) : none
    if (knownRow === none) missing.push(row)
    else knownRows[found.push(row) - 1] = knownRow
  }
  if (known) copy(known.rows, knownRows, found)
  for (let from = 0, to = 0; from < missing.length; from = to) {
    const first = ids[missing[from]]
    while (to < missing.length && ids[missing[to]] < first - (first % blockRows) + blockRows) to++
    const rows = missing.slice(from, to)
    const block = source.load(table, names, first, ids[missing[to - 1]] + 1)
    copy(
      block,
      rows.map((row) => ids[row] - first),
      rows,
    )
  }
  return { numbering, rows: { ...columns, length: ids.length } as unknown as TraceTables[Table] }
}

function copyRows(from: NumberColumn, fromRows: readonly number[], to: NumberColumn, toRows: readonly number[]): void {
  for (let i = 0; i < toRows.length; i++) to[toRows[i]] = from[fromRows[i]]
}

/** Reads one column value by value, keeping the block that it last needed. */
export class ColumnReader {
  readonly #load: (from: number, to: number) => ArrayLike<number>
  #values: ArrayLike<number> = []
  #first = 0

  constructor(source: TraceSource, table: TableName, name: string) {
    this.#load = (from, to) => (source.load(table, [name as never], from, to) as unknown as AnyColumns)[name]
  }

  at(row: number): number {
    if (row < this.#first || row >= this.#first + this.#values.length) {
      this.#first = row - (row % blockRows)
      this.#values = this.#load(this.#first, this.#first + blockRows)
    }
    return this.#values[row - this.#first]
  }
}
