import { join } from 'node:path'
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { axisHeight } from '../../src/core/timeline/layout.ts'
import { palettes } from '../../src/core/timeline/palette.ts'
import { Library } from '../../src/main/library/store/library.ts'
import { addTraces } from '../store/support.ts'
import { exampleTrace } from '../support/examples.ts'
import { temporaryFolder } from '../support/scratch.ts'
import { eventually } from '../support/waiting.ts'
import { openWindow } from '../support/window.ts'
import { writeWorkload } from '../window/support.ts'
import { driveChart } from './chart-driver.ts'
import { traceOf } from './support.ts'

const folder = temporaryFolder(afterAll)
const { light } = palettes

// Commands 0 to 2 write, compute and read the first of twelve chunks.
const pipeline = shapedTrace('dense', 36)
const { startNs, endNs } = pipeline.commands
const middleOf = (command) => (startNs[command] + endNs[command]) / 2
const region = (name, firstCommand, endCommand) => ({
  name,
  measured: false,
  thread: 0,
  firstCommand,
  endCommand,
  startNs: startNs[firstCommand],
  endNs: startNs[endCommand - 3],
})

let window
let page
let chart
let shown

beforeAll(async () => {
  const path = join(folder, 'library.db')
  const library = Library.open(path)
  const regions = [region('first half', 0, 18), region('step', 18, 27), region('step', 27, 36)]
  addTraces(library, 'pipeline', { ...pipeline, regions })
  addTraces(library, 'sixty-four', shapedTrace('many-queues', 4000))
  addTraces(library, 'deep', shapedTrace('out-of-order', 4000))
  addTraces(library, 'one queue', await exampleTrace('h100-one-queue-pinned.csv'))
  const late = Array.from({ length: 20_000 }, (_, i) => ({
    queue: 0,
    kind: 'kernel',
    start: i * 1.8e9,
    length: i === 15_000 ? 900 : 20,
  }))
  addTraces(library, 'ten hours', traceOf(late))
  library.close()
  window = await openWindow({ library: path, theme: 'light', switches: ['--force-device-scale-factor=1.5'] })
  page = window.page
  chart = driveChart(page)
})

afterEach(() => expect(window.errors).toEqual([]))

afterAll(async () => {
  await window?.close()
})

/** A run that is opened anew has no view or selection. */
async function afresh(name) {
  if (name === shown) await chart.open('deep')
  await chart.open((shown = name))
}

const selectedId = async () => (await chart.state()).selected?.id
const verdict = () => page.getByRole('region', { name: 'Verdict' }).innerText()
const shareOfView = ({ view, lengthNs }, ns) => (ns - view.startNs) / lengthNs

describe('moving the view', () => {
  test('W, S and Ctrl+wheel zoom about the pointer, and Z undoes', async () => {
    await afresh('pipeline')
    const fitted = await chart.state()
    await page.mouse.move(...(await chart.point('compute', middleOf(10))))
    await chart.press('w')
    await page.keyboard.down('Control')
    await page.mouse.wheel(0, -120)
    await page.keyboard.up('Control')
    await eventually(async () => (await chart.state()).lengthNs).toBeLessThan(fitted.lengthNs / 2)
    const zoomed = await chart.state()
    // The pointer is right to a pixel. A slow machine holds the key for longer, and magnifies that pixel more.
    const driftInPixels = Math.abs(shareOfView(zoomed, middleOf(10)) - shareOfView(fitted, middleOf(10))) * fitted.width
    expect(driftInPixels).toBeLessThan((1.5 * fitted.lengthNs) / zoomed.lengthNs)
    await chart.press('s')
    expect((await chart.state()).lengthNs).toBeGreaterThan(zoomed.lengthNs)
    await chart.press('z', 'z', 'z')
    expect((await chart.state()).view).toEqual(fitted.view)
    await chart.press('Shift+Z')
    expect((await chart.state()).lengthNs).toBeLessThan(fitted.lengthNs)
  })

  test('a double click fits a command, and A, D, Shift+drag and sideways scrolling pan', async () => {
    await afresh('pipeline')
    await page.mouse.dblclick(...(await chart.point('compute', middleOf(16))))
    await eventually(async () => (await chart.state()).lengthNs).toBeCloseTo((endNs[16] - startNs[16]) * 1.5)
    const startOfView = async () => (await chart.state()).view.startNs
    const { lengthNs, view } = await chart.state()
    await chart.press('d')
    const moved = await startOfView()
    expect(moved).toBeGreaterThan(view.startNs)
    await chart.press('a')
    const back = await startOfView()
    expect(back).toBeLessThan(moved)
    await page.keyboard.down('Shift')
    await chart.drag(
      await chart.point('compute', back + lengthNs * 0.75),
      await chart.point('compute', back + lengthNs * 0.25),
    )
    await page.keyboard.up('Shift')
    const dragged = await startOfView()
    expect((dragged - back) / lengthNs).toBeCloseTo(0.5, 1)
    await page.mouse.wheel(200, 0)
    await eventually(startOfView).toBeGreaterThan(dragged)
    expect((await chart.state()).lengthNs).toBeCloseTo(lengthNs)
  })

  test('a drag in the overview picks the view, and the next one moves it', async () => {
    await afresh('pipeline')
    const { x, y, width } = await page.locator('[data-part=overview] canvas').boundingBox()
    const at = (part) => [x + 168 + (width - 168) * part, y + 12]
    await chart.drag(at(0.2), at(0.4))
    await chart.drag(at(0.3), at(0.6))
    const { view } = await chart.state()
    expect(view.startNs / pipeline.endNs).toBeCloseTo(0.5, 1)
    expect(view.endNs / pipeline.endNs).toBeCloseTo(0.7, 1)
  })

  test('from ten hours, a click finds the outlier and F fits its 900 nanoseconds', async () => {
    await afresh('ten hours')
    await chart.press('0')
    await page.mouse.move(...(await chart.point('queue 0', 15_000 * 1.8e9)))
    await eventually(() => page.getByRole('tooltip').innerText()).toMatch(/Outlier\s+kernel, 900 ns/)
    await page.mouse.click(...(await chart.point('queue 0', 15_000 * 1.8e9)))
    await eventually(selectedId).toBe(15_000)
    await chart.press('f')
    if ((await chart.state()).lengthNs > 2000) await chart.press('f')
    expect((await chart.state()).lengthNs).toBeCloseTo(1350, 0)
    await page.mouse.move(0, 0)
    const colors = [-20, 20, 880, 920].map((ns) => chart.colorAt('queue 0', 15_000 * 1.8e9 + ns))
    expect((await Promise.all(colors)).map((color) => color === light.compute)).toEqual([false, true, true, false])
  })
})

