import { accessSync, constants, mkdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type Sqlite from 'better-sqlite3'
import { LibraryError, type Connection } from './connection.ts'
import { lockFile } from './sqlite.ts'

export const workFolderPath = (connection: Connection, runId: number): string =>
  join(`${connection.path}-work`, String(runId))

function explaining<Result>(connection: Connection, runId: number, work: () => Result): Result {
  return connection.explaining(() => {
    try {
      return work()
    } catch (error) {
      if (!/^(EACCES|EPERM|EBUSY|ENOTEMPTY)$/.test(String((error as NodeJS.ErrnoException).code))) throw error
      const message = `You may not change ${workFolderPath(connection, runId)}, which holds the recording of run ${runId}.`
      // Windows removes no file that a program has open.
      throw new LibraryError(`${message} It may belong to another user, or be open in another program.`, {
        cause: error,
      })
    }
  })
}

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

  /** Null if a living writer holds it for longer than `waitMs`. */
  static claim(connection: Connection, runId: number, waitMs = 0): WorkFolder | null {
    const path = workFolderPath(connection, runId)
    // The recordings of a private library are private too.
    const mode = statSync(connection.path).mode & 0o077 ? 0o777 : 0o700
    return explaining(connection, runId, () => {
      mkdirSync(path, { recursive: true, mode })
      accessSync(path, constants.R_OK | constants.W_OK | constants.X_OK)
      const lock = lockFile(join(path, 'lock'), { timeout: waitMs })
      return lock && new WorkFolder(path, lock)
    })
  }

  /** Whether or not it is there, and whoever holds it. */
  static remove(connection: Connection, runId: number): void {
    const options = { recursive: true, force: true, maxRetries: 3 }
    explaining(connection, runId, () => rmSync(workFolderPath(connection, runId), options))
  }

  /** Leaves the contents for a later process to recover. */
  release(): void {
    this.#lock.close()
  }
}
