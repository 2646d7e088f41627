// A report gives a reader who has no Queuescope all that is needed to act on it.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { exportPrediction } from '../../src/main/library/formats/export.ts'
import { importFile } from '../../src/main/library/formats/import.ts'
import { openRun } from '../../src/main/library/open.ts'
import { importedJob } from '../cluster/support.ts'
import { scratchLibrary } from '../store/support.ts'
import { commandLine, repositoryRoot } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'
import { simulate } from '../support/simulate.ts'
import { eventually } from '../support/waiting.ts'
import { driveChart } from '../timeline/chart-driver.ts'
import { charts, exported, open, pdfText } from './report-support.ts'
import { addRichRun } from './rich-run.ts'
import { scratch } from './support.ts'

/** A run in which a read waits for a write, and one in which it does not. */
function beforeAndAfter(library) {
  const run = (name, waits, source) => {
    const trace = simulate((cl) => {
      const [upload, download, data] = [cl.queue('upload'), cl.queue('download'), cl.buffer('data')]
      const sent = upload.write(data, { line: 10 })
      upload.flush()
      download.read(data, { after: waits ? [sent] : [], line: 11 })
      upload.finish()
      download.finish()
    })
    return addRichRun(library, [trace], { name, source })
  }
  return [run('before', true, 'x[i] *= 2;\n'), run('after', false, 'x[i] += x[i];\n')]
}

test("a comparison gives a new race's text, lines and fix, and the diff of the sources", async () => {
  const cli = commandLine()
  const library = scratchLibrary(cli.db)
  const runs = beforeAndAfter(library)
  const { page, troubles } = await open(await exported(library, runs, 'race.html'))
  const texts = [
    await page.innerText('body'),
    readFileSync(await exported(library, runs, 'race.md'), 'utf8'),
    pdfText(await exported(library, runs, 'race.pdf')),
    (await cli.run(['compare', 'before', 'after'])).stdout,
  ]
  for (const text of texts) {
    expect(text).toMatch(/buffer-race[^]*\.c:11[^]*\.c:10[^]*Fix:\s+Put the event/)
    expect(text).toMatch(/scale\.cl[^]*^ *- *x\[i\] \*= 2;\n+ *\+ *x\[i\] \+= x\[i\];/m)
  }
  expect(readFileSync(await exported(library, runs, 'race.svg'), 'utf8')).toContain('Fix: Put the event')

  await page.locator('.finding', { hasText: 'buffer-race' }).getByText('Show the evidence').click()
  const marked = () => page.$$eval(charts, (all) => all.map(({ chart }) => chart.state.selected !== null))
  await eventually(marked).toEqual([false, true])
  expect(troubles).toEqual([])

  const mended = readFileSync(await exported(library, runs.toReversed(), 'mended.md'), 'utf8')
  expect(mended.split('\n').find((line) => line.startsWith('- **`buffer-race`'))).toMatch(/\(gone: error.*\.$/)
})

test('a finding leads to its evidence on the timeline, and back', async () => {
  const library = scratchLibrary()
  const run = await importFile(library, examplePath('h200-shared-input-unsynchronized.qscope'))
  const opened = openRun(library, run)
  const { commands } = opened.summary(opened.scope()).findings.find(({ rule }) => rule === 'buffer-race')
  const screen = { viewport: { width: 1000, height: 500 } }
  const { page, troubles } = await open(await exported(library, run, 'evidence.html'), screen)
  const chart = driveChart(page)
  await chart.settle()
  const emphasized = () =>
    chart.element.evaluate(({ chart: { scene } }) =>
      [...scene.tracks.values()].flatMap(({ bars, emphasized: marks }) =>
        [...bars.id].filter((_, at) => marks?.bars[at]),
      ),
    )
  const isInView = (locator) =>
    locator.evaluate((one) => one.getBoundingClientRect().top >= 0 && one.getBoundingClientRect().top < innerHeight)

  const race = page.locator('.finding').first()
  await race.getByText('Show the evidence').click()
  await eventually(async () => new Set(await emphasized())).toEqual(new Set(commands))
  expect([await isInView(chart.element), await isInView(race)]).toEqual([true, false])
  await page.getByText('Back to the finding').click()
  expect(await isInView(race)).toBe(true)

  const link = race.getByRole('link').first()
  await link.click()
  await eventually(async () => `Copy #${(await chart.state()).selected.id}`).toBe(await link.innerText())
  await page.getByText('Show all commands').click()
  await eventually(emphasized).toEqual([])
  expect(troubles).toEqual([])
})

test('a prediction holds both timelines, the steps, and when a one-time cost pays', async () => {
  const cli = commandLine()
  const library = scratchLibrary(cli.db)
  const run = await importFile(library, join(repositoryRoot, 'docs/tutorial/serial.qscope'))
  await cli.run(['predict', 'last', '-o', 'best.html'])
  const { page, troubles } = await open(join(cli.folder, 'best.html'))
  await page.locator(charts).nth(1).waitFor()
  expect(await page.innerText('body')).toMatch(
    /pays after 46 iterations[^]*Measured[^]*Predicted, not measured\s+All of these[^]*What to do\s+Replace queue 0/,
  )
  expect(troubles).toEqual([])

  const path = join(scratch, 'pinning.pdf')
  await exportPrediction(library, run, path, { change: 'pin-memory' })
  expect(pdfText(path)).toMatch(/Pin the host memory: 24.7 ms instead of 93.3 ms[^]*1\.\s+Allocate[^]*56 iterations/)
  expect(pdfText(path)).not.toContain('Replace queue 0')
})

test("a job's report leads with its ranks, and does not repeat what they share", async () => {
  const plans = Array.from({ length: 12 }, (_, rank) => ({ steps: 24, relaxNs: rank === 10 ? 9e5 : 2e5 }))
  const { library, run } = await importedJob(plans)
  const { page } = await open(await exported(library, run, 'job.html'))
  expect(await page.locator('svg:visible', { hasText: 'Compute only' }).allTextContents()).toEqual([
    expect.stringContaining('Rank 10 on node10'),
  ])
  await page.waitForSelector(charts)
  const { bands } = await driveChart(page).state()
  const keys = bands.map(({ key }) => key)
  expect(bands.slice(1, 4).map(({ name }) => name)).toEqual([
    'Queues of Rank 10 on node10, GPU',
    'rank 10 queue 0',
    'Host of rank 10',
  ])
  expect(new Set(keys).size).toBe(keys.length)
  expect(await page.locator('td').first().innerText()).toBe('10')
  expect(await page.innerText('body')).toMatch(/Main loop, and 11 like it[^]*12 × GPU/)
})

test('a picture marks estimated figures, and gives their error', async () => {
  const library = scratchLibrary()
  const picture = async (name) => {
    const run = await importFile(library, join(repositoryRoot, `test/fixtures/h200-loops/${name}.qscope`))
    return readFileSync(await exported(library, run, `${name}.svg`), 'utf8')
  }
  expect(await picture('finish')).toMatch(/Device times are estimates \(± \d+%\)[^]*Compute only ≈ \d/)
  expect(await picture('finish-all')).not.toMatch(/≈|are estimates/)
})
