import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { marked } from 'marked'
import { describe, expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { laneKey, lanesOf } from '../../src/core/timeline/model.ts'
import { importFile } from '../../src/main/library/formats/import.ts'
import { scratchLibrary } from '../store/support.ts'
import { examplePath, exampleTrace } from '../support/examples.ts'
import { eventually } from '../support/waiting.ts'
import { browser, charts, exported, open, pdfText } from './report-support.ts'
import { addRichRun, hostileName, richTrace } from './rich-run.ts'
import { fileWith } from './support.ts'
import { readerOf } from '../../src/core/run-reader.ts'
import { buildTimeline } from '../../src/core/timeline/build.ts'
import { packTimeline, unpackTimeline } from '../../src/core/timeline/pack.ts'
import { addRun } from '../support/add-run.ts'

const viewsOf = (page) => page.$$eval('[aria-label=Timeline]', (all) => all.map(({ chart }) => chart.viewport.view))
const serial = 'Serial: none of 14.7 ms of compute overlapped a transfer.'

describe('the report of a run', () => {
  async function report(name, options = {}) {
    const library = scratchLibrary()
    return exported(library, await importFile(library, examplePath('h100-one-queue-pinned.csv')), name, options)
  }

  test('in HTML needs no network, and its timeline zooms, pans and tells about a command', async () => {
    const { page, troubles } = await open(await report('run.html'))
    await page.waitForSelector(charts)
    expect(await page.innerText('body')).toMatch(
      new RegExp(`${serial}[^]*single-queue[^]*Kernels[^]*work\\s+12\\s+100%`),
    )
    const [whole] = await viewsOf(page)
    const box = await page.locator('canvas[data-part=lanes]').boundingBox()
    const lane = await page.$eval(charts, ({ chart }) => chart.scene.bands.find(({ lane }) => lane?.type === 'queue').y)
    await page.mouse.move(box.x + 190, box.y + lane + 10)
    await page.getByText('64 MiB').waitFor()
    await page.keyboard.down('Control')
    await page.mouse.wheel(0, -400)
    await eventually(async () => (await viewsOf(page))[0].endNs).toBeLessThan(whole.endNs / 2)
    await page.keyboard.up('Control')
    const [zoomed] = await viewsOf(page)
    await page.mouse.wheel(300, 0)
    await eventually(async () => (await viewsOf(page))[0].startNs).toBeGreaterThan(zoomed.startNs)
    expect(troubles).toEqual([])
  })

  test('in PDF has live text in embedded TrueType fonts', async () => {
    const path = await report('run.pdf')
    expect(pdfText(path)).toMatch(new RegExp(`${serial}[^]*queue 0[^]*single-queue[^]*51.4 GB/s`))
    expect(execFileSync('pdffonts', [path], { encoding: 'utf8' })).toMatch(/Arimo-Regular\s+CID TrueType\s+\S+\s+yes/)
  })

  test('in PNG and SVG is the same picture', async () => {
    const images = await Promise.all(
      ['png', 'svg'].map(async (type) => readFileSync(await report(`run.${type}`), 'base64')),
    )
    const page = await browser.newPage()
    const [png, svg] = await page.evaluate(async (data) => {
      const shares = ['png', 'svg+xml'].map(async (type, at) => {
        const image = Object.assign(new Image(), { src: `data:image/${type};base64,${data[at]}` })
        await image.decode()
        const context = new OffscreenCanvas(2000, 800).getContext('2d')
        context.drawImage(image, 0, 0, 2000, 800)
        const pixels = new Uint32Array(context.getImageData(0, 0, 2000, 800).data.buffer)
        const counts = new Map()
        for (const pixel of pixels) counts.set(pixel, (counts.get(pixel) ?? 0) + 1)
        return [...counts].filter(([, count]) => count > pixels.length / 50).sort(([a], [b]) => a - b)
      })
      return Promise.all(shares)
    }, images)
    // The background, the bands and the three kinds of bar.
    expect(png.length).toBeGreaterThanOrEqual(5)
    expect(svg.map(([color]) => color)).toEqual(png.map(([color]) => color))
    png.forEach(([, count], at) => expect(Math.abs(svg[at][1] / count - 1)).toBeLessThan(0.1))
  })

  test('of a range draws only its commands, under their own ids', async () => {
    const trace = await exampleTrace('h200-intercept-layer.json')
    const range = { startNs: trace.commands.startNs[80], endNs: trace.commands.endNs[82] }
    const timeline = unpackTimeline(packTimeline(buildTimeline(readerOf(trace)).within(range), 1e6))
    expect(lanesOf(timeline.info).filter(({ type }) => type === 'queue')).toMatchObject([{ name: 'queue 2', note: '' }])
    expect(timeline.step({ lane: laneKey('queue', 1), endNs: Infinity, id: 0, direction: -1 }).id).toBeGreaterThan(81)
  })

  test('of a range has its own figures', async () => {
    const text = readFileSync(await report('range.md', { scope: { type: 'range', startNs: 5e6, endNs: 15e6 } }), 'utf8')
    expect(text).toMatch(/9 commands · 10 ms from 5.0 ms to 15.0 ms/)
    expect(text).toMatch(/\| serial \| 10 ms \|/)
    expect(text).toContain('Lost time is that of the range.')
  })
})

test('a large run is summarized under 10 MB and says so; a range of it keeps every command', async () => {
  const library = scratchLibrary()
  const trace = shapedTrace('dense', 600_000)
  const run = addRun(library, { name: 'large', origin: { type: 'file', fileName: '', format: '' } }, [{ trace }])
  const path = await exported(library, run, 'large.html')
  expect(statSync(path).size).toBeLessThan(10e6)
  const { page, troubles } = await open(path)
  await page.waitForSelector(charts)
  expect(await page.innerText('figure')).toMatch(/summarized in steps of/)
  expect(troubles).toEqual([])
  const part = await exported(library, run, 'part.html', { scope: { type: 'range', startNs: 1e9, endNs: 1.01e9 } })
  expect(readFileSync(part, 'utf8')).not.toMatch(/summarized in steps/)
})

test('a flood of different names does not swell the page', async () => {
  const library = scratchLibrary()
  const rows = Array.from({ length: 3000 }, (_, i) => {
    const name = createHash('shake128', { outputLength: 4000 }).update(`${i}`).digest('base64url')
    return `0,kernel,${i * 10 + 1},${i * 10 + 5},${name}\n`
  })
  const run = await importFile(library, fileWith(`queue,kind,start_ns,end_ns,name\n${rows.join('')}`))
  const page = readFileSync(await exported(library, run, 'flood.html'))
  expect([page.length < 10e6, page.includes('names were left out')]).toEqual([true, true])
})

test('a comparison stacks timelines that zoom together, and plots the repetitions', async () => {
  const library = scratchLibrary()
  const repeated = (ms) => [0, 1, 2, 3, 4].map((i) => richTrace({ ms: ms + i / 100 }))
  const runs = [
    addRichRun(library, repeated(2), { name: 'before' }),
    addRichRun(library, repeated(1), { name: 'after' }),
  ]
  const { page, troubles } = await open(await exported(library, runs, 'both.html'))
  await page.locator(charts).nth(1).waitFor()
  expect(await page.innerText('.verdict')).toMatch(/^1\.9\d*× faster/)
  expect(await page.locator('svg:visible polygon').count()).toBe(20)
  const [before] = await viewsOf(page)
  await page.locator(charts).nth(1).press('w')
  await eventually(async () => (await viewsOf(page))[0].endNs).toBeLessThan(before.endNs)
  expect(troubles).toEqual([])
  expect(pdfText(await exported(library, runs, 'both.pdf'))).toMatch(/after against before[^]*Span of each repetition/)
  await expect(exported(library, runs, 'both.csv')).rejects.toThrow(/must be one of: .html .pdf .svg .png .md$/)
})

describe("a program's names", () => {
  const shown = '</script><img src=x onerror=alert(1)>&"\'|`*_[x](y)'

  async function hostile(name, compared = false) {
    const library = scratchLibrary()
    const add = (more = {}) => addRichRun(library, [richTrace({ name: hostileName })], { name: hostileName, ...more })
    // A comparison prints only the commands and variables that differ.
    const other = { secret: 'hunter22', options: ['--slow'], source: `\`\`\`\n${hostileName}` }
    const path = await exported(library, compared ? [add(), add(other)] : add(), name)
    const text = name.endsWith('pdf') ? pdfText(path) : readFileSync(path, 'utf8')
    for (const banned of ['hunter2', '\x1b', ...(name.endsWith('json') ? [] : ['\u202E'])])
      expect(text).not.toContain(banned)
    if (compared && name.endsWith('html')) expect(text).toContain('--slow')
    return { path, text }
  }

  test.each([false, true])('stay text in HTML, SVG, Markdown and PDF (compared: %s)', async (compared) => {
    const html = await open((await hostile('names.html', compared)).path)
    await html.page.waitForSelector(charts)
    expect(await html.page.innerText('h1')).toContain(shown)
    expect([await html.page.locator('img').count(), html.troubles]).toEqual([0, []])

    const svg = await open((await hostile('names.svg', compared)).path)
    expect(await svg.page.locator('text').first().textContent()).toContain(shown)
    expect([await svg.page.locator('img, parsererror').count(), svg.troubles]).toEqual([0, []])

    const rendered = marked.parse((await hostile('names.md', compared)).text)
    expect(rendered).not.toMatch(/<(img|a|em|\/script)\b/)
    await html.page.setContent(rendered)
    expect(await html.page.innerText('h1')).toContain(shown)
    expect(await html.page.locator('td', { hasText: shown }).count()).toBeGreaterThan(0)

    expect((await hostile('names.pdf', compared)).text).toContain('<img src=x onerror=alert(1)>')
  })

  test('stay text in a Chrome trace', async () => {
    const { traceEvents } = JSON.parse((await hostile('names.json')).text)
    expect(traceEvents.filter(({ name }) => name === hostileName)).toHaveLength(3)
  })
})

test("Chromium's DevTools opens our Chrome trace, with its tracks and commands", async () => {
  const library = scratchLibrary()
  const run = await importFile(library, examplePath('h100-three-queues-pinned.csv'))
  const path = await exported(library, run, 'trace.json')
  const page = await browser.newPage({ viewport: { width: 1400, height: 800 } })
  await page.goto('devtools://devtools/bundled/devtools_app.html?panel=timeline')
  await page.locator('input[type=file]').first().setInputFiles(path)
  const tracks = await page.waitForFunction(() => {
    const { groups } = UI.panels.timeline.getFlameChart().getMainDataProvider().timelineData()
    return groups.length > 0 && groups.map(({ name }) => name.replace(/ \(\d+\)$/, ''))
  })
  expect(await tracks.jsonValue()).toEqual(expect.arrayContaining(['queue 0', 'queue 1', 'queue 2', 'host']))
})
