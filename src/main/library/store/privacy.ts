import { chmodSync, mkdirSync, statSync } from 'node:fs'
import { dirname } from 'node:path'

// A library holds commands, environment values, sources and output.

function closeToOthers(path: string): void {
  try {
    const { mode } = statSync(path)
    if (mode & 0o077) chmodSync(path, mode & 0o700)
  } catch {
    // It is not there, is on a read-only disk, or is not this user's to change.
  }
}

/** Call it before the library is opened, so that no file is ever within reach of others. */
export function makeFolderPrivate(libraryPath: string): void {
  mkdirSync(dirname(libraryPath), { recursive: true, mode: 0o700 })
  closeToOthers(dirname(libraryPath))
}

/** Call it once the library exists. SQLite gives a new log the mode of the library. */
export function makeFilesPrivate(libraryPath: string): void {
  for (const suffix of ['', '-wal', '-shm', '-work']) closeToOthers(libraryPath + suffix)
}
