import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { axisOf } from '../../src/core/timeline/axis.ts'
import { describeHit } from '../../src/core/timeline/describe.ts'
import { hitAt, locate } from '../../src/core/timeline/hit.ts'
import { defaultArrangement, layOut, tracksOf, visibleBands } from '../../src/core/timeline/layout.ts'
import { linksOf } from '../../src/core/timeline/links.ts'
import { bucketFor } from '../../src/core/timeline/model.ts'
import { paintChart } from '../../src/core/timeline/paint/chart.ts'
import { Scale, tracksByNumber } from '../../src/core/timeline/paint/scene.ts'
import { palettes } from '../../src/core/timeline/palette.ts'
import { timelinePicture } from '../../src/core/timeline/picture.ts'
import { openingGantt, traceGantt } from '../../src/core/timeline/gantt.ts'
import { localSource } from '../../src/core/timeline/timeline.ts'
import { lengthOf, shortestViewNs, Viewport } from '../../src/core/timeline/viewport.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { recordingSurface, traceFromPicture, traceOf, timelineOf } from './support.ts'
import { Kind } from '../../src/core/trace/model.ts'
import { readerOf } from '../../src/core/run-reader.ts'

const palette = palettes.light

/** The plot is 1,000 pixels wide. */
function draw(timeline, view = timeline.info.focus, extra = {}) {
  const [width, height] = [1168, 600]
  const bands = visibleBands(layOut(timeline.info, defaultArrangement), 0, height)
  const bucketNs = bucketFor(lengthOf(view) / 1000)
  const tracks = tracksByNumber(timeline.frame({ ...view, bucketNs, tracks: tracksOf(bands) }))
  const scene = { width, height, palette, view, originNs: 0, bands, tracks, ...extra }
  const surface = recordingSurface()
  paintChart(surface, scene)
  const band = (name) => bands.find(({ lane }) => lane?.name === name)
  const inLane = (name, color) =>
    surface.rects.filter(
      (rect) => rect.color === color && rect.y >= band(name).y && rect.y < band(name).y + band(name).height,
    )
  return { scene, surface, band, inLane, scale: new Scale(view, width) }
}

const areaOf = (rects) => rects.reduce((sum, { width, height }) => sum + width * height, 0)

/** A kernel and a write take turns, 100 ns each. */
const turns = (count) =>
  Array.from({ length: count }, (_, i) => ({
    queue: i % 2,
    kind: i % 2 ? 'write' : 'kernel',
    start: i * 100,
    length: 100,
  }))

