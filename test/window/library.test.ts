import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { Library } from '../../src/main/library/store/library.ts'
import { commandLine, scratchFolder } from '../support/cli.ts'
import { examplePath, exampleTrace } from '../support/examples.ts'
import { eventually } from '../support/waiting.ts'
import { driveChart } from '../timeline/chart-driver.ts'
import { testWindow } from './support.ts'
import { addRun } from '../support/add-run.ts'

const oneQueue = examplePath('h100-one-queue-pinned.csv')
const threeQueues = examplePath('h100-three-queues-pinned.csv')

test('a recorded run opens from the first screen with no OpenCL, once, and its finding shows its evidence', async () => {
  const noDriver = { OCL_ICD_VENDORS: scratchFolder(), OCL_ICD_FILENAMES: undefined }
  const { page, verdict, runs, act } = await testWindow({ env: noDriver })
  await page
    .getByRole('alert')
    .getByText(/install/i)
    .waitFor()
  await page.getByRole('main').getByTitle('h100-one-queue-pinned', { exact: true }).click()
  await verdict('Serial: none of 14.7 ms of compute overlapped a transfer.')
  expect(await page.locator('.span-bar').innerText()).toMatch(
    /Compute only 14.7 ms\s+Both 0 ns\s+Transfer only 30.3 ms/,
  )
  expect(await page.locator('.source-note').count()).toBeGreaterThan(0)

  await page.getByRole('button', { name: 'Show the evidence of single-queue' }).click()
  await page.getByRole('button', { name: 'Show the evidence of single-queue', pressed: true }).waitFor()
  await act('panel.details')
  await page
    .getByRole('tabpanel', { name: 'Details' })
    .getByText(/Running/i)
    .first()
    .waitFor()

  await act('page.first')
  await page.getByRole('main').getByTitle('h100-one-queue-pinned', { exact: true }).click()
  await verdict('Serial')
  await eventually(() => runs.count()).toBe(1)
})

test('files come in by menu and by drop, a bad one adds nothing, and runs and ranges go out again', async () => {
  const { page, verdict, runs, act, drop, answerDialogs, folder, button } = await testWindow()
  await answerDialogs(oneQueue)
  await act('file.import')
  await verdict('Serial')
  await drop(threeQueues)
  await verdict('Overlapped')

  const bad = join(folder, 'bad.csv')
  writeFileSync(bad, 'queue,kind,start_ns,end_ns\nq,kernel,1,2\nq,kernel,soon,4\n')
  await drop(bad)
  await page
    .getByRole('alert')
    .getByText(/line 3/i)
    .waitFor()
  await button('Dismiss').click()
  await eventually(() => runs.count()).toBe(2)

  async function exportCsv(name: string) {
    await answerDialogs(join(folder, name))
    await act('file.export')
    await page.getByLabel('CSV of the commands').check()
    await button('Export…').click()
    await page.getByText(`Exported ${name}.`).waitFor()
    return readFileSync(join(folder, name), 'utf8').trim().split('\n').length - 1
  }
  expect(await exportCsv('whole.csv')).toBe(36)

  const wholeVerdict = await page.locator('.headline').innerText()
  await driveChart(page).settle()
  const chart = (await page.locator('.column > .fill').boundingBox())!
  await page.mouse.move(chart.x + chart.width * 0.5, chart.y + 150)
  await page.mouse.down()
  await page.mouse.move(chart.x + chart.width * 0.7, chart.y + 150, { steps: 4 })
  await page.mouse.up()
  await page.getByRole('button', { name: /^Selected / }).waitFor()
  await eventually(() => page.locator('.headline').innerText()).not.toBe(wholeVerdict)
  expect(await exportCsv('range.csv')).toSatisfy((rows) => rows > 0 && rows < 36)
  await page.getByRole('button', { name: /^Selected / }).click()
  await verdict(wholeVerdict)
})

test('stopping an import adds nothing', async () => {
  const { page, drop, folder, button, library } = await testWindow()
  const large = join(folder, 'large.csv')
  writeFileSync(large, 'queue,kind,start_ns,end_ns\n' + 'q,kernel,1000,2000\n'.repeat(8_000_000))
  await drop(large)
  await page.getByRole('progressbar').waitFor()
  await button('Stop').click()
  await page.locator('.job').waitFor({ state: 'detached' })
  expect(await page.locator('.notice').count()).toBe(0)
  const stored = Library.open(library)
  expect(stored.list()).toEqual([])
  stored.close()
})

