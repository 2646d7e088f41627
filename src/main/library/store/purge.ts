import { rowsPerRepetition } from './command-rows.ts'
import type { Connection } from './connection.ts'

const blobsPerTransaction = 256
const rowsPerTransaction = 1 << 17
const pagesPerTransaction = 1024

export function purgeBlobs(connection: Connection, table: string, condition: string, ...values: unknown[]): void {
  const some = `SELECT rowid FROM ${table} WHERE ${condition} LIMIT ${blobsPerTransaction}`
  while (connection.run(`DELETE FROM ${table} WHERE rowid IN (${some})`, ...values).changes > 0)
    connection.letOthersWrite()
}

/** Removes a repetition in short transactions. Cut short, it leaves one that is not whole, which nothing reads. */
export function purgeRepetition(connection: Connection, id: number): void {
  connection.transaction(() => {
    connection.run('UPDATE repetitions SET whole = 0, growing = 0 WHERE id = ?', id)
    connection.run('DELETE FROM headers WHERE repetition_id = ?', id)
  })
  for (const table of ['blocks', 'chunks', 'caches']) purgeBlobs(connection, table, 'repetition_id = ?', id)
  // Imported ids may leave numbers out, so each step looks up where its rows end.
  const [first, end] = [id * rowsPerRepetition, (id + 1) * rowsPerRepetition]
  const stepEnd = `SELECT id FROM command_rows WHERE id >= ? AND id < ? ORDER BY id LIMIT 1 OFFSET ${rowsPerTransaction}`
  const step = `DELETE FROM command_rows WHERE id >= ? AND id < coalesce((${stepEnd}), ?)`
  while (connection.run(step, first, first, end, end).changes > 0) connection.letOthersWrite()
  connection.run('DELETE FROM repetitions WHERE id = ?', id)
}

/** Removes a run and gives its disk space back. It is hidden first, so a cut never leaves half a run in the list. */
export function purgeRun(connection: Connection, runId: number): void {
  connection.run(`UPDATE runs SET state = 'deleting' WHERE id = ?`, runId)
  for (const { id } of connection.all<{ id: number }>('SELECT id FROM repetitions WHERE run_id = ?', runId)) {
    purgeRepetition(connection, id)
  }
  connection.run('DELETE FROM runs WHERE id = ?', runId)
  const steps = Math.ceil(Number(connection.pragma('freelist_count')) / pagesPerTransaction)
  for (let step = 0; step < steps; step++) {
    connection.exec(`PRAGMA incremental_vacuum(${pagesPerTransaction})`)
    connection.letOthersWrite()
  }
  connection.pragma('wal_checkpoint(PASSIVE)')
}
