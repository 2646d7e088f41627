import { expect, test } from 'vitest'
import { shapedTrace, shapeNames } from '../../bench/support/shapes.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { opened } from '../support/opened.ts'

test.each(shapeNames)('the benchmarks’ %s run is a correct program, and the same for one seed', (shape) => {
  const trace = shapedTrace(shape, 9001)
  const run = opened(trace)
  expect(run.faults()).toEqual([])
  expect(run.summary(wholeRun).commandCount).toBe(9001)
  expect(shapedTrace(shape, 9001).endNs).toBe(trace.endNs)
  expect(shapedTrace(shape, 9001, 2).endNs).not.toBe(trace.endNs)
})
