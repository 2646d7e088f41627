import type { Origin, RunDetails, RunStatus } from '../../../core/run/model.ts'
import type { Trace } from '../../../core/trace/model.ts'
import { blockRows, columnNames, sourceOf, tableNames } from '../../../core/trace/source.ts'
import { mergeDetails } from './catalog.ts'
import type { Connection } from './connection.ts'
import { purgeRepetition, purgeRun } from './purge.ts'
import { RepetitionWriter } from './repetition-writer.ts'
import { WorkFolder } from './work-folder.ts'
import { medianRepetition } from '../../../core/run/median.ts'

export interface NewRun {
  readonly name: string
  readonly origin: Origin
  /** It comes from a file. It stays hidden until it is finished, and is dropped if it never is. */
  readonly imported?: boolean
  readonly notes?: string
  readonly createdAt?: string
}

export interface NewRepetition {
  readonly trace: Trace
  readonly warmup?: boolean
  readonly complete?: boolean
  readonly wallNs?: number | null
}

/** Why a recording is not stored yet, and the latest attempt to read it. */
export interface Unread {
  readonly reason: string
  readonly attempts: number
  readonly attemptedAt: string
  /** Whatever its reader noted of the circumstances. */
  readonly conditions: string
}

interface Candidate {
  readonly repetition: number
  readonly complete: number
  readonly spanNs: number
}

/** The repetition in which the run ended early, else the one with the median span. */
function shownOf(repetitions: readonly Candidate[]): number | null {
  const last = repetitions.at(-1)
  if (!last?.complete) return last?.repetition ?? null
  const whole = repetitions.filter(({ complete }) => complete)
  return medianRepetition(whole, ({ spanNs }) => spanNs).repetition
}

/** A run that is being written. End it with `finish`, `discard` or `suspend`. */
export class RunDraft {
  readonly id: number
  readonly #connection: Connection
  readonly #work: WorkFolder

  private constructor(connection: Connection, id: number, work: WorkFolder) {
    this.#connection = connection
    this.id = id
    this.#work = work
  }

  static begin(connection: Connection, run: NewRun): RunDraft {
    const now = new Date().toISOString()
    // The lock is held before any other process can see the row.
    return connection.transaction(() => {
      const id = connection.insert(
        `INSERT INTO runs (state, state_since, name, notes, status, created_at, origin, imported)
         VALUES (?, ?, ?, ?, 'recording', ?, ?, ?)`,
        run.imported ? 'importing' : 'listed',
        now,
        run.name,
        run.notes ?? '',
        run.createdAt ?? now,
        JSON.stringify(run.origin),
        Number(run.imported ?? false),
      )
      connection.run(`INSERT INTO run_details VALUES (?, '{}')`, id)
      WorkFolder.remove(connection, id)
      return new RunDraft(connection, id, WorkFolder.claim(connection, id)!)
    })
  }

  /** Takes over a run whose writer has died; null if it lives, or has finished meanwhile. */
  static adopt(connection: Connection, id: number, waitMs?: number): RunDraft | null {
    const work = WorkFolder.claim(connection, id, waitMs)
    if (!work) return null
    const draft = new RunDraft(connection, id, work)
    if (connection.get(`SELECT 1 FROM runs WHERE id = ? AND status IN ('recording', 'unread')`, id)) return draft
    draft.#removeFolder()
    return null
  }

  /** For the recorders' streams. It goes when the draft ends. */
  get folder(): string {
    return this.#work.path
  }

  /** Those that are finished. */
  get repetitionCount(): number {
    const sql = 'SELECT repetition FROM repetitions WHERE run_id = ? AND whole ORDER BY repetition DESC LIMIT 1'
    return (this.#connection.get<{ repetition: number }>(sql, this.id)?.repetition ?? -1) + 1
  }

  get unread(): Unread | undefined {
    const sql = 'SELECT reason, attempts, attempted_at AS attemptedAt, conditions FROM unread WHERE run_id = ?'
    return this.#connection.get<Unread>(sql, this.id)
  }

  /** The next repetition. It takes the place of one that was begun and not finished. */
  beginRepetition({ warmup = false } = {}): RepetitionWriter {
    this.#purgeUnfinished()
    return new RepetitionWriter(this.#connection, this.id, this.repetitionCount, warmup)
  }

  addRepetition({ trace, warmup, complete = true, wallNs = null }: NewRepetition): void {
    const source = sourceOf(trace)
    const writer = this.beginRepetition({ warmup })
    for (let first = 0; first < Math.max(...Object.values(source.lengths)); first += blockRows) {
      for (const table of tableNames)
        writer.write(table, source.load(table, columnNames(table), first, first + blockRows))
    }
    writer.publish(source.header, source.lengths)
    writer.finish({ complete, wallNs })
  }

  /** Adds to the run's details. */
  describe(details: RunDetails): void {
    mergeDetails(this.#connection, this.id, details)
  }

  finish(status: RunStatus, details: RunDetails = {}): void {
    const connection = this.#connection
    this.#purgeUnfinished()
    connection.transaction(() => {
      this.describe(details)
      const candidates = 'SELECT repetition, complete, span_ns AS spanNs FROM repetitions WHERE run_id = ? ORDER BY 1'
      connection.run(
        `UPDATE runs SET state = iif(state = 'importing', 'listed', state), status = ?, shown = ? WHERE id = ?`,
        status === 'recording' ? 'interrupted' : status,
        shownOf(connection.all<Candidate>(candidates, this.id)),
        this.id,
      )
      connection.run('DELETE FROM unread WHERE run_id = ?', this.id)
    })
    this.#removeFolder()
  }

  /** Lists the run as unread, with its finished repetitions only. Giving `conditions` counts an attempt. */
  markUnread(reason: string, conditions?: string): void {
    const connection = this.#connection
    connection.transaction(() => {
      const shown = this.repetitionCount === 0 ? null : this.repetitionCount - 1
      if (connection.run(`UPDATE runs SET status = 'unread', shown = ? WHERE id = ?`, shown, this.id).changes === 0)
        return
      connection.run('UPDATE repetitions SET growing = 0 WHERE run_id = ? AND growing', this.id)
      const now = new Date().toISOString()
      const note = `INSERT INTO unread VALUES (?, ?, 0, ?, '') ON CONFLICT DO UPDATE SET reason = excluded.reason`
      connection.run(note, this.id, reason, now)
      const attempt = 'UPDATE unread SET attempts = attempts + 1, attempted_at = ?, conditions = ? WHERE run_id = ?'
      if (conditions !== undefined) connection.run(attempt, now, conditions, this.id)
    })
  }

  /** If the library cannot be written now, a later `tidy` completes this. */
  discard(): void {
    this.#connection.ifPossible(() => purgeRun(this.#connection, this.id))
    this.#removeFolder()
  }

  /** Leaves the run and its streams as they are, for a later `tidy` to store. */
  suspend(): void {
    this.#work.release()
  }

  #removeFolder(): void {
    this.#work.release()
    this.#connection.ifPossible(() => WorkFolder.remove(this.#connection, this.id))
  }

  #purgeUnfinished(): void {
    const sql = 'SELECT id FROM repetitions WHERE run_id = ? AND repetition >= ? AND NOT whole'
    for (const { id } of this.#connection.all<{ id: number }>(sql, this.id, this.repetitionCount))
      purgeRepetition(this.#connection, id)
  }
}
