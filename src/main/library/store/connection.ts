import type Sqlite from 'better-sqlite3'
import { InputError } from '../../../core/errors.ts'
import { applicationId, migrations } from './schema.ts'
import { openSqlite } from './sqlite.ts'

/** The library cannot be read or written, for a reason that its message names. */
export class LibraryError extends InputError {}

const patienceMs = 120_000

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
  [/^SQLITE_IOERR/, 'could not be read or written: the disk may be full or failing. Stored runs are intact'],
  [/^SQLITE_BUSY/, 'is locked by another program'],
]

const codeOf = (error: unknown): string => String((error as { code?: unknown } | null)?.code)

/** One connection to a library file at today's schema, whose failures are explained to the user. */
export class Connection {
  readonly path: string
  readonly #database: Sqlite.Database
  readonly #statements = new Map<string, Sqlite.Statement>()

  constructor(path: string) {
    this.path = path
    this.#database = this.explaining(() => openSqlite(path, patienceMs))
    try {
      this.explaining(() => this.#prepareFile())
    } catch (error) {
      this.#database.close()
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
    return this.explaining(() => this.#statement(sql).run(values))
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

  /** For what a read-only or full library can do without, such as a cache. */
  ifPossible(work: () => void): void {
    try {
      work()
    } catch (error) {
      if (!(error instanceof LibraryError)) throw error
    }
  }

  explaining<Result>(work: () => Result): Result {
    try {
      return work()
    } catch (error) {
      const trouble = troubles.find(([code]) => code.test(codeOf(error)))
      throw trouble ? new LibraryError(`The library ${this.path} ${trouble[1]}.`, { cause: error }) : error
    }
  }

  damaged(): LibraryError {
    return new LibraryError(`The library ${this.path} ${troubles[0][1]}.`)
  }

  close(): void {
    this.#database.close()
  }

  #statement(sql: string): Sqlite.Statement {
    let statement = this.#statements.get(sql)
    if (!statement) this.#statements.set(sql, (statement = this.#database.prepare(sql)))
    return statement
  }

  #version(): number {
    const { id, version, tables } = this.get<{ id: number; version: number; tables: number }>(
      `SELECT application_id AS id, user_version AS version, (SELECT count(*) FROM sqlite_schema) AS tables
       FROM pragma_application_id, pragma_user_version`,
    )!
    if (id !== applicationId && (id !== 0 || version !== 0 || tables > 0)) throw this.damaged()
    if (version > migrations.length) {
      throw new LibraryError(
        `The library ${this.path} was written by a newer version of Queuescope. Upgrade to open it.`,
      )
    }
    return version
  }

  #prepareFile(): void {
    if (this.#version() < migrations.length) {
      // Both take effect only while the file is empty.
      this.pragma('page_size = 16384')
      this.pragma('auto_vacuum = INCREMENTAL')
      this.transaction(() => {
        for (const step of migrations.slice(this.#version())) this.exec(step)
        this.pragma(`application_id = ${applicationId}`)
        this.pragma(`user_version = ${migrations.length}`)
      })
    }
    // SQLite does not wait for this lock. If another process holds it, one of them makes the switch.
    this.ifPossible(() => this.pragma('journal_mode = WAL'))
    this.pragma('synchronous = NORMAL')
    this.pragma('foreign_keys = ON')
    this.pragma(`journal_size_limit = ${16 << 20}`)
  }
}
