// SQLite is safe only among processes that see each other's locks and share memory, which hosts on one NFS or Lustre
// folder do not. So one host at a time uses a library. Each connection announces itself with a file beside the library
// and then looks for the files of others: of two that come at once, at least one sees the other. That needs no lock.
import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync, renameSync, rmSync } from 'node:fs'
import { statSync, utimesSync, writeFileSync, writeSync } from 'node:fs'
import { hostname } from 'node:os'
import { basename, dirname, join } from 'node:path'
import type Sqlite from 'better-sqlite3'
import { lockFile } from './sqlite.ts'

/** A process that uses the library from another host. */
export interface OtherUser {
  readonly host: string
  readonly pid: number
}

const renewEveryMs = 10_000
/** Only a host itself can tell that its process has died. For the others, silence this long counts as that. */
export const silenceMs = 300_000
/** Most commands on another host are over by then. */
const patienceMs = 3000

const bootIdFile = '/proc/sys/kernel/random/boot_id'
/** Containers on one machine have their own names, and share the kernel with its locks. */
const bootId = existsSync(bootIdFile) ? readFileSync(bootIdFile, 'ascii').slice(0, 8) : undefined
const namePattern = /^(?<boot>\w+)-(?<pid>\d+)-\w+@(?<host>.*)$/

function orUndefined<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}

function isLocked(file: string): boolean {
  try {
    const lock = lockFile(file, { fileMustExist: true, timeout: 0 })
    lock?.close()
    return !lock
  } catch {
    // It has gone, or is another user's. SQLite's own locks keep order on this host.
    return true
  }
}

function hasOpen(pid: number, file: string): boolean {
  const descriptors = orUndefined(() => readdirSync(`/proc/${pid}/fd`)) ?? []
  return descriptors.some((one) => orUndefined(() => readlinkSync(`/proc/${pid}/fd/${one}`)) === file)
}

function prefixOf(libraryPath: string): string {
  const inRealFolder = () => join(realpathSync(dirname(libraryPath)), basename(libraryPath))
  return `${orUndefined(() => realpathSync(libraryPath)) ?? inRealFolder()}-user-`
}

/** Also removes the files of users that have died. */
function findOtherUser(prefix: string): OtherUser | undefined {
  for (const name of orUndefined(() => readdirSync(dirname(prefix))) ?? []) {
    const fields = name.startsWith(basename(prefix)) && namePattern.exec(name.slice(basename(prefix).length))?.groups
    if (!fields) continue
    const file = join(dirname(prefix), name)
    const user = { host: fields.host, pid: Number(fields.pid) }
    if (fields.boot === bootId) {
      if (isLocked(file)) continue
      // It lives, and yet its lock does not show here.
      if (hasOpen(user.pid, file)) return user
    } else if (user.host !== encodeURIComponent(hostname())) {
      if (Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < silenceMs) return user
    }
    orUndefined(() => rmSync(file))
  }
}

/** A thread that is terminated leaves its file, which would keep other hosts waiting. */
export function clearEndedUsers(libraryPath: string): void {
  orUndefined(() => findOtherUser(prefixOf(libraryPath)))
}

/** One connection's announcement that this host uses a library. */
export class Presence {
  readonly #file: string
  readonly #lock: Sqlite.Database
  readonly #timer = setInterval(() => this.renew(), renewEveryMs).unref()
  #renewedAtMs = Date.now()

  private constructor(file: string, lock: Sqlite.Database) {
    this.#file = file
    this.#lock = lock
  }

  /** Gives the other host's process if the library is taken. There is no presence where no file can be made. */
  static announce(libraryPath: string): { presence?: Presence; other?: OtherUser } {
    if (!bootId) return {}
    const prefix = prefixOf(libraryPath)
    for (const untilMs = Date.now() + patienceMs; ;) {
      // Not from node:crypto, which every command would then have to load.
      const random = Math.floor(Math.random() * 2 ** 32).toString(16)
      const presence = Presence.#create(`${prefix}${bootId}-${process.pid}-${random}`)
      const other = findOtherUser(prefix)
      if (!other) return { presence }
      presence?.end()
      if (Date.now() > untilMs) return { other }
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50 + 300 * Math.random())
    }
  }

  /** The file gets the name that others look for only once it is locked. */
  static #create(stem: string): Presence | undefined {
    const file = `${stem}@${encodeURIComponent(hostname())}`
    try {
      writeFileSync(stem, '', { mode: 0o600 })
      const lock = lockFile(stem)!
      renameSync(stem, file)
      return new Presence(file, lock)
    } catch {
      // Opening the library meets the same trouble and explains it, unless it can do without writing.
      orUndefined(() => rmSync(stem))
    }
  }

  /** Call it before each use of the library, since the timer does not run during long work. */
  renew(): void {
    const now = Date.now()
    if (now - this.#renewedAtMs < renewEveryMs) return
    const mayHaveLapsed = now - this.#renewedAtMs > silenceMs - 2 * renewEveryMs
    this.#renewedAtMs = now
    orUndefined(() => utimesSync(this.#file, now / 1000, now / 1000))
    if (!mayHaveLapsed || existsSync(this.#file)) return
    // Even closing the connection would write pages that are out of date by now.
    writeSync(2, 'queuescope: Another host took over the library while this process was suspended, so it ends here.\n')
    process.kill(process.pid, 'SIGKILL')
  }

  /** Call it once the connection is closed. */
  end(): void {
    clearInterval(this.#timer)
    this.#renewedAtMs = Infinity
    orUndefined(() => rmSync(this.#file))
    this.#lock.close()
  }
}
