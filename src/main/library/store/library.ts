import { resolve } from 'node:path'
import { InputError } from '../../../core/errors.ts'
import type {
  Calibration,
  Origin,
  Repetition,
  Run,
  RunDetails,
  RunListing,
  RunStatus,
} from '../../../core/run/model.ts'
import type { ByteCache } from '../../../core/byte-cache.ts'
import type { Trace } from '../../../core/trace/model.ts'
import { defaultLibraryPath } from '../../paths.ts'
import { version } from '../../version.ts'
import { writeCommandRows } from './command-rows.ts'
import { Connection } from './connection.ts'
import { RunDraft, readDetails, type NewRepetition, type NewRun } from './draft.ts'
import { purgeRun } from './purge.ts'
import { deletedRun, readTrace } from './traces.ts'
import { withMaskedEnvironment } from '../../../core/run/environment.ts'

const listingSql = `
  SELECT runs.id, name, notes, status, created_at AS createdAt, origin, imported, shown,
    coalesce(scope_command_count, 0) AS commandCount, coalesce(span_ns, 0) AS spanNs,
    coalesce(verdict, 'unknown') AS verdict, coalesce(device_names, '[]') AS deviceNames
  FROM runs LEFT JOIN repetitions ON run_id = runs.id AND repetition = shown
  WHERE state = 'listed'`

type Stored<T, Json extends keyof T, Flag extends keyof T> = Omit<T, Json | Flag> &
  Record<Json, string> &
  Record<Flag, number>
type ListingRow = Stored<RunListing, 'origin' | 'deviceNames', 'imported'> & { shown: number | null }

function listingOf(row: ListingRow): RunListing & Pick<Run, 'shown'> {
  return {
    ...row,
    origin: withMaskedEnvironment(JSON.parse(row.origin)),
    deviceNames: JSON.parse(row.deviceNames),
    imported: row.imported === 1,
  }
}

/** How long a trashed run can be restored if the window that trashed it never deletes it. */
const trashKeptMs = 3_600_000

/** The SQLite file that holds all runs. Any number of processes may use it at once. */
export class Library {
  readonly #connection: Connection
  #lastDraft: WeakRef<RunDraft> | undefined

  private constructor(connection: Connection) {
    this.#connection = connection
  }

  /** Creates or upgrades the file as needed. Follow with `tidy` to recover what killed processes left. */
  static open(path = defaultLibraryPath()): Library {
    return new Library(new Connection(resolve(path)))
  }

  get path(): string {
    return this.#connection.path
  }

  /** Newest first. */
  list(): RunListing[] {
    return this.#connection.all<ListingRow>(`${listingSql} ORDER BY runs.id DESC`).map(listingOf)
  }

