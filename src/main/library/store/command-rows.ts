import { rowsOf } from '../../../core/columns/table.ts'
import { stampNames, type Trace } from '../../../core/trace/model.ts'
import type { Connection } from './connection.ts'
import { rowsPerRepetition } from './schema.ts'
import { readTrace } from './traces.ts'

// The rows behind the `commands` view, for users of SQL. Queuescope never reads them, and a million take seconds to
// write, so they follow once the verdict has been shown. A cut leaves `rows_written` at where to go on.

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

function valuesOf(trace: Trace, repetitionId: number, from: number, to: number): unknown[] {
  const plain = plainColumns.map((name) => rowsOf(trace.commands, name, from, to))
  const given = rowsOf(trace.raw, 'given', from, to)
  const stamps = stampNames.map((name) => signed(rowsOf(trace.raw, name, from, to)))
  const waitsEnd = rowsOf(trace.commands, 'waitsEnd', from, to)
  const firstWait = from === 0 ? 0 : rowsOf(trace.commands, 'waitsEnd', from - 1, from)[0]
  const events = rowsOf(trace.waits, 'event', firstWait, waitsEnd.at(-1)!)
  const values: unknown[] = []
  for (let row = 0, wait = 0; row < to - from; row++) {
    values.push(repetitionId * rowsPerRepetition + from + row)
    for (const column of plain) values.push(column[row])
    let waitsOn: string | null = null
    for (; wait < waitsEnd[row] - firstWait; wait++) {
      if (events[wait] >= 0) waitsOn = waitsOn === null ? `${events[wait]}` : `${waitsOn} ${events[wait]}`
    }
    values.push(waitsOn)
    for (let stamp = 0; stamp < stamps.length; stamp++)
      values.push(given[row] & (1 << stamp) ? stamps[stamp][row] : null)
  }
  return values
}

function writeNames(connection: Connection, id: number, trace: Trace): void {
  trace.strings.forEach((name, i) => connection.run('INSERT INTO names VALUES (?, ?, ?)', id, i, name))
  trace.queues.forEach(({ name, order, device, process }, i) => {
    const values = [id, i, name, order, device, trace.devices[device].name, trace.processes[process]?.pid ?? null]
    connection.run('INSERT INTO queues VALUES (?, ?, ?, ?, ?, ?, ?)', ...values)
  })
}

/** Writes one short transaction's worth at each step, until no listed run lacks rows. Yields a repetition's share done. */
export function* writeCommandRows(connection: Connection): Generator<number> {
  const pending = `SELECT r.id, rows_written AS written, command_count AS count FROM repetitions r
    JOIN runs ON runs.id = run_id AND state = 'listed' WHERE rows_written < command_count AND whole ORDER BY r.id DESC`
  let open: { id: number; trace: Trace } | undefined
  for (let next; (next = connection.get<{ id: number; written: number; count: number }>(pending));) {
    const { id, written, count } = next
    if (open?.id !== id) open = { id, trace: readTrace(connection, id) }
    const { trace } = open
    const to = Math.min(written + rowsPerTransaction, count)
    const values = valuesOf(trace, id, written, to)
    connection.transaction(() => {
      const claim = 'UPDATE repetitions SET rows_written = ? WHERE id = ? AND rows_written = ? AND whole'
      if (connection.run(claim, to, id, written).changes === 0) return
      if (written === 0) writeNames(connection, id, trace)
      for (let at = 0; at < values.length;) {
        const many = values.length - at >= rowsPerStatement * valuesPerRow
        connection.runWith(
          many ? insertMany : insertOne,
          values.slice(at, (at += (many ? rowsPerStatement : 1) * valuesPerRow)),
        )
      }
    })
    yield to / count
  }
}
