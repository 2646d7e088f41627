import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { commandLine } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'
import { eventually } from '../support/waiting.ts'
import { testWindow, waitsForever, writeWorkload } from './support.ts'

test('What if’s option and an error stay behind with the run that they were for', async () => {
  const { page, drop, folder, verdict } = await testWindow({ args: [examplePath('h100-one-queue-pinned.csv')] })
  await verdict('Serial')
  await page.getByRole('tab', { name: 'What if' }).click()
  const unchanged = page.getByRole('radio', { name: /^Unchanged/ })
  await unchanged.check()
  writeFileSync(join(folder, 'bad.csv'), 'queue,kind,start_ns,end_ns\nq,kernel,soon,4\n')
  await drop(join(folder, 'bad.csv'))
  const error = page.locator('.notice[role=alert]')
  await error.waitFor()

  await drop(examplePath('h200-double-buffer-one-queue.qscope'))
  await verdict('Serial')
  await page.getByRole('tab', { name: 'What if' }).click()
  await eventually(() => unchanged.isChecked()).toBe(false)
  await error.waitFor({ state: 'detached' })
})

test('the notice of a hang goes when its recording ends', async () => {
  const { page, drop, folder, button, act } = await testWindow()
  await drop(writeWorkload(folder, waitsForever))
  await button('Run').click()
  await page.locator('.job').waitFor()
  await act('page.first')
  const notice = page.locator('.notice[role=alert]', { hasText: 'user event' })
  await notice.waitFor()
  await act('rerun.stop')
  await notice.waitFor({ state: 'detached' })
})

test('a tuning from the command line is one entry, and no run starts during a tuning', async () => {
  const { db, folder, run } = commandLine()
  const workload = writeWorkload(folder, `if (floats === 8) await new Promise((go) => setTimeout(go, 3.6e6))`)
  expect((await run(['tune', workload, '--param', 'floats=16,32', '--repeat', 1])).status).toBe(0)
  const { page, runs, button, act, answerDialogs } = await testWindow({ library: db })
  await eventually(() => runs.allInnerTexts()).toEqual([expect.stringMatching(/Tuning of twice\s+2 runs/)])

  await button('Tune').click()
  await answerDialogs(workload)
  await button('Choose a file…').click()
  await page.getByRole('textbox', { name: 'floats' }).fill('8, 16')
  await page.getByLabel('Time-out (s)').fill('3600')
  await button('Tune 2 settings').click()
  await act('record.workload')
  await page.getByRole('dialog').getByText('A tuning is under way').waitFor()
  expect(await button('Run').isDisabled()).toBe(true)
})

test('an unclosed quote starts nothing, and a small window keeps the word on the Resume button', async () => {
  const { page, act, button } = await testWindow({ size: { width: 1024, height: 640 } })
  await act('record.program')
  await page.getByLabel('Executable').fill('sleep')
  await page.getByLabel('Arguments').fill(`--title it's fine`)
  await page.getByText(`The quote ' is not closed`).waitFor()
  expect(await button('Capture').isDisabled()).toBe(true)
  await page.getByLabel('Arguments').fill('1000')
  await page.getByLabel('Start paused').check()
  await button('Capture').click()
  expect((await button('Resume').boundingBox()).width).toBeGreaterThan(50)
})

test('a run is marked in the list until it has opened', async () => {
  const { page, runs, verdict, act } = await testWindow({ args: [examplePath('h100-one-queue-pinned.csv')] })
  await verdict('Serial')
  await act('page.first')
  // The mark is read in the click's own task, before any answer can come.
  const marks = await runs.first().evaluate(async (row) => {
    row.click()
    await Promise.resolve()
    return row.querySelectorAll('[aria-label=Opening]').length
  })
  expect(marks).toBe(1)
  await verdict('Serial')
  await page.getByRole('img', { name: 'Opening' }).waitFor({ state: 'detached' })
})
