// A report that is opened from disk on a phone.
import { expect, test } from 'vitest'
import { importFile } from '../../src/main/library/formats/import.ts'
import { scratchLibrary } from '../store/support.ts'
import { examplePath } from '../support/examples.ts'
import { eventually } from '../support/waiting.ts'
import { driveChart } from '../timeline/chart-driver.ts'
import { exported, open } from './report-support.ts'

const phone = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true }

async function onPhone(example) {
  const library = scratchLibrary()
  const path = await exported(library, await importFile(library, examplePath(example)), `${example}.html`)
  const { page, troubles } = await open(path, phone)
  const chart = driveChart(page)
  await chart.settle()
  const session = await page.context().newCDPSession(page)
  const touch = (type, points) =>
    session.send('Input.dispatchTouchEvent', { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) })

  /** Each finger goes in a straight line from its place in `from` to that in `to`. */
  async function gesture(from, to) {
    await touch('touchStart', from)
    for (let step = 1; step <= 8; step++) {
      const between = (point, finger) => point.map((at, axis) => at + ((to[finger][axis] - at) * step) / 8)
      await touch('touchMove', from.map(between))
    }
    await touch('touchEnd', [])
    await chart.settle()
  }
  return { page, troubles, chart, gesture }
}

test('two fingers zoom about themselves, one pans, and a tap tells what it hit', async () => {
  const { page, troubles, chart, gesture } = await onPhone('h100-one-queue-pinned.csv')
  const whole = await chart.state()
  const middleNs = whole.view.startNs + whole.lengthNs / 2
  const [x, y] = await chart.point('Compute', middleNs)
  const apart = (half) => [x - half, x + half].map((at) => [at, y])
  await gesture(apart(25), apart(100))
  await eventually(async () => whole.lengthNs / (await chart.state()).lengthNs).toBeCloseTo(4, 1)
  expect((await chart.point('Compute', middleNs))[0]).toBeCloseTo(x, 0)

  await gesture([[x, y]], [[x - 80, y]])
  await eventually(async () => (await chart.point('Compute', middleNs))[0]).toBeCloseTo(x - 80, 0)
  expect(await page.evaluate(() => [visualViewport.scale, scrollY])).toEqual([1, 0])

  await page.touchscreen.tap(...(await chart.point('queue 0', middleNs)))
  const tooltip = page.getByRole('tooltip')
  await tooltip.getByText(/^#\d+$/).waitFor()
  const box = await tooltip.boundingBox()
  expect([box.x >= 0, box.x + box.width <= phone.viewport.width]).toEqual([true, true])
  await page.locator('h1').tap()
  await tooltip.waitFor({ state: 'hidden' })
  expect(troubles).toEqual([])
})

test('a swipe on the timeline scrolls the page, on which all text is legible and nothing sticks out', async () => {
  const { page, chart, gesture } = await onPhone('h200-heat-simulation-loop.qscope')
  const { view } = await chart.state()
  const [x, y] = await chart.point('Compute', (view.startNs + view.endNs) / 2)
  await gesture([[x, y]], [[x + 5, y - 200]])
  await eventually(() => page.evaluate(() => scrollY)).toBeGreaterThan(100)
  expect((await chart.state()).view).toEqual(view)

  for (const width of [390, 600, 900]) {
    await page.setViewportSize({ width, height: 844 })
    await page.waitForFunction((wanted) => innerWidth === wanted, width)
    const sizes = await page
      .locator('svg:visible text')
      .evaluateAll((texts) => texts.map((text) => text.getAttribute('font-size') * text.getScreenCTM().a))
    expect(await page.locator('svg:visible').count()).toBe(3)
    expect(Math.min(...sizes)).toBeGreaterThan(9.5)
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width)
  }
})
