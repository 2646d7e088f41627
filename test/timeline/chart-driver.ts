import type { Page } from 'playwright-core'
import { Scale } from '../../src/core/timeline/paint/scene.ts'

export const chartSelector = '[aria-label=Timeline][role=application]'

/** Finds what the chart has drawn where, and works it with the real mouse. */
export function driveChart(page: Page) {
  const element = page.locator(chartSelector)
  const frames = () =>
    page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))))

  /** Until the view is still and its data has come. */
  async function settle() {
    await element.waitFor()
    await frames()
    await page.waitForFunction((selector) => {
      const { ariaBusy, chart } = document.querySelector(selector)
      return ariaBusy === 'false' && chart.source && !chart.glide.moving
    }, chartSelector)
  }

  const state = () =>
    element.evaluate(({ chart }) => {
      const { view, width, range, selected, links, bands, focusedBand } = chart.scene
      const { x, y } = chart.element.querySelector('[data-part=lanes]').getBoundingClientRect()
      const placed = bands.map(({ key, y, height, lane, group, tracks = [] }) => ({
        key,
        y,
        height,
        name: (lane ?? group).name,
        rows: tracks.length,
      }))
      return {
        view,
        lengthNs: view.endNs - view.startNs,
        width,
        range,
        selected,
        links,
        focusedBand,
        bands: placed,
        corner: { x, y },
      }
    })

  /** On the page: a lane's first row at this time, or its name. */
  async function point(name: string, ns?: number): Promise<[number, number]> {
    const { view, width, bands, corner } = await state()
    const band = bands.findLast((one) => one.name === name)
    return [corner.x + (ns === undefined ? 60 : new Scale(view, width).x(ns)), corner.y + band.y + 8]
  }

  return {
    element,
    settle,
    state,
    point,
    async open(runName: string) {
      const before = await page.evaluateHandle(
        (selector) => document.querySelector(selector)?.chart.source,
        chartSelector,
      )
      await page.getByText(runName, { exact: true }).first().click()
      await page.waitForFunction(
        ([selector, old]) => (document.querySelector(selector)?.chart.source ?? old) !== old,
        [chartSelector, before],
      )
      await settle()
    },
    async press(...keys: string[]) {
      for (const key of keys) {
        await page.keyboard.press(key)
        await settle()
      }
    },
    async drag(from: [number, number], to: [number, number]) {
      await page.mouse.move(...from)
      await page.mouse.down()
      await page.mouse.move(...to, { steps: 4 })
      await page.mouse.up()
      await settle()
    },
    /** The colour on the canvas near the foot of a lane's first row, below any label. */
    async colorAt(name: string, ns: number) {
      const [x, y] = await point(name, ns)
      const read = (canvas, [pageX, pageY]) => {
        const { left, top } = canvas.getBoundingClientRect()
        const at = [pageX - left, pageY - top + 12].map((css) => Math.floor(css * devicePixelRatio))
        return `#${canvas
          .getContext('2d')
          .getImageData(...at, 1, 1)
          .data.slice(0, 3)
          .reduce((hex, part) => hex + part.toString(16).padStart(2, '0'), '')}`
      }
      return page.locator('[data-part=lanes]').evaluate(read, [x, y])
    },
  }
}
