import { expect, test } from 'vitest'
import { shapedTrace, shapeNames } from '../../bench/support/shapes.ts'
import { summarize } from '../../src/core/analysis/summarize.ts'
import { correctnessRules } from '../../src/core/analysis/rules/faults/correctness.ts'
import { ruleContext } from '../../src/core/analysis/rules/faults/rule.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'

const circumstances = { status: 'complete', calibrations: [] }

test.each(shapeNames)('the benchmarks’ %s run is a correct program, and the same for one seed', (shape) => {
  const trace = shapedTrace(shape, 9001)
  const context = ruleContext(trace, wholeRun, circumstances)
  expect(correctnessRules.flatMap((rule) => rule(context))).toEqual([])
  expect(summarize(trace, wholeRun, circumstances).commandCount).toBe(9001)
  expect(shapedTrace(shape, 9001).endNs).toBe(trace.endNs)
  expect(shapedTrace(shape, 9001, 2).endNs).not.toBe(trace.endNs)
})