describe('selecting', () => {
  test('a click lights up links, and keys walk the lane and the dependencies', async () => {
    await afresh('pipeline')
    await page.mouse.click(...(await chart.point('compute', middleOf(4))))
    await eventually(async () => (await chart.state()).links?.call.id).toBe(pipeline.commands.call[4])
    await eventually(() => page.getByRole('tabpanel').last().innerText()).toContain('#4')
    for (const [key, command] of [
      ['.', 7],
      [',', 4],
      ['[', 3],
      [']', 4],
    ]) {
      await chart.press(key)
      await eventually(async () => (await chart.state()).links?.command).toBe(command)
      expect(await selectedId()).toBe(command)
    }
    await chart.press('Escape')
    await eventually(chart.state).toMatchObject({ selected: null, links: null })
  })

  test('a click on an enqueue call selects its command', async () => {
    await afresh('pipeline')
    const call = pipeline.commands.call[4]
    await page.mouse.dblclick(...(await chart.point('main', pipeline.calls.enterNs[call] + 300)))
    await eventually(async () => {
      const { selected, links } = await chart.state()
      return links !== null && selected.lane === 'thread 0' && pipeline.commands.call[links.command] === selected.id
    }).toBe(true)
  })

  test('a dragged range snaps to bars and gets its own verdict', async () => {
    await afresh('pipeline')
    await chart.drag(await chart.point('upload', startNs[0] + 200), await chart.point('upload', middleOf(0)))
    expect((await chart.state()).range.startNs).toBe(startNs[0])
    await eventually(verdict).toMatch(/Both\s*0 ns/)
    await chart.press('Escape')
    await eventually(verdict).not.toMatch(/Both\s*0 ns/)
  })

  test('a click makes a region the scope, or one of several with a name the range', async () => {
    await afresh('pipeline')
    const [whole, { view }] = [await verdict(), await chart.state()]
    const scope = () =>
      page.getByRole('region', { name: 'Verdict' }).locator('select option:checked').first().innerText()
    await page.mouse.click(...(await chart.point('Regions', middleOf(6))))
    await eventually(scope).toContain('first half')
    await eventually(verdict).not.toBe(whole)
    expect((await chart.state()).view.startNs).toBeCloseTo(view.startNs)
    await page.mouse.click(...(await chart.point('Regions', middleOf(18))))
    await eventually(async () => (await chart.state()).range).toEqual({ startNs: startNs[18], endNs: endNs[26] })
    await chart.press('Escape')
    await eventually(scope).not.toContain('first half')
  })
})

