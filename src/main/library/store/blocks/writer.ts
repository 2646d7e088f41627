import { columnTypes, type Column, type ColumnType, type Schema } from '../../../../core/columns/table.ts'
import { tableSchemas, type TableName } from '../../../../core/trace/model.ts'
import { blockRows, type TraceSink } from '../../../../core/trace/source.ts'
import type { Connection } from '../connection.ts'
import { bases, type ColumnKey } from './bases.ts'
import { encodeBlock } from './codec.ts'
import { columnOf, lanesOf, type Lanes } from './lanes.ts'
import { storedBlock } from './reader.ts'

interface Amendments {
  readonly type: ColumnType
  readonly rows: number[]
  readonly values: (number | bigint)[]
}

/** What is yet to be stored of the columns that share a block number. */
interface Changes {
  /** Undefined for a column that was left out. */
  readonly written: Map<ColumnKey, Lanes | undefined>
  readonly amended: Map<ColumnKey, Amendments>
}

const mostHeldBytes = 24 << 20
const bytesPerAmendment = 32

/** Writes a repetition's columns. Changes are held until there are enough for a transaction, or until `flush`. */
export class BlockWriter implements Omit<TraceSink, 'publish'> {
  readonly #connection: Connection
  readonly #repetitionId: number
  readonly #changes = new Map<number, Changes>()
  #heldBytes = 0

  constructor(connection: Connection, repetitionId: number) {
    this.#connection = connection
    this.#repetitionId = repetitionId
  }

  write(table: TableName, rows: { readonly first: number; readonly length: number }): void {
    if (rows.first % blockRows !== 0) throw new RangeError(`Row ${rows.first} does not begin a block.`)
    for (let from = 0; from < rows.length; from += blockRows) {
      // Commands are encoded against their raw timestamps, which come next.
      if (this.#heldBytes > (table === 'raw' ? 2 : 1) * mostHeldBytes) this.flush()
      for (const name of Object.keys(tableSchemas[table])) {
        const column = (rows as unknown as Record<string, Column | undefined>)[name]
        this.#hold(
          `${table}.${name}`,
          rows.first + from,
          column?.subarray(from, Math.min(from + blockRows, rows.length)),
        )
      }
    }
  }

  /** One block of one column, for a source that does not have a block's columns together. */
  writeColumn(key: ColumnKey, first: number, column: Column): void {
    if (this.#heldBytes > mostHeldBytes) this.flush()
    this.#hold(key, first, column)
  }

  amend(table: TableName, name: string, row: number, value: number | bigint): void {
    const { amended } = this.#changesOf(Math.floor(row / blockRows))
    const create = () => ({ type: (tableSchemas[table] as Schema)[name], rows: [], values: [] })
    const key = `${table}.${name}`
    const amendments = amended.get(key) ?? amended.set(key, create()).get(key)!
    amendments.rows.push(row % blockRows)
    amendments.values.push(value)
    if ((this.#heldBytes += bytesPerAmendment) > 2 * mostHeldBytes) this.flush()
  }

  /** Stores all changes in one transaction, of which `alongside` is a part. */
  flush(alongside?: () => void): void {
    const connection = this.#connection
    const rows = [...this.#changes].flatMap(([block, changes]) => this.#encode(block, changes))
    connection.transaction(() => {
      for (const { key, block, bytes } of rows) {
        const place = [this.#repetitionId, block, key]
        if (bytes) connection.run('INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?)', ...place, bytes)
        else connection.run('DELETE FROM blocks WHERE repetition_id = ? AND block = ? AND name = ?', ...place)
      }
      alongside?.()
    })
    this.#changes.clear()
    this.#heldBytes = 0
  }

  #hold(key: ColumnKey, first: number, column: Column | undefined): void {
    const { written, amended } = this.#changesOf(first / blockRows)
    const lanes = column && lanesOf(column)
    written.set(key, lanes)
    amended.delete(key)
    this.#heldBytes += (lanes?.low.byteLength ?? 0) + (lanes?.high?.byteLength ?? 0)
  }

  #changesOf(block: number): Changes {
    let changes = this.#changes.get(block)
    if (!changes) this.#changes.set(block, (changes = { written: new Map(), amended: new Map() }))
    return changes
  }

  #encode(block: number, { written, amended }: Changes): { key: ColumnKey; block: number; bytes?: Buffer }[] {
    const stored = storedBlock(this.#connection, this.#repetitionId, block)
    const changed = new Map(written)
    const current = (key: ColumnKey) => (changed.has(key) ? changed.get(key) : stored.lanes(key))
    for (const [key, { type, rows, values }] of amended) {
      const lanes = current(key)
      const column = lanes ? columnOf(lanes, type).slice() : new columnTypes[type](blockRows)
      if (rows.some((row) => row >= column.length)) throw new RangeError(`An amended row of ${key} was never written.`)
      rows.forEach((row, i) => (column[row] = values[i]))
      changed.set(key, lanesOf(column))
    }
    const rebased = [...bases]
      .filter(([key, base]) => changed.has(base) && !changed.has(key))
      .map(([key]) => [key, stored.lanes(key)] as const)
      .filter(([, lanes]) => lanes)
    return [...changed, ...rebased].map(([key, lanes]) => {
      const base = bases.get(key)
      return { key, block, bytes: lanes && encodeBlock(lanes, base ? current(base)?.low : undefined) }
    })
  }
}
