// Lost time comes out the same wherever a run is cut into segments.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { criticalPath } from '../../src/core/analysis/attribution/critical-path.ts'
import { Readiness } from '../../src/core/analysis/attribution/readiness.ts'
import { findPhases } from '../../src/core/analysis/phases/find-phases.ts'
import { lostTime, lostTimeRules } from '../../src/core/analysis/rules/lost-time/lost-time.ts'
import { runPass, segmentsOf } from '../../src/core/analysis/segments/segments.ts'
import { rememberNothing as remember } from '../../src/core/byte-cache.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { opened } from '../support/opened.ts'
import { simulate } from '../support/simulate.ts'
import { programs, run } from './random-work.ts'
import { pipeline } from './support.ts'
import { onlySegment } from '../support/only-segment.ts'

const circumstances = { status: 'complete', calibrations: [] }

function lossesOf(trace, { sizes = undefined, rules = lostTimeRules, scope = wholeRun } = {}) {
  const source = sourceOf(trace)
  const analysis = lostTime({ source, scope, phases: findPhases(source), circumstances, remember }, rules)
  const [{ commandCount, devices }] = runPass(source, [analysis], sizes)
  const byRule = (a, b) => a.rule.localeCompare(b.rule)
  return {
    commandCount,
    devices: devices.map(({ summary, findings }) => ({ summary, findings: findings.toSorted(byRule) })),
  }
}

/** Segments see this far beyond their own rows, which must cover the commands that are in flight together. */
const sizesFrom = (overlap) =>
  fc.integer({ min: overlap, max: 3 * overlap }).map((rows) => ({ rows, overlap, reach: overlap, carried: 1000 }))

const faults = fc.record({
  queues: fc.constantFrom(1, 3),
  slots: fc.constantFrom(1, 2),
  size: fc.constantFrom(64, 1 << 20),
  blocking: fc.boolean(),
  pageable: fc.boolean(),
  needless: fc.boolean(),
  pauseMs: fc.constantFrom(0, 0, 3),
  oneEngine: fc.boolean(),
})

function faultyPipeline({ blocking, pageable, needless, pauseMs, oneEngine, ...shape }, chunks = 80) {
  const program = pipeline({
    ...shape,
    chunks,
    write: (i, { fetched }) => ({ after: needless ? [fetched[i - 1]] : [] }),
    read: (_, { cl }) => ({ blocking, ...(pageable && { host: cl.hostMemory(), holdsHost: true }) }),
    between: (_, { cl }) => cl.sleep(pauseMs),
  })
  return simulate(program, { oneEngine, latencyNs: 20_000 })
}

test('a pipeline with any faults gets the same breakdown and findings, word for word', async () => {
  const seen = new Set()
  await fc.assert(
    fc.property(faults, sizesFrom(240), (chosen, sizes) => {
      const trace = faultyPipeline(chosen)
      expect([...segmentsOf(sourceOf(trace), sizes)].length).toBeGreaterThan(1)
      const whole = lossesOf(trace)
      expect(lossesOf(trace, { sizes })).toEqual(whole)
      for (const { rule } of whole.devices[0].findings) seen.add(rule)
    }),
    { seed: 12, numRuns: 150 },
  )
  expect(seen.size).toBeGreaterThanOrEqual(7)
})

test('a phase is judged on its own commands in every segment', async () => {
  const trace = faultyPipeline({ queues: 1, slots: 2, pauseMs: 0 })
  const scope = { type: 'phase', name: 'part', firstCommand: 90, endCommand: 180, startNs: 0, endNs: 0 }
  const whole = lossesOf(trace, { scope })
  expect([whole.commandCount, whole.devices[0].findings[0].rule]).toEqual([90, 'single-queue'])
  expect(lossesOf(trace, { scope, sizes: { rows: 240, overlap: 240, reach: 0, carried: 1000 } })).toEqual(whole)
})

test('with next to no context, the breakdown still adds up and no cost exceeds the span', async () => {
  await fc.assert(
    fc.property(programs, sizesFrom(8), (program, sizes) => {
      const { trace } = run(program)
      const { commandCount, devices } = lossesOf(trace, { sizes })
      const [{ summary, findings }] = devices
      expect(commandCount).toBe(trace.commands.length)
      expect(Object.values(summary.breakdown).every((ns) => Number.isInteger(ns) && ns >= 0)).toBe(true)
      expect(Object.values(summary.breakdown).reduce((a, b) => a + b)).toBe(summary.spanNs)
      for (const { costNs } of findings) expect(costNs).toBeLessThanOrEqual(summary.spanNs)
    }),
    { seed: 12, numRuns: 300 },
  )
})

test('blame does not depend on the order of the rules', async () => {
  await fc.assert(
    fc.property(
      faults,
      fc.shuffledSubarray([...lostTimeRules], { minLength: lostTimeRules.length }),
      (chosen, rules) => {
        const trace = faultyPipeline(chosen, 20)
        expect(lossesOf(trace, { rules })).toEqual(lossesOf(trace))
      },
    ),
    { seed: 12, numRuns: 40 },
  )
})

test('the critical path of a long run, followed from segment to segment, is that of the whole', () => {
  const trace = shapedTrace('dense', 90_000)
  const path = [...opened(trace).criticalPath(wholeRun)].reverse()
  const segment = onlySegment(trace)
  const everything = new Uint8Array(trace.commands.length).fill(1)
  expect(path.at(-1) - path[0]).toBeGreaterThan(80_000)
  expect(path).toEqual([...criticalPath(new Readiness(segment.trace, segment.graph), everything, path.at(-1))])
})
