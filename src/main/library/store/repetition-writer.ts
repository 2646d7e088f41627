import { overviewOf } from '../../../core/analysis/overview.ts'
import { rememberIn } from '../../../core/byte-cache.ts'
import type { TraceHeader } from '../../../core/trace/header.ts'
import { onAxis } from '../../../core/trace/on-axis.ts'
import type { TableLengths, TraceSink, TraceSource } from '../../../core/trace/source.ts'
import { StoredSource } from './blocks/reader.ts'
import { BlockWriter } from './blocks/writer.ts'
import { cacheOf } from './caches.ts'
import { saveOverview } from './catalog.ts'
import { deletedRun, type Connection } from './connection.ts'
import { purgeRepetition } from './purge.ts'
import { traceFormat } from './upgrades/traces.ts'

export interface RepetitionEnd {
  readonly complete: boolean
  readonly wallNs: number | null
}

/** Takes one repetition of a run. Call `publish` with its last rows and then `finish`, or else `discard`. */
export class RepetitionWriter extends BlockWriter implements TraceSink {
  readonly #connection: Connection
  readonly #id: number
  readonly #runId: number
  readonly #repetition: number

  constructor(connection: Connection, runId: number, repetition: number, warmup: boolean) {
    const { changes, lastInsertRowid } = connection.run(
      `INSERT INTO repetitions (run_id, repetition, format, warmup, whole, complete, command_count, scope_command_count,
         span_ns, verdict, device_names)
       SELECT id, ?, ?, ?, 0, 0, 0, 0, 0, 'unknown', '[]' FROM runs WHERE id = ? AND state != 'deleting'`,
      repetition,
      traceFormat,
      Number(warmup),
      runId,
    )
    if (changes === 0) throw deletedRun()
    super(connection, Number(lastInsertRowid))
    this.#connection = connection
    this.#id = Number(lastInsertRowid)
    this.#runId = runId
    this.#repetition = repetition
  }

  publish(header: TraceHeader, lengths: TableLengths): void {
    const connection = this.#connection
    const texts = [JSON.stringify(lengths), JSON.stringify(header)]
    const deviceNames = JSON.stringify(header.devices.map(({ name }) => name))
    this.flush(() => {
      connection.run('INSERT OR REPLACE INTO headers VALUES (?, ?, ?)', this.#id, ...texts)
      connection.run(
        `UPDATE repetitions SET growing = 1, command_count = ?, scope_command_count = ?, span_ns = ?, device_names = ?
         WHERE id = ?`,
        lengths.commands,
        lengths.commands,
        header.endNs,
        deviceNames,
        this.#id,
      )
      connection.run('UPDATE runs SET shown = ? WHERE id = ?', this.#repetition, this.#runId)
    })
  }

  /** What was published last. */
  source(): TraceSource {
    return new StoredSource(this.#connection, this.#id)
  }

  /** Works out what the list shows. What that derives on the way is cached for the questions that follow. */
  finish({ complete, wallNs }: RepetitionEnd): void {
    const derived = new Map<string, Uint8Array>()
    const remember = rememberIn({ get: (key) => derived.get(key), put: (key, bytes) => void derived.set(key, bytes) })
    const overview = overviewOf(onAxis(this.source()), remember)
    this.flush(() => {
      const sql = 'UPDATE repetitions SET whole = 1, growing = 0, complete = ?, wall_ns = ? WHERE id = ?'
      this.#connection.run(sql, Number(complete), wallNs, this.#id)
      saveOverview(this.#connection, this.#runId, this.#repetition, overview)
      const cache = cacheOf(this.#connection, this.#id)
      for (const [key, bytes] of derived) cache.put(key, bytes)
    })
  }

  discard(): void {
    purgeRepetition(this.#connection, this.#id)
  }
}
