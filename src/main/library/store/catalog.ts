import { InputError } from '../../../core/errors.ts'
import { withMaskedEnvironment } from '../../../core/run/environment.ts'
import type { Origin, Repetition, Run, RunDetails, RunListing } from '../../../core/run/model.ts'
import type { Overview } from '../../../core/run/overview.ts'
import { codeFingerprint } from '../../fingerprint.ts'
import { deletedRun, type Connection } from './connection.ts'

// What the library knows of runs besides their traces.

const listingSql = `
  SELECT runs.id, name, notes, status, created_at AS createdAt, origin, imported, shown, has_rows AS hasRows,
    coalesce(scope_command_count, 0) AS commandCount, coalesce(span_ns, 0) AS spanNs,
    CASE WHEN whole IS NOT 1 THEN 'unknown' WHEN verdict_code = ? THEN verdict END AS verdict,
    coalesce(device_names, '[]') AS deviceNames, reason AS whyUnread
  FROM runs LEFT JOIN repetitions ON repetitions.run_id = runs.id AND repetition = shown
    LEFT JOIN unread ON unread.run_id = runs.id
  WHERE state = 'listed'`

type Stored<T, Json extends keyof T, Flag extends keyof T> = Omit<T, Json | Flag> &
  Record<Json, string> &
  Record<Flag, number>
type ListingRow = Stored<RunListing, 'origin' | 'deviceNames', 'imported' | 'hasRows'>

function listingOf(row: ListingRow): RunListing {
  return {
    ...row,
    origin: withMaskedEnvironment(JSON.parse(row.origin)),
    deviceNames: JSON.parse(row.deviceNames),
    imported: row.imported === 1,
    hasRows: row.hasRows === 1,
  }
}

export function listRuns(connection: Connection): RunListing[] {
  return connection.all<ListingRow>(`${listingSql} ORDER BY runs.id DESC`, codeFingerprint()).map(listingOf)
}

export function findRun(connection: Connection, reference: string): Run {
  const id = /^\d+$/.test(reference) ? Number(reference) : null
  const row = connection.get<{ id: number }>(
    `SELECT id FROM runs WHERE state = 'listed' AND (id = ? OR name = ? OR ? = 'last') ORDER BY id IS ? DESC, id DESC`,
    id,
    reference,
    reference,
    id,
  )
  if (row) return readRun(connection, row.id)
  if (reference === 'last') throw new InputError(`The library ${connection.path} has no runs yet.`)
  throw new InputError(`There is no run "${reference}". "queuescope list" shows the runs.`)
}

export function readRun(connection: Connection, id: number): Run {
  return connection.snapshot(() => {
    const row = connection.get<ListingRow>(`${listingSql} AND runs.id = ?`, codeFingerprint(), id)
    if (!row) throw deletedRun()
    const repetitions = connection.all<Stored<Repetition, never, 'warmup' | 'complete'>>(
      `SELECT repetition AS "index", warmup, complete, command_count AS commandCount, span_ns AS spanNs, wall_ns AS wallNs
       FROM repetitions WHERE run_id = ? AND (whole OR growing) ORDER BY repetition`,
      id,
    )
    const kept = `Its recording is kept, but is not stored yet. ${row.whyUnread}`
    return {
      ...readDetails(connection, id),
      ...(row.whyUnread !== null && { error: kept }),
      ...listingOf(row),
      repetitions: repetitions.map((one) => ({ ...one, warmup: one.warmup === 1, complete: one.complete === 1 })),
    }
  })
}

export function readUnmaskedOrigin(connection: Connection, id: number): Origin {
  const row = connection.get<{ origin: string }>('SELECT origin FROM runs WHERE id = ?', id)
  if (!row) throw deletedRun()
  return JSON.parse(row.origin) as Origin
}

/** The id of its row, which its header, blocks and caches refer to. */
export function repetitionId(connection: Connection, runId: number, repetition: number): number {
  const sql = 'SELECT id FROM repetitions WHERE run_id = ? AND repetition = ? AND (whole OR growing)'
  const row = connection.get<{ id: number }>(sql, runId, repetition)
  if (row) return row.id
  throw new InputError(`Run ${readRun(connection, runId).id} has no repetition ${repetition + 1}.`)
}

function readDetails(connection: Connection, runId: number): RunDetails {
  const row = connection.get<{ details: string }>('SELECT details FROM run_details WHERE run_id = ?', runId)
  return JSON.parse(row?.details ?? '{}') as RunDetails
}

export function mergeDetails(connection: Connection, runId: number, details: RunDetails): void {
  const given = Object.entries(details).filter(([, value]) => value !== undefined)
  connection.transaction(() => {
    const merged = { ...readDetails(connection, runId), ...Object.fromEntries(given) }
    connection.run('UPDATE run_details SET details = ? WHERE run_id = ?', JSON.stringify(merged), runId)
  })
}

export function saveOverview(connection: Connection, runId: number, repetition: number, overview: Overview): void {
  connection.transaction(() => {
    connection.run(
      `UPDATE repetitions SET scope_command_count = ?, span_ns = ?, verdict = ?, verdict_code = ?
       WHERE run_id = ? AND repetition = ? AND whole`,
      overview.commandCount,
      overview.spanNs,
      overview.verdict,
      codeFingerprint(),
      runId,
      repetition,
    )
    connection.run('UPDATE changes SET count = count + 1')
  })
}
