import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Library } from '../../src/main/library/store/library.ts'
import { program, times } from '../loops/support.ts'
import { addTraces } from '../store/support.ts'
import { commandLine, repositoryRoot } from '../support/cli.ts'
import { eventually } from '../support/waiting.ts'
import { driveChart } from '../timeline/chart-driver.ts'
import { testWindow } from './support.ts'
import { addRun } from '../support/add-run.ts'

test('a run opens on its loop, whose plot leads to any iteration with one click', async () => {
  const { db } = commandLine()
  const library = Library.open(db)
  const trace = program(times(100, (i) => (i === 44 ? 'AB.....b' : 'ABb')))
  const origin = { type: 'file', fileName: 'steps', format: 'csv' }
  addRun(library, { name: 'steps', origin, status: 'complete' }, [{ trace }])
  library.close()
  const { page, verdict, button } = await testWindow({ library: db, args: ['last'] })
  await verdict(/100 iterations of/)

  await page.getByRole('tab', { name: 'Loop' }).click()
  await page.getByRole('list', { name: 'Slowest iterations' }).getByText('more in its own code').waitFor()
  await page.locator('.loop-row.critical').first().waitFor()
  expect(await page.locator('.loop-row').count()).toBe(3)
  await page.locator('.loop-bar').nth(44).click()
  await button('Selected 5.1 ms').waitFor()
  await eventually(() => page.getByLabel('Go to iteration').inputValue()).toBe('44')

  // The room above a short bar leads to its iteration too.
  const [tall, short] = await Promise.all([44, 20].map((at) => page.locator('.loop-bar').nth(at).boundingBox()))
  await page.mouse.click(short.x + short.width / 2, tall.y + tall.height / 4)
  await eventually(() => page.getByLabel('Go to iteration').inputValue()).toBe('20')
})

test('a typical iteration that timing made longer than the median says so', async () => {
  const { page } = await testWindow({ args: [join(repositoryRoot, 'test/fixtures/h200-loops/finish.qscope')] })
  await page.getByRole('tab', { name: 'Loop' }).click()
  await page.getByRole('region', { name: 'Typical iteration' }).getByText('Timing lengthens an iteration').waitFor()
})

test('a run opens on a few iterations also when it follows another run', async () => {
  const { db } = commandLine()
  const library = Library.open(db)
  const trace = program(times(100, () => 'ABb'))
  addTraces(library, 'short', program(times(2, () => 'ABb')))
  addTraces(library, 'long', trace)
  library.close()
  const { page } = await testWindow({ library: db, args: ['short'] })
  const chart = driveChart(page)
  await chart.settle()
  await chart.open('long')
  await eventually(async () => (await chart.state()).lengthNs).toBeLessThan(trace.endNs / 4)
})
