import { accessSync, constants, existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { pathToFileURL } from 'node:url'
import Sqlite from 'better-sqlite3'
import { InputError, messageOf } from '../../../core/errors.ts'

// better-sqlite3 takes `file:` addresses only if this is set when the process opens its first database. A worker's
// `process.env` is not the real one, so a process that opens libraries in workers imports this on its main thread.
const before = process.env.SQLITE_USE_URI
process.env.SQLITE_USE_URI = '1'
try {
  new Sqlite(':memory:').close()
} catch (error) {
  // Clusters often have an older C library than better-sqlite3 is built for.
  if (!/`GLIBC_[\d.]+' not found/.test(messageOf(error))) throw error
  throw new InputError(
    'The library of runs needs glibc 2.34 or later, and this system has an older one. ' +
      '"queuescope capture --into FOLDER" records without it; import that folder on a newer system.',
  )
}
if (before === undefined) delete process.env.SQLITE_USE_URI
else process.env.SQLITE_USE_URI = before

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK)
    return true
  } catch {
    return false
  }
}

/**
 * A reader of a WAL database makes files beside it: impossible in a read-only folder, and in the way of the next writer
 * if they inherit a read-only file's mode. With no log there, nobody is writing, and none are needed.
 */
export function addressOf(path: string): string {
  const frozen = existsSync(path) && !(isWritable(path) && isWritable(dirname(path))) && !existsSync(`${path}-wal`)
  return frozen ? `${pathToFileURL(path)}?immutable=1` : path
}

/** Creates the file as needed. */
export function openSqlite(path: string, timeout: number): Sqlite.Database {
  const address = addressOf(path)
  return new Sqlite(address, { timeout, readonly: address !== path })
}

export const openInMemory = (timeout: number): Sqlite.Database => new Sqlite(':memory:', { timeout })

/** Node has no file locks, so an empty database stands in for one. Null if another connection holds it. */
export function lockFile(path: string, options?: Sqlite.Options): Sqlite.Database | null {
  const lock = new Sqlite(path, options)
  try {
    return lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
  } catch (error) {
    lock.close()
    if (error instanceof Sqlite.SqliteError && error.code === 'SQLITE_BUSY') return null
    throw error
  }
}
