import { expect, test } from 'vitest'
import { palettes } from '../../src/core/timeline/palette.ts'
import { Role } from '../../src/core/trace/model.ts'
import { Library } from '../../src/main/library/store/library.ts'
import { addTraces } from '../store/support.ts'
import { commandLine } from '../support/cli.ts'
import { examplePath, exampleTrace } from '../support/examples.ts'
import { simulate } from '../support/simulate.ts'
import { eventually } from '../support/waiting.ts'
import { driveChart } from '../timeline/chart-driver.ts'
import { testWindow } from './support.ts'
import { addRun } from '../support/add-run.ts'

const smallWindow = { width: 1024, height: 640 }

async function windowOn(trace, size?) {
  const { db } = commandLine()
  const library = Library.open(db)
  addTraces(library, 'run', trace)
  library.close()
  const window = await testWindow({ library: db, args: ['last'], theme: 'light', size })
  const chart = driveChart(window.page)
  await chart.settle()
  return { ...window, chart }
}

/** Kernel #0 and read #1 + `between` race, and each queue between theirs runs a kernel of its own. */
const race = (between: number) =>
  simulate((cl) => {
    const data = cl.buffer('data')
    const queues = [cl.queue('first'), ...Array.from({ length: between }, (_, at) => cl.queue(`other ${at}`))]
    const last = cl.queue('last')
    queues[0].run('produce', { writes: [data], ms: 4 })
    for (const queue of queues.slice(1)) queue.run('bystander', { writes: [cl.buffer('')] })
    last.read(data, { ms: 3 })
    for (const queue of [...queues, last]) queue.finish()
  })

/** The text of each element whose content does not fit in it. */
const cutOff = (page, selector: string) =>
  page
    .locator(selector)
    .evaluateAll((all) =>
      all
        .filter((one) => one.scrollWidth > one.clientWidth + 1 || one.scrollHeight > one.clientHeight + 1)
        .map((one) => one.textContent),
    )

/** The names of the lanes that show whole. */
async function lanesInView(page, chart) {
  const { height } = await page.locator('[data-part=lanes]').boundingBox()
  const { bands } = await chart.state()
  return bands.filter((band) => band.y >= 24 && band.y + band.height <= height).map(({ name }) => name)
}

test('a small window cuts off no column, no sentence and neither command of a race', async () => {
  const args = [examplePath('h200-shared-input-unsynchronized.qscope')]
  const { page, verdict, button } = await testWindow({ args, size: smallWindow })
  const chart = driveChart(page)
  await verdict('buffer-race')
  await chart.settle()
  expect(await cutOff(page, '.verdict-text, .span-bar')).toEqual([])

  await button('Show the evidence of buffer-race').first().click()
  await eventually(() => lanesInView(page, chart)).toEqual(expect.arrayContaining(['fast', 'slow']))

  await page.getByRole('tab', { name: 'Commands' }).click()
  await page.getByRole('gridcell', { name: 'clEnqueueWriteBuffer' }).first().waitFor()
  expect(await cutOff(page, '.commands :is(td, th)')).toEqual([])
  const table = await page.getByRole('grid').boundingBox()
  expect(table.x + table.width).toBeLessThanOrEqual(smallWindow.width)

  await page.getByRole('tab', { name: 'Statistics' }).click()
  const overflow = () => page.locator('.statistics-table').evaluate((box) => box.scrollWidth - box.clientWidth)
  for (const name of ['Transfers', 'Queues', 'API calls', 'Lines', 'Memory', 'Regions', 'Kernels']) {
    await page.getByRole('tab', { name, exact: true }).click()
    await page.getByRole('grid', { name }).waitFor()
    await eventually(async () => [name, await overflow()]).toEqual([name, 0])
  }
  await page.getByRole('columnheader', { name: 'Local' }).waitFor()
  await button('Plot').click()
  await page.getByLabel('Durations of brighten').waitFor()
  await eventually(overflow).toBe(0)
})

