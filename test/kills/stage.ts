// Kills a command line, and checks all that must hold afterwards. The tests and bench/kills.ts share it.
import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, globSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { wholeTrace } from '../../src/core/trace/source.ts'
import { openRun } from '../../src/main/library/open.ts'
import { Library } from '../../src/main/library/store/library.ts'
import { entryPath } from '../../src/main/paths.ts'
import { readUnread } from '../../src/main/record/recording/read-unread.ts'
import { recoverRuns } from '../../src/main/record/recording/recover.ts'
import { digestOf } from '../store/support.ts'
import { patience } from '../support/patience.ts'
import { processesMarked } from '../support/processes.ts'

export function integrityOf(db) {
  const sql = 'PRAGMA integrity_check; PRAGMA foreign_key_check'
  return execFileSync('sqlite3', ['-cmd', '.timeout 60000', db, sql], { encoding: 'utf8' }).trim()
}

/** Until every process that has this library in `QUEUESCOPE_DB` has ended. */
async function usersEnded(db) {
  for (
    const untilMs = Date.now() + patience.timeout;
    processesMarked(`QUEUESCOPE_DB=${db}`).length > 0;
    await sleep(50)
  )
    assert(Date.now() < untilMs, 'A process has outlived the kill.')
}

/**
 * Recovers the library as the next command would, and checks that every run in it can be read and that nothing hidden
 * is left, in the file or beside it. Gives the runs, oldest first, to `judge`, each with the `digests` of its traces.
 */
export async function afterKill(db, judge) {
  await usersEnded(db)
  const library = Library.open(db)
  try {
    await recoverRuns(library, { read: false })
    for (const { id, status } of library.list()) if (status === 'unread') await readUnread(library, id)
    library.writeCommandRows().toArray()
    assert.equal(integrityOf(db), 'ok')
    const runs = library
      .list()
      .map(({ id }) => library.run(id))
      .sort((a, b) => a.id - b.id)
    for (const run of runs) {
      assert.match(run.status, run.imported ? /^complete$/ : /^(complete|interrupted|cancelled)$/)
      run.digests = run.repetitions.map(({ index }) => digestOf(wholeTrace(library.source(run.id, index))))
      if (run.shown !== null) assert.equal(openRun(library, run).summary().commandCount, run.commandCount)
    }
    const counts = execFileSync('sqlite3', [db, 'SELECT count(*) FROM runs; SELECT count(*) FROM command_rows'])
    const commands = runs.flatMap((run) => run.repetitions).reduce((sum, { commandCount }) => sum + commandCount, 0)
    assert.deepEqual(counts.toString().trim().split('\n').map(Number), [runs.length, commands])
    assert.deepEqual(globSync('*/**/*.qsr', { cwd: `${db}-work` }), [])
    return judge(runs, library)
  } finally {
    library.close()
  }
}

/**
 * Prepares a scene of `scenes.ts` in `folder`, and plays it once without a kill. `steps` has how often it took each
 * step, in the order of their first times.
 */
export async function stage(scene, folder) {
  const [original, copy, log] = ['original', 'copy', 'steps'].map((name) => join(folder, name))
  mkdirSync(original)
  const { args, outcomeOf } = await scene({ folder, db: join(original, 'library.db') })
  const db = join(copy, 'library.db')

  /** On a fresh copy of the library. The kill comes before the `time`-th `step`, or `afterMs`, if the command gets there. */
  async function play({ step = '', time = 1, afterMs = undefined } = {}) {
    for (const path of [copy, log]) rmSync(path, { recursive: true, force: true })
    cpSync(original, copy, { recursive: true })
    const NODE_OPTIONS = `--import=${import.meta.resolve('./kill-at.js')}`
    const child = spawn(process.execPath, [entryPath('cli'), ...args], {
      cwd: folder,
      env: { ...process.env, QUEUESCOPE_DB: db, NODE_OPTIONS, KILL_LOG: log, KILL_AT: `${time} ${step}` },
      stdio: ['ignore', 'ignore', 'pipe'],
      timeout: afterMs,
      killSignal: 'SIGKILL',
    })
    const startMs = performance.now()
    const [stderr, [status, signal]] = await Promise.all([text(child.stderr), once(child, 'exit')])
    const ms = performance.now() - startMs
    assert(status === 0 || signal === 'SIGKILL', stderr)
    const outcome = await afterKill(db, outcomeOf)
    const taken = existsSync(log) ? readFileSync(log, 'utf8').split('\n').slice(0, -1) : []
    const killed = signal === 'SIGKILL' || taken.filter((one) => one === step).length >= time
    return { outcome, killed, taken, ms }
  }

  const whole = await play()
  const steps = [...Map.groupBy(whole.taken, String)].map(([step, { length }]) => ({ step, count: length }))
  return { play, steps, whole }
}
