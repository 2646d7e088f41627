import { expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { addTraces, scratchLibrary } from '../store/support.ts'
import { commandLine } from '../support/cli.ts'
import { eventually } from '../support/waiting.ts'
import { driveChart } from '../timeline/chart-driver.ts'
import { testWindow, writeWorkload } from '../window/support.ts'

async function windowOn(trace) {
  const library = scratchLibrary()
  addTraces(library, 'pipeline', trace)
  return withPanels(await testWindow({ library: library.path, args: ['1'] }))
}

async function withPanels(window) {
  const { page } = window
  const chart = driveChart(page)
  await chart.settle()
  const table = page.getByRole('grid', { name: 'Commands' })
  const idsIn = async (rows) => (await table.locator(`${rows} td:first-child`).allTextContents()).map(Number)
  return {
    ...window,
    chart,
    table,
    tab: (name) => page.getByRole('tab', { name, exact: true }).click(),
    ids: () => idsIn('tbody tr'),
    selectedRow: async () => (await idsIn('tr[aria-selected=true]'))[0],
    selectedBar: async () => (await chart.state()).selected?.id,
  }
}

test('the table of 600,000 commands scrolls, sorts and follows the keyboard and the chart', async () => {
  const trace = shapedTrace('dense', 600_000)
  const { startNs, endNs, length } = trace.commands
  const { page, chart, table, tab, ids, selectedRow, selectedBar, button } = await windowOn(trace)
  await tab('Commands')
  await eventually(ids).toContain(0)
  expect((await ids()).length).toBeLessThan(30)

  await table.hover()
  await page.mouse.wheel(0, 240)
  await eventually(async () => (await ids())[0]).toBe(10)
  await page.locator('.commands-scrollbar').evaluate((bar) => (bar.scrollTop = bar.scrollHeight))
  await eventually(async () => (await ids()).at(-1)).toBe(length - 1)

  await table.getByRole('gridcell', { name: String(length - 2), exact: true }).click()
  await eventually(selectedBar).toBe(length - 2)
  for (const key of ['Home', 'ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowUp']) await page.keyboard.press(key)
  await eventually(selectedRow).toBe(2)
  await eventually(selectedBar).toBe(2)

  await button('Duration').click()
  const longest = startNs.reduce(
    (best, _, id) => (endNs[id] - startNs[id] > endNs[best] - startNs[best] ? id : best),
    0,
  )
  await eventually(async () => (await ids())[0]).toBe(longest)

  await chart.element.focus()
  await chart.press('.')
  await eventually(selectedBar).toBe(5)
  await eventually(selectedRow).toBe(5)

  await tab('Statistics')
  const counts = (name) => page.getByRole('grid', { name }).locator('tbody td:nth-child(2)').allTextContents()
  await eventually(() => counts('Kernels')).toEqual(['133,334', '66,666'])
  await tab('Queues')
  await button('Make exact').click()
  await button('Make exact').waitFor({ state: 'detached' })
  await eventually(() => counts('Queues')).toEqual(['200,000', '200,000', '200,000'])
})

test('search steps through its matches and filters the table; statistics follow a range and lead to commands', async () => {
  const trace = shapedTrace('dense', 36)
  const { startNs, endNs } = trace.commands
  const { page, chart, tab, ids, selectedBar, button } = await windowOn(trace)
  const search = page.getByRole('search').filter({ has: page.getByLabel('Search commands') })
  await tab('Commands')
  await page.keyboard.press('/')
  await page.keyboard.type('threshold')
  await eventually(ids).toEqual([7, 16, 25, 34])
  for (const key of ['Enter', 'Enter', 'Enter', 'Shift+Enter']) await page.keyboard.press(key)
  await search.getByText('2 of 4').waitFor()
  await eventually(selectedBar).toBe(16)

  await page.getByLabel('Search commands').fill('threshold >5')
  await search.getByText('such as 1.5ms').waitFor()
  expect(await ids()).toEqual([7, 16, 25, 34])
  await page.getByLabel('Search commands').fill('<b>absent</b>')
  await page.getByText('No commands match the search').waitFor()
  await page.keyboard.press('Escape')
  await eventually(ids).toContain(17)

  await tab('Statistics')
  const counts = () => page.locator('.statistics tbody td:nth-child(-n+2)').allTextContents()
  await eventually(counts).toEqual(['blur', '8', 'threshold', '4'])
  await page.locator('.plot-bin').last().click()
  await page.getByText(/that match(es)? the search/).waitFor()
  const blurs = [1, 4, 10, 13, 19, 22, 28, 31].sort((a, b) => endNs[b] - startNs[b] - (endNs[a] - startNs[a]))
  const areLongest = (listed) => listed.length > 0 && listed.every((id) => blurs.slice(0, listed.length).includes(id))
  await eventually(ids).toSatisfy(areLongest)
  await button('Show all').click()

  await tab('Statistics')
  await chart.drag(await chart.point('compute', startNs[1] + 5000), await chart.point('compute', endNs[7] - 5000))
  await eventually(counts).toEqual(['blur', '2', 'threshold', '1'])
  await tab('API calls')
  await eventually(counts).toContain('clFinish')
  await tab('Transfers')
  await tab('Bandwidth by size')
  await page.getByLabel('Bandwidth against size').locator('[data-tip^="From device"]').hover({ force: true })
  await page.locator('.plot-tip', { hasText: 'of about 1 MiB' }).waitFor()
})

test('a real kernel shows its arguments, source, stages and what held it back', async () => {
  const { run, db, folder } = commandLine()
  expect((await run(['run', writeWorkload(folder), '--repeat', 1])).status).toBe(0)
  const { page, tab, table, button, selectedBar } = await withPanels(await testWindow({ library: db, args: ['last'] }))
  await tab('Details')
  await page.getByText('No command selected').waitFor()
  await tab('Commands')
  await table.getByText('twice').dblclick()

  const section = (name) => page.getByRole('region', { name }).innerText()
  expect(await section('Launch')).toMatch(/Global size\s+64\s[^]*x \(256 B\) global float\*/)
  expect(await section('Stages')).toMatch(/Queued[^]*Submitted[^]*Running/)
  expect(await section('Raw timestamps')).toMatch(/START\s+\d+\s+END\s+\d+/)
  expect(await section('Enqueued by')).toMatch(/clEnqueueNDRangeKernel[^]*twice\.mjs:7/)
  expect(await section('Source in twice.cl')).toContain('kernel void twice')
  expect(await section('Source in twice.mjs')).toContain('queue.run(')
  await eventually(() => page.locator('.details-why').innerText()).toMatch(/Why did it start here\? (?!Working)\w+/)

  await button('read #2').click()
  await page.getByRole('article', { name: 'Command 2' }).waitFor()
  expect(await section('Transfer')).toMatch(/Size\s+256 B/)
  await eventually(selectedBar).toBe(2)
})