describe('the painter', () => {
  test('draws bars and the overlap strip where they ran', () => {
    const { inLane, surface } = draw(timelineOf(traceFromPicture(['W---W-    ', '    K-----'])))
    const spans = (rects) => rects.map(({ x, width }) => [x - 168, width])
    expect(spans(inLane('queue 0', palette.toDevice))).toEqual([
      [0, 400],
      [400, 200],
    ])
    expect(spans(inLane('Compute', palette.compute))).toEqual([[400, 600]])
    expect(spans(inLane('Overlap', palette.both))).toEqual([[400, 200]])
    expect(surface.texts.map(({ text }) => text)).toContain('kernel')
  })

  test('shows work that took turns as half-full lanes and no overlap, at any scale', async () => {
    const timeline = timelineOf(traceOf(turns(100_000)))
    await fc.assert(
      fc.property(fc.integer({ min: 50, max: 40_000 }), fc.nat(10_000), (pairs, first) => {
        const { inLane } = draw(timeline, { startNs: first * 200, endNs: (first + pairs) * 200 })
        expect(inLane('Overlap', palette.both)).toEqual([])
        for (const rects of [inLane('Compute', palette.compute), inLane('To device', palette.toDevice)]) {
          expect(Math.abs(areaOf(rects) / (1000 * 20) - 0.5)).toBeLessThan(0.1)
        }
      }),
    )
  })

  test('shows one nanosecond of overlap in a long run', () => {
    const commands = turns(100_000)
    commands[50_000].length++
    expect(draw(timelineOf(traceOf(commands))).inLane('Overlap', palette.both)).toHaveLength(1)
  })

  test('marks an outlier narrower than a pixel, and a click finds exactly it', async () => {
    const commands = turns(200_000).map((command, i) => ({
      ...command,
      start: command.start + (i > 120_000 ? 4900 : 0),
    }))
    commands[120_000].length = 5000
    const timeline = timelineOf(traceOf(commands))
    const { scene, surface, band, scale } = draw(timeline)
    const markers = surface.polygons.filter(({ color }) => color === palette.outlier)
    expect(markers).toHaveLength(2)
    expect(Math.abs(markers[0].points[2][0] - scale.x(12_000_000))).toBeLessThan(2)
    const hit = await hitAt(localSource(timeline), scene, markers[0].points[2][0] + 2, band('queue 0').y + 10)
    expect(describeHit(hit, 0).facts.at(-1)).toEqual({ name: 'Outlier', value: 'kernel, 5 µs' })
    expect(await locate(localSource(timeline), hit)).toMatchObject({
      id: 120_000,
      startNs: 12_000_000,
      endNs: 12_005_000,
    })
  })

  test('keeps every shape on the picture when zoomed to nanoseconds inside a long command', () => {
    const trace = traceOf([
      { queue: 0, kind: 'write', start: 0, length: 10 },
      { queue: 1, kind: 'kernel', start: 10, length: 3600e9, waits: [0] },
    ])
    const links = linksOf(readerOf(trace), timelineOf(trace).info, 1)
    const { surface, inLane } = draw(
      timelineOf(trace),
      { startNs: 1800e9, endNs: 1800e9 + 10 },
      { links, selected: links.slice },
    )
    expect(inLane('queue 1', palette.compute)).toMatchObject([{ x: 168, width: 1000 }])
    expect(surface.rects.filter(({ x, width }) => x < 0 || x + width > 1169)).toEqual([])
  })

  test('says how many lanes a picture leaves out', () => {
    const picture = timelinePicture(timelineOf(shapedTrace('many-queues', 2000)), { width: 900, maxHeight: 400 })
    const surface = recordingSurface()
    picture.draw(surface)
    expect(picture.height).toBeLessThanOrEqual(401)
    expect(surface.texts.map(({ text }) => text)).toContainEqual(expect.stringMatching(/^\d+ more lanes not shown$/))
  })
})

test('a command is linked to its call, its waits, its waiters and the users of its buffers', () => {
  // Commands 0 to 2 write, compute and read chunk 0; chunk 2 reuses its buffers.
  const trace = shapedTrace('dense', 9)
  const { call, before, after, sharers } = linksOf(readerOf(trace), timelineOf(trace).info, 1)
  const ids = (slices) => slices.map(({ id }) => id).sort()
  expect(call.id).toBe(trace.commands.call[1])
  expect([ids(before), ids(after), ids(sharers)]).toEqual([[0], [2, 6], [0, 2, 6, 7, 8]])
})

test('a capture opens on its main phase when set-up dwarfs that', () => {
  const trace = traceFromPicture(['W---------------    ', '                K-R-'])
  const kind = Uint8Array.from(trace.commands.kind).fill(Kind.map, 0, 1)
  const phased = { ...trace, commands: { ...trace.commands, kind } }
  expect(timelineOf(trace).info.focus).toEqual({ startNs: 0, endNs: 20_000 })
  expect(timelineOf(phased).info.focus).toEqual({ startNs: 16_000, endNs: 20_000 })
  expect(openingGantt({ ...readerOf(phased), timeline: () => timelineOf(phased) }, wholeRun, 60)).toMatch(
    /^The part between set-up and tear-down:\n.* 16.00 µs +20.00 µs$/s,
  )
})

