// Preloaded into every Node process of a scene, it counts the steps by which Queuescope changes anything on disk.
// KILL_LOG names a file that gets a line for each step. KILL_AT is a number and such a line: the process kills itself
// just before it takes that step for that time.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { basename } from 'node:path'
import { isMainThread } from 'node:worker_threads'

const { KILL_LOG, KILL_AT = '' } = process.env
const [, entry = '', subcommand] = process.argv
const { writeSync } = fs
let count = 0

function countCalls(owner, name, describe, log) {
  const original = owner[name]
  owner[name] = function (...values) {
    const step = `${subcommand}: ${describe.apply(this, values)}`.replace(/\s+/g, ' ').slice(0, 100)
    writeSync(log, `${step}\n`)
    if (KILL_AT.endsWith(` ${step}`) && ++count === parseInt(KILL_AT)) process.kill(process.pid, 'SIGKILL')
    return original.apply(this, values)
  }
}

if (isMainThread && entry.endsWith('cli.ts')) {
  await import('../../src/main/library/store/sqlite.ts')
  const { default: Sqlite } = await import('better-sqlite3')
  const statements = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'))
  const log = fs.openSync(KILL_LOG, 'a')
  countCalls(
    statements,
    'run',
    function () {
      return this.source
    },
    log,
  )
  for (const name of ['exec', 'pragma']) countCalls(Sqlite.prototype, name, (source) => source, log)
  // The name of a library's user holds a process id.
  for (const name of ['mkdirSync', 'writeFileSync', 'renameSync', 'rmSync'])
    countCalls(fs, name, (path) => `${name} ${basename(String(path)).replace(/-user-.*/, '-user')}`, log)
  countCalls(fs, 'writeSync', () => 'writeSync', log)
  syncBuiltinESMExports()
}
