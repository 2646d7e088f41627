import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { programs } from '../capture/support.ts'
import { cliEntry, commandLine, scratchFolder } from '../support/cli.ts'
import { eventually } from '../support/waiting.ts'
import { testWindow, waitsForever, writeWorkload } from '../window/support.ts'
import { largeCsv, scenes, withEarlierRun } from './scenes.ts'
import { afterKill, stage } from './stage.ts'

const compile = programs()

// These take the same steps every time.
test.each([
  ['importing', ['nothing', 'the whole run']],
  ['importing a job', ['nothing', 'the whole run']],
  ['deleting', ['the whole run', 'nothing']],
  ['upgrading', ['both runs']],
])('kills while %s leave %j', async (name, expected) => {
  const { play, steps } = await stage(scenes[name], scratchFolder())
  const outcomes = new Set()
  for (const { step, count } of steps.filter((_, index) => index % 3 === 0)) {
    const { killed, outcome } = await play({ step, time: Math.ceil(count / 2) })
    expect(killed, step).toBe(true)
    outcomes.add(outcome)
  }
  expect([...outcomes]).toEqual(expected)
})

// A slow recording is stored several times on its way, so these name steps that come at the same place at any speed.
test.each([
  [
    'recording',
    [
      ['run: INSERT INTO run_details', 1, 'nothing'],
      ['run: mkdirSync warmup-0', 1, 'interrupted with 0 of 2 repetitions'],
      ['run: rmSync warmup-0', 1, 'interrupted with 0 of 2 repetitions'],
      ['run: UPDATE repetitions SET whole = 1', 1, 'interrupted with 1 of 2 repetitions'],
      ['run: rmSync repetition-0', 1, 'interrupted with 1 of 2 repetitions'],
      ['run: writeFileSync outcome.json', 3, 'interrupted with 1 of 2 repetitions'],
      ['run: UPDATE repetitions SET whole = 1', 2, 'complete with 2 of 2 repetitions'],
      ['run: DELETE FROM unread', 1, 'interrupted with 2 of 2 repetitions'],
      ['run: INSERT INTO command_rows', 10, 'complete with 2 of 2 repetitions'],
    ],
  ],
  [
    'tuning',
    [
      ['tune: mkdirSync warmup-0', 2, 'cancelled: unfinished, unfinished'],
      ['tune: mkdirSync repetition-1', 1, 'cancelled: unfinished, unfinished'],
      ['tune: mkdirSync repetition-1', 2, 'cancelled: unfinished, ok'],
      ['tune: UPDATE repetitions SET whole = 1', 4, 'cancelled: unfinished, ok'],
      ['tune: rmSync library.db-user', 1, 'complete: wrong, ok'],
    ],
  ],
  [
    'pausing',
    [
      ['capture: writeFileSync control', 1, 'not started'],
      ['pause: writeSync', 2, 'never paused'],
      ['pause: rmSync library.db-user', 1, 'paused'],
      ['resume: writeSync', 2, 'never resumed'],
      ['capture: writeFileSync outcome.json', 1, 'paused'],
    ],
  ],
])('kills while %s keep all that was recorded', async (name, moments) => {
  const { play, steps } = await stage(scenes[name], scratchFolder())
  for (const [start, time, outcome] of moments) {
    const { step } = steps.find((one) => one.step.startsWith(start))
    expect(await play({ step, time }), `${start}, ${time}`).toMatchObject({ killed: true, outcome })
  }
})

test('a capture that is killed in a pause can still be resumed', async () => {
  const cli = commandLine()
  const script = '"$0"; "$1" "$2" pause last; "$0" gate; "$1" "$2" resume last && "$0"'
  const { child, seen } = cli.start(['capture', '--', 'sh', '-c', script, compile('fills'), process.execPath, cliEntry])
  await eventually(() => seen.stdout).toMatch(/is paused.*filled/s)
  child.kill('SIGKILL')
  await eventually(() => seen.stderr).toContain('The program goes on')
  writeFileSync(join(cli.folder, 'gate'), '')
  expect(await afterKill(cli.db, (runs) => runs)).toMatchObject([{ status: 'complete', commandCount: 10 }])
})

test.each([
  ['imports, as it begins', 'runs', /^(nothing|complete)$/],
  ['imports, with blocks written', 'blocks', /^(nothing|complete)$/],
  ['records, as it begins', 'runs', /^(cancelled|interrupted)$/],
  ['records, with blocks written', 'blocks', /^(cancelled|interrupted)$/],
])('a kill of the app while it %s leaves the same', async (doing, table, expected) => {
  const { folder, db } = commandLine()
  const { outcomeOf } = await withEarlierRun(() => ({ outcomeOf: (runs) => runs.map(({ status }) => status).join() }))({
    folder,
    db,
  })
  const reader = new Sqlite(db, { readonly: true })
  onTestFinished(() => void reader.close())
  const rows = () => reader.prepare(`SELECT count(*) FROM ${table}`).pluck().get()
  const before = rows()
  const window = await testWindow({ library: db, env: { QUEUESCOPE_DB: db } })
  await window.runs.first().waitFor()
  if (doing.startsWith('records')) {
    await window.drop(writeWorkload(folder, waitsForever))
    await window.button('Run').click()
  } else {
    await window.drop(await largeCsv(folder, 100_000))
  }
  await eventually(rows).toBeGreaterThan(before)
  window.app.process().kill('SIGKILL')
  expect(await afterKill(db, outcomeOf)).toMatch(expected)
})