  /** By id, by name (the newest of that name), or `last`. */
  find(reference: string): Run {
    const id = /^\d+$/.test(reference) ? Number(reference) : null
    const row = this.#connection.get<{ id: number }>(
      `SELECT id FROM runs WHERE state = 'listed' AND (id = ? OR name = ? OR ? = 'last') ORDER BY id IS ? DESC, id DESC`,
      id,
      reference,
      reference,
      id,
    )
    if (row) return this.run(row.id)
    if (reference === 'last') throw new InputError(`The library ${this.path} has no runs yet.`)
    throw new InputError(`There is no run "${reference}". "queuescope list" shows the runs.`)
  }

  run(id: number): Run {
    const row = this.#connection.get<ListingRow>(`${listingSql} AND runs.id = ?`, id)
    if (!row) throw deletedRun()
    const repetitions = this.#connection.all<Stored<Repetition, never, 'warmup' | 'complete'>>(
      `SELECT repetition AS "index", warmup, complete, command_count AS commandCount, span_ns AS spanNs, wall_ns AS wallNs
       FROM repetitions WHERE run_id = ? AND whole ORDER BY repetition`,
      id,
    )
    return {
      ...readDetails(this.#connection, id),
      ...listingOf(row),
      repetitions: repetitions.map((one) => ({ ...one, warmup: one.warmup === 1, complete: one.complete === 1 })),
    }
  }

  /** Quick at any size: each column loads on first use, so keep the library open. See also `rowsOf`. */
  loadTrace(runId: number, repetition: number): Trace {
    const id = this.#repetitionId(runId, repetition)
    const draft = this.#lastDraft?.deref()
    if (draft?.id === runId && draft.newest?.repetition === repetition) return draft.newest.trace
    return readTrace(this.#connection, id)
  }

  /** With the values of its variables, which must reach no output: for running it again, and telling what changed. */
  unmaskedOrigin(id: number): Origin {
    const row = this.#connection.get<{ origin: string }>('SELECT origin FROM runs WHERE id = ?', id)
    if (!row) throw deletedRun()
    return JSON.parse(row.origin) as Origin
  }

  beginRun(run: NewRun): RunDraft {
    const draft = RunDraft.begin(this.#connection, run)
    this.#lastDraft = new WeakRef(draft)
    return draft
  }

  /** An imported run, all or nothing. */
  addRun(run: NewRun & { status?: RunStatus }, repetitions: Iterable<NewRepetition>, details?: RunDetails): Run {
    const draft = this.beginRun({ imported: true, ...run })
    try {
      for (const repetition of repetitions) draft.addRepetition(repetition)
      draft.finish(run.status ?? 'complete', details)
    } catch (error) {
      draft.discard()
      throw error
    }
    return this.run(draft.id)
  }

  rename(id: number, name: string): void {
    this.#connection.run('UPDATE runs SET name = ? WHERE id = ?', name, id)
  }

  setNotes(id: number, notes: string): void {
    this.#connection.run('UPDATE runs SET notes = ? WHERE id = ?', notes, id)
  }

  /** Hides the run until `restore` or `delete`. */
  trash(id: number): void {
    this.#refuseWhileRecording(id)
    const sql = `UPDATE runs SET state = 'trashed', state_since = ? WHERE id = ? AND state = 'listed'`
    this.#connection.run(sql, new Date().toISOString(), id)
  }

  restore(id: number): void {
    this.#connection.run(`UPDATE runs SET state = 'listed' WHERE id = ? AND state = 'trashed'`, id)
  }

  delete(id: number): void {
    this.#refuseWhileRecording(id)
    purgeRun(this.#connection, id)
  }

  cacheOf(runId: number, repetition: number): ByteCache {
    return {
      get: (key) => this.getCache(runId, repetition, key),
      put: (key, bytes) => this.putCache(runId, repetition, key, bytes),
    }
  }

  /** What another version of Queuescope cached counts as missing. */
  getCache(runId: number, repetition: number, key: string): Uint8Array | undefined {
    const sql = 'SELECT bytes FROM caches WHERE repetition_id = ? AND key = ? AND version = ?'
    return this.#connection.get<{ bytes: Buffer }>(sql, this.#repetitionId(runId, repetition), key, version)?.bytes
  }

  /** Does nothing on a library that cannot be written. */
  putCache(runId: number, repetition: number, key: string, bytes: Uint8Array): void {
    const sql = `INSERT OR REPLACE INTO caches
      SELECT id, ?, ?, ? FROM repetitions WHERE run_id = ? AND repetition = ? AND whole`
    this.#connection.ifPossible(() => this.#connection.run(sql, key, version, bytes, runId, repetition))
  }

  /** Replaces the one of the same machine, device and driver. */
  saveCalibration(calibration: Calibration): void {
    const { machine, device } = calibration
    const values = [machine, device.name, device.driver ?? '', JSON.stringify(calibration)]
    this.#connection.run('INSERT OR REPLACE INTO calibrations VALUES (?, ?, ?, ?)', ...values)
  }

  calibrations(): Calibration[] {
    const rows = this.#connection.all<{ calibration: string }>(
      'SELECT calibration FROM calibrations ORDER BY rowid DESC',
    )
    return rows.map((row) => JSON.parse(row.calibration) as Calibration)
  }

  /** Rises when any process changes a run or a calibration. */
  changeCount(): number {
    return this.#connection.get<{ count: number }>('SELECT count FROM changes')!.count
  }

  /** Fills the `commands` view for new runs, a short transaction a step. Call it once the user has the verdict. */
  writeCommandRows(): Generator<number> {
    return writeCommandRows(this.#connection)
  }

  /** If the disk fills, the run is whole all the same, and the next call goes on. */
  writeAllCommandRows(onProgress: (fraction: number) => void = () => {}): void {
    this.#connection.ifPossible(() => this.writeCommandRows().forEach(onProgress))
  }

  /** Completes the deletions and drops the imports of killed processes, and hands their recordings to `recover`. */
  tidy(recover: (draft: RunDraft) => void): void {
    const connection = this.#connection
    const loose = connection.all<{ id: number; state: string }>(
      `SELECT id, state FROM runs WHERE status = 'recording' OR state = 'deleting' OR (state = 'trashed' AND state_since < ?)`,
      new Date(Date.now() - trashKeptMs).toISOString(),
    )
    for (const { id, state } of loose) {
      connection.ifPossible(() => {
        if (state === 'deleting' || state === 'trashed') return purgeRun(connection, id)
        const draft = RunDraft.adopt(connection, id)
        try {
          if (state === 'importing') draft?.discard()
          else if (draft) recover(draft)
        } finally {
          draft?.suspend()
        }
      })
    }
  }

  close(): void {
    this.#connection.close()
  }

  #repetitionId(runId: number, repetition: number): number {
    const sql = 'SELECT id FROM repetitions WHERE run_id = ? AND repetition = ? AND whole'
    const row = this.#connection.get<{ id: number }>(sql, runId, repetition)
    if (row) return row.id
    throw new InputError(`Run ${this.run(runId).id} has no repetition ${repetition + 1}.`)
  }

  #refuseWhileRecording(id: number): void {
    if (!this.#connection.get(`SELECT 1 FROM runs WHERE id = ? AND status = 'recording'`, id)) return
    const draft = RunDraft.adopt(this.#connection, id)
    if (!draft) throw new InputError(`Run ${id} is still being recorded. Stop it first.`)
    // Its streams go now, which makes room on a full disk.
    draft.discard()
  }
}
