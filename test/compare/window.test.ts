import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { commandLine } from '../support/cli.ts'
import { examplePath, exampleTrace } from '../support/examples.ts'
import { eventually } from '../support/waiting.ts'
import { chartSelector } from '../timeline/chart-driver.ts'
import { testWindow, writeWorkload } from '../window/support.ts'

/** What each stacked chart shows, in its own run's time. */
const viewsOn = (page) =>
  page.locator(chartSelector).evaluateAll((elements) => elements.map(({ chart }) => chart.scene.view))
const lengthOf = ({ startNs, endNs }) => Math.round(endNs - startNs)

test('the H100 one-queue and three-queue runs are compared, aligned and exported', async () => {
  const files = ['one-queue-pinned', 'three-queues-pinned', 'three-queues-pageable'].map((name) => `h100-${name}.csv`)
  const { run, db, folder } = commandLine()
  for (const file of files) await run(['import', examplePath(file)])
  const [serial, overlapped] = await Promise.all(files.slice(0, 2).map((file) => exampleTrace(file)))
  const { page, act, button, answerDialogs, verdict } = await testWindow({ library: db, args: ['2'] })
  const sentence = (text) => page.locator('.compare-sentence', { hasText: text }).waitFor()
  const shift = async () =>
    viewsOn(page).then(([first, second]) => second && Math.round(second.startNs - first.startNs))
  const shiftAt = (first, second) => overlapped.commands.startNs[second] - serial.commands.startNs[first]

  await verdict('Overlapped')
  await act('run.compare')
  await sentence(/^Inconclusive.*1\.74× faster: overlap rose from 0% to 96%, and single-queue is gone/)
  await page.getByText('A verdict needs 5 repetitions').waitFor()
  expect(await page.getByRole('table', { name: 'Figures' }).innerText()).toMatch(/Span\s+45\.2 ms\s+25\.9 ms\s+−43%/)
  expect(await page.getByRole('table', { name: 'Kernels and transfers' }).innerText()).toContain(
    '51.4 GB/s → 34.3 GB/s',
  )
  expect(await page.getByRole('table', { name: 'Findings' }).innerText()).toMatch(/gone\s+single-queue/)

  // Zooming one chart zooms both, and they stay aligned at their first commands.
  await eventually(async () => lengthOf((await viewsOn(page))[1] ?? {})).toBeGreaterThan(45e6)
  await page.locator(chartSelector).first().hover()
  await page.keyboard.down('Control')
  await page.mouse.wheel(0, -400)
  await page.keyboard.up('Control')
  await eventually(async () => lengthOf((await viewsOn(page))[1])).toBeLessThan(40e6)
  await eventually(async () => new Set((await viewsOn(page)).map(lengthOf)).size).toBe(1)
  await eventually(shift).toBe(shiftAt(0, 0))

  await page.getByLabel('Align at').selectOption('a command')
  await page.getByLabel('Command to align at').fill('#20')
  await eventually(shift).toBe(shiftAt(20, 20))
  await page.getByLabel('Command to align at').fill('absent')
  await page.getByText('has no such place').first().waitFor()
  await page.getByLabel('Command to align at').fill('kind:read')
  await eventually(shift).toBe(shiftAt(2, 2))

  const report = join(folder, 'comparison.html')
  await answerDialogs(report)
  await button('Export').click()
  await button('Export…').click()
  await eventually(() => existsSync(report)).toBe(true)
  expect(readFileSync(report, 'utf8')).toContain('overlap rose from 0% to 96%')

  await button('Make baseline').click()
  await sentence('1.74× slower')
  await page.getByLabel('Add a run').selectOption('3')
  await sentence(/pageable.*7\.20× slower/)
  await eventually(async () => (await viewsOn(page)).length).toBe(3)
  await page.getByRole('tab', { name: /pageable/ }).click()
  await page.getByRole('table', { name: 'Findings' }).getByText('pageable-memory', { exact: true }).waitFor()
  for (const id of [3, 1]) await button(`Remove #${id} from the comparison`).click()
  await page.getByText(/Compare #2 .* with/).waitFor()
})

test('runs with too few repetitions are repeated in one click, and compared again', async () => {
  const { run, db, folder } = commandLine()
  const workload = writeWorkload(folder, `await cl.region('tail', () => queue.read(buffer, host, { blocking: true }))`)
  for (const floats of [64, 4096]) await run(['run', workload, '--repeat', 2, '--param', `floats=${floats}`])
  const { page, act, button } = await testWindow({ library: db, args: ['last'] })
  const dots = () => page.getByLabel('Span of each repetition').locator('circle').count()
  await act('run.compare')
  await eventually(dots).toBe(4)
  expect(await page.getByRole('table', { name: 'What differs' }).innerText()).toMatch(/parameter floats\s+64\s+4096/)

  await button('Repeat each 5 times').click()
  await page.getByRole('heading', { name: /#4 .* against #3/ }).waitFor()
  await eventually(dots).toBe(10)
  expect(await page.getByRole('table', { name: 'Figures' }).innerText()).toContain('95% interval')

  await page.getByLabel('Align at').selectOption('region tail')
  await page.getByLabel('Scope').selectOption('tail')
  await eventually(() => page.getByRole('table', { name: 'Kernels and transfers' }).locator('tbody tr').count()).toBe(1)
})
