import { figuresOf, spanOf } from '../../../core/analysis/figures/figures.ts'
import type { Origin, RunDetails, RunStatus } from '../../../core/run/model.ts'
import type { Trace } from '../../../core/trace/model.ts'
import { commandsInScope, defaultScope } from '../../../core/trace/scope.ts'
import type { Connection } from './connection.ts'
import { purgeRepetition, purgeRun } from './purge.ts'
import { writeTrace } from './traces.ts'
import { WorkFolder } from './work-folder.ts'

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

interface Candidate {
  readonly repetition: number
  readonly complete: number
  readonly spanNs: number
}

/** The repetition in which the run ended early, else the one with the median span. */
function shownOf(repetitions: readonly Candidate[]): number | null {
  const last = repetitions.at(-1)
  if (!last?.complete) return last?.repetition ?? null
  const bySpan = repetitions.filter(({ complete }) => complete).sort((a, b) => a.spanNs - b.spanNs)
  return bySpan[(bySpan.length - 1) >> 1].repetition
}

/** A run that is being written. End it with `finish`, `discard` or `suspend`. */
export class RunDraft {
  readonly id: number
  /** The repetition added last, still in memory. */
  newest: { readonly repetition: number; readonly trace: Trace } | undefined
  readonly #connection: Connection
  readonly #work: WorkFolder
  readonly #repetitions: Candidate[]

  private constructor(connection: Connection, id: number, work: WorkFolder) {
    this.#connection = connection
    this.id = id
    this.#work = work
    const sql = 'SELECT repetition, complete, span_ns AS spanNs FROM repetitions WHERE run_id = ? AND whole ORDER BY 1'
    this.#repetitions = connection.all<Candidate>(sql, id)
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
      WorkFolder.claim(connection, id)?.remove()
      return new RunDraft(connection, id, WorkFolder.claim(connection, id)!)
    })
  }

  /** Takes over a run whose writer has died; null if it lives, or has finished meanwhile. */
  static adopt(connection: Connection, id: number): RunDraft | null {
    const work = WorkFolder.claim(connection, id)
    if (!work) return null
    if (!connection.get(`SELECT 1 FROM runs WHERE id = ? AND status = 'recording'`, id)) {
      work.remove()
      return null
    }
    return new RunDraft(connection, id, work)
  }

  /** For the recorders' streams. It goes when the draft ends. */
  get folder(): string {
    return this.#work.path
  }

  get repetitionCount(): number {
    return this.#repetitions.length
  }

  addRepetition({ trace, warmup = false, complete = true, wallNs = null }: NewRepetition): void {
    const connection = this.#connection
    this.#purgeUnfinished()
    const scope = defaultScope(trace)
    const figures = figuresOf(trace, scope)
    const busiest = figures.toSorted((a, b) => b.computeNs + b.transferNs - a.computeNs - a.transferNs)[0]
    const inScope =
      scope.type === 'run' ? trace.commands.length : commandsInScope(trace, scope).reduce((a, b) => a + b, 0)
    const repetition = this.repetitionCount
    const spanNs = spanOf(trace, scope)
    const id = connection.insert(
      `INSERT INTO repetitions (run_id, repetition, whole, warmup, complete, command_count, scope_command_count,
         span_ns, wall_ns, verdict, device_names) VALUES (?, ?, 0, ?, ?, ?, ?, ?, ?, ?, ?)`,
      this.id,
      repetition,
      Number(warmup),
      Number(complete),
      trace.commands.length,
      inScope,
      spanNs,
      wallNs,
      busiest?.verdict ?? 'not-applicable',
      JSON.stringify(trace.devices.map(({ name }) => name)),
    )
    writeTrace(connection, id, trace)
    connection.transaction(() => {
      connection.run('UPDATE repetitions SET whole = 1 WHERE id = ?', id)
      connection.run('UPDATE runs SET shown = ? WHERE id = ?', repetition, this.id)
    })
    this.#repetitions.push({ repetition, complete: Number(complete), spanNs })
    this.newest = { repetition, trace }
  }

  /** Adds to the run's details. */
  describe(details: RunDetails): void {
    mergeDetails(this.#connection, this.id, details)
  }

  finish(status: RunStatus, details: RunDetails = {}): void {
    this.#purgeUnfinished()
    this.#connection.transaction(() => {
      this.describe(details)
      const ended = status === 'recording' ? 'interrupted' : status
      const sql = `UPDATE runs SET state = 'listed', status = ?, shown = ? WHERE id = ?`
      this.#connection.run(sql, ended, shownOf(this.#repetitions), this.id)
    })
    this.#work.remove()
  }

  /** If the library cannot be written now, a later `tidy` completes this. */
  discard(): void {
    this.#connection.ifPossible(() => purgeRun(this.#connection, this.id))
    this.#work.remove()
  }

  /** Leaves the run and its streams as they are, for a later `tidy` to store. */
  suspend(): void {
    this.#work.release()
  }

  #purgeUnfinished(): void {
    const sql = 'SELECT id FROM repetitions WHERE run_id = ? AND repetition >= ? AND NOT whole'
    for (const { id } of this.#connection.all<{ id: number }>(sql, this.id, this.repetitionCount))
      purgeRepetition(this.#connection, id)
  }
}

export function readDetails(connection: Connection, runId: number): RunDetails {
  const row = connection.get<{ details: string }>('SELECT details FROM run_details WHERE run_id = ?', runId)
  return JSON.parse(row?.details ?? '{}') as RunDetails
}

function mergeDetails(connection: Connection, runId: number, details: RunDetails): void {
  const given = Object.entries(details).filter(([, value]) => value !== undefined)
  connection.transaction(() => {
    const merged = { ...readDetails(connection, runId), ...Object.fromEntries(given) }
    connection.run('UPDATE run_details SET details = ? WHERE run_id = ?', JSON.stringify(merged), runId)
  })
}
