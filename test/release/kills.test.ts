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
import { wholeTrace } from '../../src/core/trace/source.ts'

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
    expect(digestOf(wholeTrace(reader.source(1, 0)))).toBe(digestOf(earlier))
    const runs = reader.list().map(({ id }) => reader.run(id))
    for (const run of runs) {
      expect(run.imported ? ['complete'] : ['complete', 'interrupted', 'cancelled']).toContain(run.status)
      for (const { index } of run.repetitions) digestOf(wholeTrace(reader.source(run.id, index)))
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

/** Counts the command's SQL statements, and then kills it at points spread over them. Returns what each kill left. */
async function killRepeatedly({ cli, env, verify }, args, kills, prepare = () => {}) {
  const NODE_OPTIONS = `--import=${import.meta.resolve('./kill-at.js')}`
  async function runUntil(statement) {
    prepare()
    const ended = await cli.run(args, { env: { ...env, NODE_OPTIONS, KILL_AT: statement } })
    return { ...ended, left: await verify() }
  }
  const whole = await runUntil(0)
  expect(whole.status, whole.stderr).toBe(0)
  const count = Number(/statements: (\d+)/.exec(whole.stderr)[1])
  const left = []
  for (let round = 0; round < kills; round++) {
    // Most statements write rows for SQL at the end, so the points lie closer together at the start.
    const killed = await runUntil(Math.ceil((0.8 * count) ** (round / (kills - 1))))
    expect(killed.signal, killed.stderr).toBe('SIGKILL')
    left.push(killed.left)
  }
  return left
}

/** The different things that the kills left, in the order of their first appearance. */
const outcomesOf = (left, describe) => [...new Set(left.map((runs) => runs.map(describe).join() || 'nothing'))]

const patience = { timeout: 900_000 }

test('kills while recording and ingesting leave every repetition that was recorded', patience, async () => {
  const left = await killRepeatedly(await scene(), ['run', 'flood.mjs', '--repeat', 3, '--param', 'commands=12000'], 14)
  const runs = left.flat()
  expect(runs.some(({ status, repetitions }) => status === 'interrupted' && repetitions.length > 0)).toBe(true)
  for (const { commandCount } of runs.flatMap(({ repetitions }) => repetitions)) expect(commandCount).toBe(12_000)
})

test('kills while importing leave the whole run or none', patience, async () => {
  const stage = await scene()
  const left = await killRepeatedly(stage, ['import', stage.file], 10)
  expect(outcomesOf(left, (run) => run.commandCount)).toEqual(['nothing', String(importedCommands)])
})

test('kills while deleting leave the whole run or nothing of it', patience, async () => {
  const stage = await scene()
  const doomed = shapedTrace('dense', 80_000)
  const left = await killRepeatedly(stage, ['delete', 'doomed'], 8, () => addTraces(stage.library, 'doomed', doomed))
  expect(outcomesOf(left, (run) => run.commandCount)).toEqual(['80000', 'nothing'])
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
