import { execFileSync } from 'node:child_process'
import { globSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { randomLcg } from 'd3'
import { expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { recoverRuns } from '../../src/main/record/recording/recover.ts'
import { addTraces, digestOf, scratchLibrary } from '../store/support.ts'
import { commandLine } from '../support/cli.ts'
import { eventually } from '../support/waiting.ts'
import { testWindow } from '../window/support.ts'
import { floodSource, integrityOf, largeCsv, processesMarked } from './support.ts'
import { openRun } from '../../src/main/library/open.ts'

const importedCommands = 40_000

/** A library with one earlier run, and `verify`, which checks all that must hold after a kill and then resets it. */
async function scene() {
  const cli = commandLine()
  writeFileSync(join(cli.folder, 'flood.mjs'), floodSource)
  const file = await largeCsv(cli.folder, importedCommands)
  const library = scratchLibrary(cli.db)
  const earlier = shapedTrace('bursty', 2000)
  addTraces(library, 'earlier', earlier)
  const env = { KILL_TEST: cli.folder }

  async function verify() {
    await eventually(() => processesMarked(`KILL_TEST=${cli.folder}`)).toEqual([])
    const reader = scratchLibrary(cli.db)
    await recoverRuns(reader)
    reader.writeCommandRows().toArray()
    expect(integrityOf(cli.db)).toBe('ok')
    expect(digestOf(reader.loadTrace(1, 0))).toBe(digestOf(earlier))
    const runs = reader.list().map(({ id }) => reader.run(id))
    for (const run of runs) {
      expect(run.imported ? ['complete'] : ['complete', 'interrupted', 'cancelled']).toContain(run.status)
      for (const { index } of run.repetitions) digestOf(reader.loadTrace(run.id, index))
      if (run.shown !== null) expect(openRun(reader, run).summary().commandCount).toBe(run.commandCount)
    }
    // Nothing hidden is left over, in the file or beside it.
    const counts = execFileSync('sqlite3', [cli.db, 'SELECT count(*) FROM runs; SELECT count(*) FROM command_rows'])
    const commands = runs.flatMap((run) => run.repetitions).reduce((sum, { commandCount }) => sum + commandCount, 0)
    expect(counts.toString().trim().split('\n').map(Number)).toEqual([runs.length, commands])
    expect(globSync('*/**/*.qsr', { cwd: `${cli.db}-work` })).toEqual([])
    const added = runs.filter(({ id }) => id !== 1)
    for (const { id } of added) reader.delete(id)
    reader.close()
    return added
  }

  /** Resolves once another process has changed a run, or after `ended`. */
  async function changed(ended) {
    const before = library.changeCount()
    let over = false
    void ended.then(() => (over = true))
    while (!over && library.changeCount() === before) await sleep(1)
  }

  return { cli, file, library, env, verify, changed }
}

/** Times the command from its first write, then kills it at seeded fractions of that time. Returns what each left. */
async function killRepeatedly({ cli, env, verify, changed }, args, kills, prepare = () => {}) {
  const random = randomLcg(0.27)
  const left = []
  let durationMs = 0
  for (let round = 0; round <= kills; round++) {
    prepare()
    const { child, ended } = cli.start(args, { env })
    await changed(ended)
    const startMs = performance.now()
    if (round === 0) expect((await ended).status).toBe(0)
    else await sleep(random() * durationMs).then(() => child.kill('SIGKILL'))
    await ended
    if (round === 0) durationMs = performance.now() - startMs
    const added = await verify()
    if (round > 0) left.push(added)
  }
  return left
}

const patience = { timeout: 900_000 }

test('22 kills while recording and ingesting leave an interrupted run', patience, async () => {
  const left = await killRepeatedly(await scene(), ['run', 'flood.mjs', '--repeat', 3, '--param', 'commands=12000'], 22)
  expect(left.map((runs) => runs.length)).toEqual(Array(22).fill(1))
  expect(left.some(([run]) => run.status === 'interrupted' && run.commandCount > 0)).toBe(true)
})

test('14 kills while importing leave the whole run or none', patience, async () => {
  const stage = await scene()
  const left = await killRepeatedly(stage, ['import', stage.file], 14)
  for (const run of left.flat()) expect(run.commandCount).toBe(importedCommands)
  expect(left).toHaveLength(14)
})

test('10 kills while deleting leave nothing of the run', patience, async () => {
  const stage = await scene()
  const doomed = shapedTrace('dense', 80_000)
  const left = await killRepeatedly(stage, ['delete', 'doomed'], 10, () => addTraces(stage.library, 'doomed', doomed))
  expect(left.flat()).toEqual([])
})

test('4 kills of the app while it imports or records leave the same', patience, async () => {
  const { cli, file, env, verify, changed } = await scene()
  const random = randomLcg(0.72)
  for (const recording of [false, true, false, true]) {
    const window = await testWindow({ library: cli.db, env })
    await window.runs.first().waitFor()
    if (recording) {
      await window.drop(join(cli.folder, 'flood.mjs'))
      await window.button('Load its parameters').click()
      await window.page.getByLabel('commands', { exact: true }).fill('100000')
    }
    const writing = changed(sleep(60_000, null, { ref: false }))
    await (recording ? window.button('Run').click() : window.drop(file))
    await writing
    await sleep(random() * (recording ? 1500 : 150))
    window.app.process().kill('SIGKILL')
    expect((await verify()).filter(({ imported }) => !imported)).toHaveLength(Number(recording))
  }
})
