import { mkdirSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type Sqlite from 'better-sqlite3'
import { InputError } from '../../../core/errors.ts'
import { Presence, silenceMs, type OtherUser } from './presence.ts'
import { makeFilesPrivate, makeFolderPrivate } from './privacy.ts'
import { openInMemory, openSqlite, addressOf } from './sqlite.ts'
import { libraryVersion, upgrade, upgradeInMemory, versionOf } from './upgrades/upgrade.ts'

/** The library cannot be read or written, for a reason that its message names. */
export class LibraryError extends InputError {}

export const deletedRun = (): InputError => new InputError('This run has been deleted.')

const patienceMs = 120_000

// SQLite has no queue for its lock: a waiting writer tries again every 100 ms, and gets in only if it is free then.
const longestTurnMs = 500
const pauseMs = 110

const troubles: readonly (readonly [RegExp, string])[] = [
  [
    /^SQLITE_(CORRUPT|NOTADB)/,
    'is damaged or is not a Queuescope library. It was left as it is; choose another with --db',
  ],
  [/^(SQLITE_FULL|ENOSPC|EDQUOT)/, 'cannot grow because the disk is full. Stored runs are intact; free some space'],
  [/^(SQLITE_READONLY|SQLITE_PERM|EACCES|EPERM|EROFS)/, 'is read-only. Choose another with --db'],
  [
    /^(SQLITE_CANTOPEN|ENOTDIR|EEXIST|ENOENT)/,
    'cannot be opened. Check that it is a file in a folder you may write to',
  ],
  [
    /^SQLITE_IOERR_\w*LOCK/,
    'is on a file system that gives no file locks, as Lustre mounted with noflock. It was left as it is. ' +
      'Choose a library elsewhere with --db or QUEUESCOPE_DB; "capture --into DIR" needs none',
  ],
  [/^SQLITE_IOERR/, 'could not be read or written: the disk may be full or failing. Stored runs are intact'],
  [/^SQLITE_BUSY/, 'is locked by another program'],
]

function inUseElsewhere(path: string, { host, pid }: OtherUser): LibraryError {
  return new LibraryError(
    `The library ${path} is in use on another host (${host}, process ${pid}), and only one host at a time can use it. ` +
      `Try again when that has ended, or ${silenceMs / 60_000} minutes after it was killed. Meanwhile, choose another ` +
      'library with --db, or record without one: "queuescope capture --into DIR".',
  )
}

const codeOf = (error: unknown): string => String((error as { code?: unknown } | null)?.code)

/** One connection to a library file at today's schema, whose failures are explained to the user. */
export class Connection {
  readonly path: string
  #database: Sqlite.Database
  readonly #presence: Presence | undefined
  readonly #statements = new Map<string, Sqlite.Statement>()
  /** Set if the file is old, and could be upgraded only in memory. */
  #whyNotUpgraded: LibraryError | undefined
  #turnStartMs = 0
  #lastStepMs = -Infinity

  constructor(path: string, isPrivate: boolean) {
    this.path = path
    // SQLite would take a folder that may only be read for a failing disk.
    if (this.explaining(() => statSync(path, { throwIfNoEntry: false })?.isDirectory()))
      throw new LibraryError(`The library ${path} is a folder. Name a file, such as ${join(path, 'library.db')}.`)
    if (isPrivate) this.explaining(() => makeFolderPrivate(path))
    this.explaining(() => mkdirSync(dirname(path), { recursive: true }))
    const { presence, other } = this.explaining(() => Presence.announce(path))
    if (other) throw inUseElsewhere(path, other)
    this.#presence = presence
    try {
      this.#database = this.explaining(() => openSqlite(path, patienceMs))
    } catch (error) {
      presence?.end()
      throw error
    }
    try {
      if (isPrivate) makeFilesPrivate(path)
      this.explaining(() => this.#prepareFile())
    } catch (error) {
      this.close()
      throw error
    }
  }

  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.explaining(() => this.#statement(sql).get(values) as Row | undefined)
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.explaining(() => this.#statement(sql).all(values) as Row[])
  }

  run(sql: string, ...values: unknown[]): Sqlite.RunResult {
    return this.runWith(sql, values)
  }

  runWith(sql: string, values: readonly unknown[]): Sqlite.RunResult {
    // The native side reads arguments far faster than the elements of an array.
    return this.explaining(() => this.#statement(sql).run(...values))
  }

  insert(sql: string, ...values: unknown[]): number {
    return Number(this.run(sql, ...values).lastInsertRowid)
  }

  exec(sql: string): void {
    this.explaining(() => this.#database.exec(sql))
  }

  pragma(source: string): unknown {
    return this.explaining(() => this.#database.pragma(source, { simple: true }))
  }

  /** Keep it short: other processes wait for it. */
  transaction<Result>(work: () => Result): Result {
    return this.explaining(() => this.#database.transaction(work).immediate())
  }

  /** Everything that `work` reads is of one moment. */
  snapshot<Result>(work: () => Result): Result {
    return this.explaining(() => this.#database.transaction(work).deferred())
  }

  /** Call it between the transactions of a long job. Now and then it pauses, so that no other writer is locked out. */
  letOthersWrite(): void {
    const now = performance.now()
    if (now - this.#lastStepMs > longestTurnMs) this.#turnStartMs = now
    if (now - this.#turnStartMs > longestTurnMs) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseMs)
      this.#turnStartMs = performance.now()
    }
    this.#lastStepMs = performance.now()
  }

  /** For what a read-only or full library can do without, such as a cache. */
  ifPossible(work: () => void): void {
    try {
      work()
    } catch (error) {
      if (!(error instanceof LibraryError)) throw error
    }
  }

  explaining<Result>(work: () => Result): Result {
    this.#presence?.renew()
    try {
      return work()
    } catch (error) {
      if (this.#whyNotUpgraded && codeOf(error) === 'SQLITE_READONLY') throw this.#whyNotUpgraded
      const trouble = troubles.find(([code]) => code.test(codeOf(error)))
      throw trouble ? new LibraryError(`The library ${this.path} ${trouble[1]}.`, { cause: error }) : error
    }
  }

  damaged(): LibraryError {
    return new LibraryError(`The library ${this.path} ${troubles[0][1]}.`)
  }

  close(): void {
    this.#presence?.renew()
    this.#database.close()
    this.#presence?.end()
  }

  #statement(sql: string): Sqlite.Statement {
    let statement = this.#statements.get(sql)
    if (!statement) this.#statements.set(sql, (statement = this.#database.prepare(sql)))
    return statement
  }

  #version(): number {
    const version = versionOf(this.#database)
    if (version === null) throw this.damaged()
    if (version > libraryVersion) {
      throw new LibraryError(
        `The library ${this.path} was written by a newer version of Queuescope. Upgrade to open it.`,
      )
    }
    return version
  }

  #prepareFile(): void {
    const version = this.#version()
    if (version < libraryVersion) {
      try {
        this.explaining(() => upgrade(this.#database))
      } catch (error) {
        // Read-only, or on a full disk.
        if (!(error instanceof LibraryError) || version === 0) throw error
        this.#whyNotUpgraded = error
        this.#database.close()
        this.#database = openInMemory(patienceMs)
        return upgradeInMemory(this.#database, addressOf(this.path), version)
      }
      this.#version()
    }
    // SQLite does not wait for this lock. If another process holds it, one of them makes the switch.
    this.ifPossible(() => this.pragma('journal_mode = WAL'))
    this.pragma('synchronous = NORMAL')
    this.pragma('foreign_keys = ON')
    this.pragma(`journal_size_limit = ${16 << 20}`)
  }
}