describe('highlighting', () => {
  test('search fades the rest, H hides it, and Enter goes to a match', async () => {
    await afresh('pipeline')
    expect(await chart.colorAt('compute', middleOf(4))).toBe(light.compute)
    await page.keyboard.press('/')
    await page.keyboard.type('threshold')
    await eventually(() => chart.colorAt('compute', middleOf(4))).not.toBe(light.compute)
    await eventually(() => chart.colorAt('compute', middleOf(7))).toBe(light.compute)
    await page.keyboard.press('Enter')
    await eventually(selectedId).toBe(7)
    await chart.element.focus()
    await chart.press('h')
    await eventually(() => chart.colorAt('compute', middleOf(4))).toBeOneOf([light.background, light.grid])
    await chart.press('h', '/', 'Escape')
    await eventually(() => chart.colorAt('compute', middleOf(4))).toBe(light.compute)
  })

  test('K shows the critical path, which ends with the last read', async () => {
    await afresh('pipeline')
    await chart.press('k')
    await eventually(() => chart.colorAt('upload', middleOf(33))).not.toBe(light.toDevice)
    expect(await chart.colorAt('download', middleOf(35))).toBe(light.fromDevice)
    await chart.press('k')
  })

  test('a finding zooms to its evidence', async () => {
    await afresh('one queue')
    await page.getByRole('tab', { name: /Findings/ }).click()
    await page
      .getByRole('button', { name: /^Show the evidence/ })
      .first()
      .click()
    await page.getByRole('button', { name: /^Evidence: / }).waitFor()
    await eventually(() => page.getByRole('button', { name: /^Undo zoom/ }).isEnabled()).toBe(true)
    const { selected, view } = await chart.state()
    expect(selected.startNs >= view.startNs && selected.endNs <= view.endNs).toBe(true)
  })
})

describe('lanes', () => {
  const names = async () => (await chart.state()).bands.map(({ name }) => name)

  test('open, pin and scroll with the mouse', async () => {
    await afresh('sixty-four')
    expect(await names()).not.toContain('Compute')
    const { corner } = await chart.state()
    await page.mouse.click(corner.x + 60, corner.y + axisHeight + 8)
    await eventually(names).toContain('Compute')
    await page.mouse.click(corner.x + 157, (await chart.point('Compute'))[1])
    await page.mouse.wheel(0, 5000)
    await eventually(names).toContain('stream 7.7')
    expect((await chart.state()).bands.at(-1)).toMatchObject({ name: 'Compute', y: axisHeight })
  })

  test('work by keyboard alone', async () => {
    await afresh('deep')
    await page.getByRole('button', { name: 'Fit the scope' }).focus()
    await chart.press('Tab', 'End', 'ArrowUp', 'ArrowUp')
    const tasks = async () => (await chart.state()).bands.find(({ name }) => name === 'tasks')
    expect([(await chart.state()).focusedBand, (await tasks()).rows]).toEqual(['queue 0', 1])
    await chart.press(' ')
    expect((await tasks()).rows).toBeGreaterThan(8)
    await chart.press(' ', 'p', 'ArrowRight')
    expect((await tasks()).y).toBe(axisHeight)
    await eventually(selectedId).toBe(0)
    await chart.press('m')
    const { range, selected } = await chart.state()
    expect(range).toEqual({ startNs: selected.startNs, endNs: selected.endNs })
  })
})

test('the chart grows during a recording, and a zoomed view stays put', async () => {
  const forever = 'for (;;) { await queue.read(buffer, host, { blocking: true }); await cl.sleep(20) }'
  await window.drop(writeWorkload(folder, forever))
  await page.getByRole('button', { name: 'Run', exact: true }).click()
  const recordedNs = () => chart.element.evaluate(({ chart }) => chart.lanes.info.endNs)
  await page.getByText('doubled 64 floats').waitFor()
  await chart.settle()
  const { lengthNs } = await chart.state()
  await eventually(async () => (await chart.state()).lengthNs).toBeGreaterThan(lengthNs)
  await page.mouse.move(...(await chart.point('Overlap', (await chart.state()).view.startNs + lengthNs / 4)))
  await chart.press('w', 'w')
  const [{ view }, before] = [await chart.state(), await recordedNs()]
  await eventually(recordedNs).toBeGreaterThan(before)
  expect((await chart.state()).view).toEqual(view)
  await window.act('rerun.stop')
  await page.getByRole('option', { name: /Stopped/ }).waitFor()
})

test('the canvas has the density of the screen, and follows the theme', async () => {
  await afresh('pipeline')
  const canvas = page.locator('[data-part=lanes]')
  expect(await canvas.evaluate((own) => own.width / own.getBoundingClientRect().width)).toBeCloseTo(1.5, 3)
  await window.app.evaluate(({ nativeTheme }) => (nativeTheme.themeSource = 'dark'))
  await eventually(() => chart.colorAt('compute', middleOf(4))).toBe(palettes.dark.compute)
})
