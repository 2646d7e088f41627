import { mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import type { Connection } from './connection.ts'

/**
 * A folder beside the library for a run that is being written, and the proof that its writer is alive: a file lock,
 * which the system drops however the writer ends. A process id could be reused, or belong to another container.
 */
export class WorkFolder {
  readonly path: string
  readonly #lock: Sqlite.Database

  private constructor(path: string, lock: Sqlite.Database) {
    this.path = path
    this.#lock = lock
  }

  /** Null while a living writer holds it. */
  static claim(connection: Connection, runId: number): WorkFolder | null {
    return connection.explaining(() => {
      const path = join(`${connection.path}-work`, String(runId))
      mkdirSync(path, { recursive: true })
      const lock = new Sqlite(join(path, 'lock'), { timeout: 0 })
      try {
        lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
        return new WorkFolder(path, lock)
      } catch (error) {
        lock.close()
        if (error instanceof Sqlite.SqliteError && error.code === 'SQLITE_BUSY') return null
        throw error
      }
    })
  }

  /** Leaves the contents for a later process to recover. */
  release(): void {
    this.#lock.close()
  }

  remove(): void {
    this.release()
    rmSync(this.path, { recursive: true, force: true, maxRetries: 3 })
  }
}
