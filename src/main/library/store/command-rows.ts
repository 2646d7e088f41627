import { rowsByDefaultUpTo } from '../../../core/limits.ts'
import type { TraceHeader } from '../../../core/trace/header.ts'
import { stampNames } from '../../../core/trace/model.ts'
import type { TraceSource } from '../../../core/trace/source.ts'
import { onAxis } from '../../../core/trace/on-axis.ts'
import { demangled } from '../../demangle.ts'
import { StoredSource } from './blocks/reader.ts'
import type { Connection } from './connection.ts'
import { writeLaunchRows } from './launch-rows.ts'
import { commandId } from '../../../core/trace/command-ids.ts'

// The rows behind the `commands` view, for users of SQL. Queuescope never reads them, and a million take seconds to
// write, so they follow once the verdict has been shown. A cut leaves `rows_written` at where to go on.

/** A command's row id is its repetition's id times this, plus its own. The `commands` view has the same number. */
export const rowsPerRepetition = 2 ** 32

const rowsPerTransaction = 1 << 15
const rowsPerStatement = 64
const plainColumns = ['queue', 'kind', 'name', 'bytes', 'flags', 'status', 'timing'] as const
const valuesPerRow = 1 + plainColumns.length + 1 + stampNames.length

function insertSql(rows: number): string {
  const row = `(${Array(valuesPerRow).fill('?').join()})`
  return `INSERT INTO command_rows VALUES ${Array(rows).fill(row).join()}`
}
const insertMany = insertSql(rowsPerStatement)
const insertOne = insertSql(1)

const signed = (column: BigUint64Array) => new BigInt64Array(column.buffer, column.byteOffset, column.length)

/** Loads some commands, and then gives the values of a few at a time, so that their BigInts die young. */
function loadValues(source: TraceSource, repetitionId: number, from: number, to: number) {
  const { waitsEnd, ...commands } = source.load('commands', [...plainColumns, 'waitsEnd'], from, to)
  const { given, ...raw } = source.load('raw', ['given', ...stampNames], from, to)
  const plain = plainColumns.map((name) => commands[name])
  const stamps = stampNames.map((name) => signed(raw[name]))
  const firstWait = from === 0 ? 0 : source.load('commands', ['waitsEnd'], from - 1, from).waitsEnd[0]
  const events = source.load('waits', ['event'], firstWait, waitsEnd.at(-1)!).event
  return (firstRow: number, count: number): unknown[] => {
    const values = Array<unknown>(count * valuesPerRow)
    for (let row = firstRow, at = 0; row < firstRow + count; row++) {
      values[at++] = repetitionId * rowsPerRepetition + commandId(source.header, from + row)
      for (const column of plain) values[at++] = column[row]
      let waitsOn: string | null = null
      for (let wait = row === 0 ? firstWait : waitsEnd[row - 1]; wait < waitsEnd[row]; wait++) {
        const awaited = commandId(source.header, events[wait - firstWait])
        if (awaited >= 0) waitsOn = waitsOn === null ? `${awaited}` : `${waitsOn} ${awaited}`
      }
      values[at++] = waitsOn
      for (let stamp = 0; stamp < stamps.length; stamp++)
        values[at++] = given[row] & (1 << stamp) ? stamps[stamp][row] : null
    }
    return values
  }
}

function writeNames(connection: Connection, id: number, header: TraceHeader): void {
  header.strings.forEach((name, i) => connection.run('INSERT INTO names VALUES (?, ?, ?)', id, i, name))
  header.queues.forEach(({ name, order, device, process }, i) => {
    const values = [id, i, name, order, device, header.devices[device].name, header.processes[process]?.pid ?? null]
    connection.run('INSERT INTO queues VALUES (?, ?, ?, ?, ?, ?, ?)', ...values)
  })
}

/** Yields how many rows the repetition has so far. Another process may be writing the same rows. */
function* writeRepetition(connection: Connection, id: number): Generator<number> {
  const progress =
    'SELECT rows_written AS written FROM repetitions WHERE id = ? AND whole AND rows_written < command_count'
  let source: TraceSource | undefined
  for (let next; (next = connection.get<{ written: number }>(progress, id));) {
    const { written } = next
    const { header, lengths } = (source ??= onAxis(new StoredSource(connection, id)))
    const to = Math.min(written + rowsPerTransaction, lengths.commands)
    const valuesOf = loadValues(source, id, written, to)
    connection.transaction(() => {
      const claim = 'UPDATE repetitions SET rows_written = ? WHERE id = ? AND rows_written = ? AND whole'
      if (connection.run(claim, to, id, written).changes === 0) return
      if (written === 0) writeNames(connection, id, demangled(header))
      for (let row = 0, count; row < to - written; row += count) {
        count = to - written - row >= rowsPerStatement ? rowsPerStatement : 1
        connection.runWith(count > 1 ? insertMany : insertOne, valuesOf(row, count))
      }
    })
    connection.letOthersWrite()
    yield to
  }
}

/** Writes one short transaction's worth at each step, and yields the share of the run that is done. */
export function* writeRowsOf(connection: Connection, runId: number): Generator<number> {
  const sql = 'SELECT id, command_count AS count FROM repetitions WHERE run_id = ? AND whole ORDER BY repetition'
  const repetitions = connection.all<{ id: number; count: number }>(sql, runId)
  const total = repetitions.reduce((sum, { count }) => sum + count, 0)
  let done = 0
  for (const { id, count } of repetitions) {
    for (const _ of writeLaunchRows(connection, id, new StoredSource(connection, id))) yield done / total
    for (const written of writeRepetition(connection, id)) yield (done + written) / total
    done += count
  }
  connection.run('UPDATE runs SET has_rows = 1 WHERE id = ?', runId)
}

/** Does so for each run that has ended, lacks rows, and is small enough to get them unasked. */
export function* writeCommandRows(connection: Connection): Generator<number> {
  const lacking = `SELECT id FROM runs WHERE state = 'listed' AND NOT has_rows AND status NOT IN ('recording', 'unread')
    AND (SELECT total(command_count) FROM repetitions WHERE run_id = runs.id) <= ? ORDER BY id DESC`
  for (const { id } of connection.all<{ id: number }>(lacking, rowsByDefaultUpTo)) yield* writeRowsOf(connection, id)
}