test('the lanes of a race are shown together however far apart they are, until the evidence is put away', async () => {
  const { page, chart, button } = await windowOn(race(30), smallWindow)
  await button('Show the evidence of buffer-race').click()
  await eventually(() => lanesInView(page, chart)).toEqual(expect.arrayContaining(['first', 'last']))
  await button('Evidence: 2 commands').click()
  await eventually(() => lanesInView(page, chart)).not.toContain('last')
})

test('a finding leads to its commands, the table lists its evidence, and a search shows through it', async () => {
  const trace = race(1)
  const { page, chart, button } = await windowOn(trace, { width: 1280, height: 900 })
  const evidence = button('Show the evidence of buffer-race')
  const finding = page.getByRole('listitem').filter({ has: evidence })
  for (const [name, id] of [
    [/^read #2$/i, 2],
    [/^kernel "produce" #0$/i, 0],
  ] as const) {
    await finding.getByRole('button', { name }).first().click()
    await eventually(async () => (await chart.state()).selected?.id).toBe(id)
  }
  expect(await evidence.getAttribute('aria-pressed')).toBe('false')

  await evidence.click()
  await page.getByRole('tab', { name: 'Commands' }).click()
  const ids = async () => (await page.locator('.commands td:first-child').allTextContents()).map(Number)
  await eventually(ids).toEqual([0, 2])
  await button('Show the others too').click()
  await eventually(ids).toEqual([0, 1, 2])
  await button('Show only the evidence').click()
  await eventually(ids).toEqual([0, 2])

  const { startNs, endNs } = trace.commands
  const stands = async (lane, id) =>
    (await chart.colorAt(lane, (startNs[id] + endNs[id]) / 2)) === palettes.light.compute
  await eventually(() => stands('other 0', 1)).toBe(false)
  await page.getByLabel('Search commands').fill('bystander')
  await eventually(() => stands('other 0', 1)).toBe(true)
  await eventually(ids).toEqual([1])
  await page.keyboard.press('Escape')
  await eventually(() => stands('other 0', 1)).toBe(false)
  await eventually(ids).toEqual([0, 2])

  await page.getByLabel('Search commands').fill('bystander')
  await page.getByRole('tab', { name: 'Findings' }).click()
  await evidence.click()
  await eventually(() => page.getByLabel('Search commands').inputValue()).toBe('')
})

test('a click on a host call gives its details, and Esc brings the panel back', async () => {
  const trace = simulate((cl) => {
    const queue = cl.queue('work')
    cl.wait([queue.run('scale', { writes: [cl.buffer('data')], ms: 5 })], { line: 12 })
    queue.run('blur', { ms: 5 })
  })
  const { page, chart, button } = await windowOn(trace, { width: 1280, height: 900 })
  const wait = trace.calls.role.indexOf(Role.wait)
  await page.mouse.click(...(await chart.point('main', trace.calls.enterNs[wait] + 2e6)))
  const details = page.getByRole('article', { name: 'Call of clWaitForEvents' })
  await eventually(() => details.innerText()).toMatch(/Took\s+5 ms[^]*main\.c:12[^]*Waited for\s+kernel "scale" #0/)
  await button('kernel "scale" #0').click()
  await page.getByRole('article', { name: 'Command 0' }).waitFor()
  await page.keyboard.press('Escape')
  await page.getByRole('tab', { name: 'Findings', selected: true }).waitFor()
})

test('captures of one program show the arguments in which they differ, and are found by them', async () => {
  const library = Library.open(commandLine().db)
  const trace = await exampleTrace('h100-one-queue-pinned.csv')
  for (const words of ['--size 64 serial', '--size 64 overlap -v']) {
    const origin = { type: 'capture', command: ['./blur', ...words.split(' ')], cwd: '/', environment: {}, repeat: 1 }
    addRun(library, { name: 'blur', origin }, [{ trace }])
  }
  library.close()
  const { page } = await testWindow({ library: library.path })
  const titles = () => page.locator('.run-name').allInnerTexts()
  await eventually(titles).toEqual(['blur overlap -v', 'blur serial'])
  await page.getByLabel('Search runs').fill('size overlap')
  await eventually(titles).toEqual(['blur overlap -v'])
})
