import { bytesOf, columnTypes, type Column, type ColumnType, type RowReader } from '../../../core/columns/table.ts'
import { InputError } from '../../../core/errors.ts'
import { tableSchemas, type TableName, type Trace, type TraceHeader } from '../../../core/trace/model.ts'
import type { Connection } from './connection.ts'

const chunkBytes = 1 << 18
const chunksPerTransaction = 64
const tableNames = Object.keys(tableSchemas) as TableName[]

/** Writes the trace's header and columns, in short transactions. */
export function writeTrace(connection: Connection, repetitionId: number, trace: Trace): void {
  const chunks: [name: string, chunk: number, bytes: Uint8Array][] = []
  for (const table of tableNames) {
    for (const column of Object.keys(tableSchemas[table])) {
      const bytes = bytesOf((trace[table] as unknown as Record<string, Column>)[column])
      for (let at = 0; at < bytes.length; at += chunkBytes) {
        chunks.push([`${table}.${column}`, at / chunkBytes, bytes.subarray(at, at + chunkBytes)])
      }
    }
  }
  const lengths = Object.fromEntries(tableNames.map((table) => [table, trace[table].length]))
  const header = Object.fromEntries(Object.entries(trace).filter(([key]) => !(key in tableSchemas)))
  connection.run('INSERT INTO headers VALUES (?, ?, ?)', repetitionId, JSON.stringify(lengths), JSON.stringify(header))
  for (let first = 0; first < chunks.length; first += chunksPerTransaction) {
    connection.transaction(() => {
      for (const chunk of chunks.slice(first, first + chunksPerTransaction)) {
        connection.run('INSERT INTO chunks VALUES (?, ?, ?, ?)', repetitionId, ...chunk)
      }
    })
  }
}

export const deletedRun = (): InputError => new InputError('This run has been deleted.')

/**
 * Frees a blob now, so that the next one reuses its memory. Left to the collector, each takes fresh pages, which doubles
 * the time of reading. Node's allocator hands freed pages straight back to the system, so only Electron's gains.
 */
function release({ buffer, byteLength }: Buffer): void {
  if (process.versions.electron && buffer.byteLength === byteLength) (buffer as ArrayBuffer).transfer(0)
}

/** Fills `column` with the rows from `from` on. */
function readRows(connection: Connection, id: number, name: string, from: number, column: Column): Column {
  const target = bytesOf(column)
  const begin = from * column.BYTES_PER_ELEMENT
  for (let filled = 0; filled < target.length;) {
    const skipped = (begin + filled) % chunkBytes
    const wanted = Math.min(chunkBytes - skipped, target.length - filled)
    const sql = 'SELECT bytes FROM chunks WHERE repetition_id = ? AND name = ? AND chunk = ?'
    const row = connection.get<{ bytes: Buffer }>(sql, id, name, Math.floor((begin + filled) / chunkBytes))
    if (!row && !connection.get('SELECT 1 FROM repetitions WHERE id = ? AND whole', id)) throw deletedRun()
    if (!row || row.bytes.length < skipped + wanted) throw connection.damaged()
    target.set(row.bytes.subarray(skipped, skipped + wanted), filled)
    release(row.bytes)
    filled += wanted
  }
  return column
}

function lazyTable(connection: Connection, id: number, table: TableName, length: number): object {
  const schema: Record<string, ColumnType> = tableSchemas[table]
  const loaded = new Map<string, Column>()
  const read: RowReader['readRows'] = (name, from, to, room) => {
    if (loaded.has(name)) return loaded.get(name)!.subarray(from, to)
    const count = from < 0 ? 0 : Math.max(Math.min(to, length) - from, 0)
    const Type = columnTypes[schema[name]]
    return readRows(connection, id, `${table}.${name}`, from, room ? new Type(room, 0, count) : new Type(count))
  }
  const result = Object.defineProperty({ length }, 'readRows', { value: read })
  for (const name of Object.keys(schema)) {
    const get = () => loaded.get(name) ?? loaded.set(name, read(name, 0, length)).get(name)
    Object.defineProperty(result, name, { get, enumerable: true })
  }
  return result
}

/** Reads only the header. Each column loads on first use, so the connection must stay open. */
export function readTrace(connection: Connection, repetitionId: number): Trace {
  const sql = 'SELECT lengths, header FROM headers WHERE repetition_id = ?'
  const row = connection.get<{ lengths: string; header: string }>(sql, repetitionId)
  if (!row) throw deletedRun()
  const lengths = JSON.parse(row.lengths) as Record<TableName, number>
  const tables = tableNames.map((table) => [table, lazyTable(connection, repetitionId, table, lengths[table])])
  return { ...(JSON.parse(row.header) as TraceHeader), ...Object.fromEntries(tables) }
}
