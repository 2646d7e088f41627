// Preloaded into the command line, it kills the process just before its KILL_AT-th SQL statement that returns no rows.
// With KILL_AT=0 it only counts them, and prints the count at the end.
import { isMainThread } from 'node:worker_threads'
import Sqlite from 'better-sqlite3'
import '../../src/main/library/store/sqlite.ts'

const killAt = Number(process.env.KILL_AT)
const statements = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'))
const { run } = statements
let count = 0

if (isMainThread && process.argv[1].endsWith('cli.ts')) {
  statements.run = function (...values) {
    if (++count === killAt) process.kill(process.pid, 'SIGKILL')
    return run.apply(this, values)
  }
  process.on('exit', () => console.error(`statements: ${count}`))
}
