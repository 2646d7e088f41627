// The window's panels and the reports that it exports agree on one scope.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { addTraces, scratchLibrary } from '../store/support.ts'
import { commandLine, repositoryRoot, scratchFolder } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'
import { simulate } from '../support/simulate.ts'
import { eventually } from '../support/waiting.ts'
import { driveChart } from '../timeline/chart-driver.ts'
import { testWindow } from './support.ts'

async function windowWith(options) {
  const window = await testWindow(options)
  const { page, folder, answerDialogs, act, button } = window
  const chart = driveChart(page)
  await chart.settle()
  async function markdown(name) {
    await answerDialogs(join(folder, name))
    await act('file.export')
    await page.getByLabel('Markdown').check()
    await button('Export…').click()
    await page.getByText(`Exported ${name}.`).waitFor()
    return readFileSync(join(folder, name), 'utf8')
  }
  return { ...window, chart, markdown, tab: (name) => page.getByRole('tab', { name, exact: true }).click() }
}

test('the commands that Statistics lists are those that it counted', async () => {
  const { page, tab } = await windowWith({ args: [examplePath('h200-shared-input-unsynchronized.qscope')] })
  await tab('Statistics')
  await tab('Transfers')
  const row = page.locator('.statistics tbody tr', { hasText: 'From device' })
  await eventually(() => row.locator('td').nth(1).innerText()).toBe('15')
  await row.click()
  await page.getByRole('button', { name: 'List commands' }).click()
  await page.getByText(/^15 (of \d+ )?commands/).waitFor()
  expect(await page.getByRole('grid', { name: 'Commands' }).innerText()).not.toContain('3.69 ms')
})

test('a range has the same ends and totals in the verdict, in Statistics and in its report', async () => {
  const library = scratchLibrary()
  const trace = simulate((cl) => {
    const queue = cl.queue('work')
    cl.sleep(250)
    queue.run('long', { ms: 300 })
    queue.finish()
    cl.sleep(100)
    queue.write(cl.buffer('data'), { ms: 7, blocking: true })
    cl.sleep(100)
    queue.run('last')
    queue.finish()
  })
  addTraces(library, 'long', trace)
  const { page, chart, tab, markdown } = await windowWith({ library: library.path, args: ['last'] })
  const zeroNs = trace.commands.startNs[0]
  const select = (fromMs, toMs) =>
    chart.element.evaluate((element, range) => element.chart.setRange(range), {
      startNs: zeroNs + fromMs * 1e6,
      endNs: zeroNs + toMs * 1e6,
    })
  const verdict = () => page.getByRole('region', { name: 'Verdict' }).innerText()
  expect(await chart.element.evaluate((element) => element.chart.scene.originNs)).toBe(zeroNs)

  await select(100, 200)
  await tab('Statistics')
  await eventually(verdict).toMatch(/Compute only\s*100 ms/)
  await eventually(() => page.locator('.statistics tbody tr').allInnerTexts()).toEqual([
    expect.stringMatching(/^long\s+1\s[^]*100 ms/),
  ])
  expect(await markdown('inside.md')).toMatch(/100 ms from 100 ms to 200 ms[^]*\| long \| 1 \| 100% \| 100 ms \|/)

  await select(370, 430)
  await eventually(verdict).toMatch(/Idle\s*53 ms/)
  expect(await markdown('around.md')).toMatch(/\| 60 ms \| 0 ns \| 7 ms \| 0 ns \| 53 ms \|/)
})

test('What if gives each change that pins memory its one-time cost', async () => {
  const { page, tab } = await windowWith({ args: [join(repositoryRoot, 'docs/tutorial/serial.qscope')] })
  await tab('What if')
  await page.getByRole('radio', { name: /^Pin the host.*319 ms once; pays after 56 iterations/ }).waitFor()
})

test('Compare names its runs as the list does, and gives their verdicts in the compared scope', async () => {
  const { run, db } = commandLine()
  for (const name of ['serial', 'overlap'])
    await run(['import', join(repositoryRoot, `test/fixtures/h200-predictions/c-${name}-0.9.qscope`)])
  const { page, act } = await windowWith({ library: db, args: ['last'] })
  await act('run.compare')
  await page.getByRole('heading', { name: '#2 pipeline overlap against #1 pipeline serial' }).waitFor()
  const badges = () => page.locator('.compare-timelines .badge').allInnerTexts()
  await eventually(badges).toEqual(['Serial', 'Overlapped'])
  await page.getByLabel('Scope', { exact: true }).selectOption('run')
  await eventually(badges).toEqual(['Serial', 'Partial'])
})

test("a search for an id finds the imported file's command of that id", async () => {
  const path = join(scratchFolder(), 'ids.csv')
  writeFileSync(path, 'id,queue,kind,name,start_ns,end_ns\n100,0,kernel,first,10,20\n110,0,kernel,second,30,40\n')
  const { page, tab } = await windowWith({ args: [path] })
  await tab('Commands')
  await page.getByLabel('Search commands').fill('#110')
  await eventually(() => page.getByRole('grid', { name: 'Commands' }).locator('tbody tr').allInnerTexts()).toEqual([
    expect.stringMatching(/^110\s+second/),
  ])
})

test('What if exports the chosen change with its steps, and the dialog says what a data format loses', async () => {
  const { page, tab, act, markdown } = await windowWith({ args: [examplePath('h200-double-buffer-one-queue.qscope')] })
  await tab('What if')
  await page.getByRole('radio', { name: /Double the buffers/ }).check()
  expect(await markdown('what-if.md')).toMatch(
    /^# What if[^]*Predicted, not measured\s+Double the[^]*1\. Create a twin/,
  )

  await act('file.export')
  await page.getByLabel('What to export').selectOption('run')
  for (const format of ['CSV of the commands', 'Chrome trace']) {
    await page.getByLabel(format).check()
    await page.getByText('it shows no races and fewer causes of lost time').waitFor()
  }
})
