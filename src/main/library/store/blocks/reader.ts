import { bytesOf, columnTypes, type Column, type ColumnType, type Schema } from '../../../../core/columns/table.ts'
import type { TraceHeader } from '../../../../core/trace/header.ts'
import { tableSchemas, type TableName } from '../../../../core/trace/model.ts'
import {
  blockRows,
  tableNames,
  type ColumnName,
  type Rows,
  type TableLengths,
  type TraceSource,
} from '../../../../core/trace/source.ts'
import { deletedRun, type Connection } from '../connection.ts'
import { readChunks } from '../upgrades/chunks.ts'
import { upgradeHeader, version1Tables } from '../upgrades/traces.ts'
import { InvalidBlock } from './codec.ts'
import { findDecoded, keepDecoded } from './decoded-blocks.ts'
import { BlockDecoder } from './decoder.ts'

let sourceCount = 0

export function storedBlock(connection: Connection, repetitionId: number, block: number): BlockDecoder {
  const sql = 'SELECT bytes FROM blocks WHERE repetition_id = ? AND block = ? AND name = ?'
  return new BlockDecoder((key) => connection.get<{ bytes: Buffer }>(sql, repetitionId, block, key)?.bytes)
}

/** A repetition's values as they were written. Of a growing one, it has the rows that were published when it was made. */
export class StoredSource implements TraceSource {
  readonly header: TraceHeader
  readonly lengths: TableLengths
  readonly #connection: Connection
  readonly #id: number
  readonly #format: number
  readonly #cachePrefix = sourceCount++

  constructor(connection: Connection, repetitionId: number) {
    const row = connection.get<{ lengths: string; header: string; format: number; origin: string }>(
      `SELECT lengths, header, format, origin ->> 'type' AS origin
       FROM headers JOIN repetitions r ON r.id = repetition_id JOIN runs ON runs.id = run_id WHERE repetition_id = ?`,
      repetitionId,
    )
    if (!row) throw deletedRun()
    const lengths = JSON.parse(row.lengths) as Partial<TableLengths>
    this.lengths = Object.fromEntries(tableNames.map((table) => [table, lengths[table] ?? 0])) as TableLengths
    this.header = upgradeHeader(JSON.parse(row.header), row.format, row.origin) as unknown as TraceHeader
    this.#connection = connection
    this.#id = repetitionId
    this.#format = row.format
  }

  load<Table extends TableName, Name extends ColumnName<Table>>(
    table: Table,
    names: readonly Name[],
    first: number,
    to: number,
  ): Rows<Table, Name> {
    const length = first < 0 ? 0 : Math.max(Math.min(to, this.lengths[table]) - first, 0)
    const [firstBlock, skipped] = [Math.floor(first / blockRows), first % blockRows]
    let columns: Column[]
    if (length > 0 && skipped + length <= blockRows) {
      columns = this.#block(table, names, firstBlock).map((column) => column.subarray(skipped, skipped + length))
    } else {
      columns = names.map((name) => new columnTypes[(tableSchemas[table] as Schema)[name]](length))
      for (let block = firstBlock, filled = 0; filled < length; block++) {
        const from = filled === 0 ? skipped : 0
        const count = Math.min(blockRows - from, length - filled)
        this.#block(table, names, block).forEach((part, i) => {
          bytesOf(columns[i]).set(bytesOf(part.subarray(from, from + count)), filled * part.BYTES_PER_ELEMENT)
        })
        filled += count
      }
    }
    return { ...Object.fromEntries(names.map((name, i) => [name, columns[i]])), first, length } as Rows<Table, Name>
  }

  #block(table: TableName, names: readonly string[], block: number): Column[] {
    const keys = names.map((name) => `${this.#cachePrefix}/${block}/${table}.${name}`)
    const known = keys.map((key) => findDecoded(key))
    if (known.every((column) => column !== undefined)) return known
    const connection = this.#connection
    // A writer may replace a column and its base between two reads.
    return connection.snapshot(() => {
      if (!connection.get('SELECT 1 FROM headers WHERE repetition_id = ?', this.#id)) throw deletedRun()
      const read = this.#columnReader(table, block)
      try {
        return names.map((name, i) => {
          const column = known[i] ?? read(name, (tableSchemas[table] as Schema)[name])
          keepDecoded(keys[i], column)
          return column
        })
      } catch (error) {
        throw error instanceof InvalidBlock ? connection.damaged() : error
      }
    })
  }

  #columnReader(table: TableName, block: number): (name: string, type: ColumnType) => Column {
    const rows = Math.min(this.lengths[table] - block * blockRows, blockRows)
    if (this.#format > 1) {
      const decoder = storedBlock(this.#connection, this.#id, block)
      return (name, type) => decoder.column(`${table}.${name}`, type, rows)
    }
    return (name, type) => {
      const column = new columnTypes[type](rows)
      const existed = name in ((version1Tables as Record<string, Schema>)[table] ?? {})
      return existed ? readChunks(this.#connection, this.#id, `${table}.${name}`, block * blockRows, column) : column
    }
  }
}
