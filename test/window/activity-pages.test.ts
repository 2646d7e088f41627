import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { shapedTrace, shapeNames } from '../../bench/support/shapes.ts'
import { condensedActivity, pagesOf } from '../../src/core/analysis/figures/activity-pages.ts'
import { deviceActivity } from '../../src/core/analysis/figures/activity.ts'
import { figuresIn, figuresOf } from '../../src/core/analysis/figures/figures.ts'

test.each(shapeNames)('pages give a range of a %s run the figures of the whole activity', async (shape) => {
  const trace = shapedTrace(shape, 300)
  const activity = deviceActivity(trace, 0)
  const onAStep = fc.tuple(fc.constantFrom(...activity.times), fc.constantFrom(0, 0, 1, -1, 0.4, -0.6))
  const anywhere = fc.integer({ min: -1000, max: trace.endNs + 1000 })
  const time = fc.oneof(
    anywhere,
    onAStep.map(([ns, off]) => ns + off),
  )
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 40 }), time, time, (steps, a, b) => {
      const range = { startNs: Math.min(a, b), endNs: Math.max(a, b) }
      const pages = [...pagesOf(activity, steps)]
      let reads = 0
      const condensed = condensedActivity(pages, (page) => (reads++, pages[page].bytes), range)
      expect(figuresIn(trace, 0, condensed, new Uint32Array(), range)).toEqual(
        figuresOf(trace, { type: 'range', ...range })[0],
      )
      expect(reads).toBeLessThanOrEqual(7)
    }),
    { numRuns: 200 },
  )
})