test('a trace without kinds claims no compute and no overlap', () => {
  const trace = traceFromPicture(['K---', ' K--'])
  const unknown = { ...trace, has: { ...trace.has, kinds: false } }
  const { scene, surface } = draw(timelineOf(unknown))
  expect(scene.bands.flatMap(({ lane }) => lane?.name ?? [])).toEqual(['queue 0', 'queue 1'])
  expect(surface.rects.map(({ color }) => color)).not.toContain(palette.compute)
  expect(traceGantt(unknown, wholeRun, 60)).not.toContain('Compute')
})

describe('the axis', () => {
  test('counts from a base when far into a run', () => {
    const { base, ticks } = axisOf({ startNs: 3_600_123_456_780, endNs: 3_600_123_456_800 }, 0, 500)
    expect(base).toBe('3600.123 456 s')
    expect(ticks.map(({ label }) => label)).toEqual(['+780 ns', '+785 ns', '+790 ns', '+795 ns', '+800 ns'])
  })

  test('never repeats a label', async () => {
    await fc.assert(
      fc.property(
        fc.double({ min: -1e9, max: 1e14, noNaN: true }),
        fc.double({ min: 1, max: 14, noNaN: true }),
        (startNs, digits) => {
          const labels = axisOf({ startNs, endNs: startNs + 10 ** digits }, 0, 1500).ticks.map(({ label }) => label)
          expect(new Set(labels).size).toBe(labels.length)
          expect(labels.length).toBeGreaterThan(3)
        },
      ),
    )
  })
})

describe('the viewport', () => {
  function ofTenHours() {
    const viewport = new Viewport()
    const whole = { startNs: 0, endNs: 36_000e9 }
    viewport.setContent(whole, { whole, focus: whole })
    return viewport
  }

  test('holds the time under the pointer still from hours to nanoseconds', () => {
    const viewport = ofTenHours()
    const under = () => viewport.view.startNs + 0.7 * lengthOf(viewport.view)
    for (let step = 0; step < 150; step++) {
      const before = under()
      viewport.zoom(0.8, 0.7)
      expect((Math.abs(under() - before) / lengthOf(viewport.view)) * 1000).toBeLessThan(1)
    }
    expect(lengthOf(viewport.view)).toBeCloseTo(shortestViewNs, 1)
  })

  test('undoes and redoes jumps, and stays within the run', () => {
    const viewport = ofTenHours()
    viewport.jump({ startNs: 100, endNs: 200 })
    viewport.jump({ startNs: 1e15, endNs: 1e15 + 1000 })
    expect(viewport.view.endNs).toBeLessThan(37_000e9)
    viewport.undo()
    expect(viewport.view).toEqual({ startNs: 100, endNs: 200 })
    viewport.undo()
    expect([viewport.fitted, viewport.canUndo]).toEqual([true, false])
    viewport.redo()
    expect(viewport.view).toEqual({ startNs: 100, endNs: 200 })
  })
})

describe('the text chart', () => {
  test('draws the device, the overlap and each queue', () => {
    const trace = traceFromPicture(['W-------W---        ', '        K-----------'])
    expect(traceGantt(trace, wholeRun, 39).split('\n')).toEqual([
      'Compute          │        ████████████│',
      'Transfer         │████████████        │',
      'Overlap          │        ████        │',
      '  queue 0        │████████████        │',
      '  queue 1        │        ████████████│',
      '                 0                20 µs',
    ])
  })

  test('shows turns as half-high cells with no overlap', () => {
    const [compute, , overlap] = traceGantt(traceOf(turns(4000)), wholeRun, 39).split('\n')
    expect([compute, overlap]).toEqual([`Compute          │${'▄'.repeat(20)}│`, `Overlap          │${' '.repeat(20)}│`])
  })

  test('keeps escape codes in a name from reaching the terminal', () => {
    expect(traceGantt(traceOf(turns(2), { names: ['\u001b[2Jup'] }), wholeRun, 60)).not.toContain('\u001b')
  })
})
