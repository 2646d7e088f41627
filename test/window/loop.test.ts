import { expect, test } from 'vitest'
import { Library } from '../../src/main/library/store/library.ts'
import { program, times } from '../loops/support.ts'
import { addTraces } from '../store/support.ts'
import { commandLine } from '../support/cli.ts'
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