test('by keyboard alone: a command line’s runs appear, and are renamed, found, deleted and brought back', async () => {
  const cli = commandLine()
  const { page, runs, title, verdict, close } = await testWindow({ library: cli.db })
  await cli.run(['import', oneQueue, '--name', 'before'])
  await cli.run(['import', threeQueues, '--name', 'after'])
  await eventually(() => runs.count()).toBe(2)
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key)
  }

  await press('Control+L', 'End', 'Enter')
  await verdict('Serial')
  await press('F2')
  await page.getByRole('dialog').waitFor()
  await page.keyboard.type('<b>renamed</b>')
  await press('Tab')
  await page.keyboard.type('tried on Tuesday')
  await press('Shift+Tab', 'Enter')
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  await title('<b>renamed</b>')

  await press('Control+Shift+F')
  await page.keyboard.type('tuesday serial')
  await eventually(() => runs.allInnerTexts()).toEqual([expect.stringContaining('<b>renamed</b>')])
  await press('Escape', 'ArrowDown', 'Delete')
  await title('after')
  await eventually(() => runs.count()).toBe(1)

  await press('Control+Shift+P')
  await page.getByRole('combobox', { name: 'Command palette' }).fill('undo del')
  await press('Enter')
  await title('<b>renamed</b>')
  await eventually(() => runs.count()).toBe(2)

  await press('?')
  await page.getByRole('dialog').getByText('Rerun on Save').waitFor()
  await press('Escape')
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  await press('Control+Backspace')
  await title('after')
  await close()
  const database = new Sqlite(cli.db, { readonly: true })
  expect(database.prepare('SELECT name FROM runs').pluck().all()).toEqual(['after'])
  database.close()
})

test('a thousand runs cost a screenful of rows, and the window is as it was left', async () => {
  const profile = scratchFolder()
  const library = Library.open(join(profile, 'library.db'))
  const trace = await exampleTrace('h100-spin-post-two-queues.csv')
  const origin = { type: 'file', fileName: 'x.csv', format: 'CSV' } as const
  for (let index = 1; index <= 1000; index++) addRun(library, { name: `trial ${index}`, origin }, [{ trace }])
  library.close()

  const first = await testWindow({ library: library.path, profile, size: { width: 1100, height: 700 } })
  await first.runs.first().getByText('trial 1000').waitFor()
  expect(await first.runs.count()).toBeLessThan(30)
  await first.page.getByRole('listbox').press('End')
  await first.runs.getByText('trial 1', { exact: true }).click()
  await first.act('theme.dark')
  await first.act('panel.output')
  await first.page.getByRole('separator', { name: 'Width of the list of runs' }).press('ArrowRight')
  await eventually(() => readFileSync(join(profile, 'settings.json'), 'utf8')).toContain('"sidebarWidth":280')
  await first.close()

  const { page } = await testWindow({ library: library.path, profile, size: null, args: ['trial 7'] })
  await page.getByRole('tab', { name: 'Output', selected: true }).waitFor()
  expect(await page.evaluate(() => innerWidth)).toBe(1100)
  expect((await page.locator('.sidebar').boundingBox())!.width).toBe(280)
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe('rgb(22, 24, 29)')
})

test('a damaged library is explained and left alone', async () => {
  const library = join(scratchFolder(), 'library.db')
  writeFileSync(library, 'not a database\n'.repeat(500))
  const { page, close } = await testWindow({ library })
  await page.getByRole('alert').getByText('is damaged').waitFor()
  await close()
  expect(readFileSync(library, 'utf8')).toBe('not a database\n'.repeat(500))
})

test('a newer library is explained', async () => {
  const library = Library.open(join(scratchFolder(), 'library.db'))
  library.close()
  new Sqlite(library.path).exec('PRAGMA user_version = 999').close()
  const { page } = await testWindow({ library: library.path })
  await page.getByRole('alert').getByText('newer version').waitFor()
})

test('an imported run starts nothing until its command is confirmed', async () => {
  const folder = scratchFolder()
  const witness = join(folder, 'ran')
  const library = Library.open(join(folder, 'library.db'))
  const origin = { type: 'capture', command: ['touch', witness], cwd: folder, environment: {}, repeat: 1 } as const
  addRun(library, { name: 'from elsewhere', origin }, [{ trace: await exampleTrace('h100-one-queue-pinned.csv') }])
  library.close()

  const { page, verdict, button } = await testWindow({ library: library.path, args: ['1'] })
  await verdict('Serial')
  await page.keyboard.press('r')
  await page.getByRole('dialog').getByText(`touch ${witness}`).waitFor()
  await page.keyboard.press('Enter')
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  expect(await page.locator('.job').count()).toBe(0)
  expect(existsSync(witness)).toBe(false)

  await button('Rerun').click()
  await button('Run it').click()
  await eventually(() => existsSync(witness)).toBe(true)
})
