import { GrowingTable, bytesOf, type Column, type Schema } from '../columns/table.ts'
import type { TraceHeader } from './header.ts'
import { tableSchemas, type TableName, type Trace } from './model.ts'
import { onAxis } from './on-axis.ts'
import { sourceOf, tableNames, wholeTrace, type TableLengths, type TraceSink } from './source.ts'

/** Keeps a trace in memory: for one that is known to be small, and is not stored. Blocks may have any size. */
export class MemorySink implements TraceSink {
  readonly #tables = Object.fromEntries(
    tableNames.map((table) => [table, new GrowingTable<Schema>(tableSchemas[table])]),
  ) as Record<TableName, GrowingTable<Schema>>
  #header: TraceHeader | undefined

  write(table: TableName, rows: { readonly first: number; readonly length: number }): void {
    const target = this.#tables[table]
    target.length = rows.first
    target.add(rows.length)
    for (const [name, column] of Object.entries(target.columns)) {
      const given = (rows as unknown as Partial<Record<string, Column>>)[name]
      if (given) bytesOf(column).set(bytesOf(given), rows.first * column.BYTES_PER_ELEMENT)
    }
  }

  amend(table: TableName, name: string, row: number, value: number | bigint): void {
    this.#tables[table].columns[name][row] = value
  }

  publish(header: TraceHeader, lengths: TableLengths): void {
    this.#header = header
    for (const table of tableNames) this.#tables[table].length = lengths[table]
  }

  /** What was published last, on the axis. */
  trace(): Trace {
    const tables = Object.fromEntries(tableNames.map((table) => [table, this.#tables[table].view()]))
    return wholeTrace(onAxis(sourceOf({ ...this.#header, ...tables } as Trace)))
  }
}
