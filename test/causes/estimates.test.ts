import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { blockRows, wholeTrace } from '../../src/core/trace/source.ts'
import { launchLoop } from '../support/launch-loop.ts'
import { opened } from '../support/opened.ts'
import { simulate } from '../support/simulate.ts'

function expectLikeTruth(program) {
  const [truth, sampled] = [
    launchLoop(program, () => false),
    launchLoop(program, (i) => i > 3 && i % program.period > 1),
  ]
  const scope = truth.scope(undefined)
  const [[real], [estimate]] = [truth.figures(scope), sampled.figures(scope)]
  expect(estimate.computeNs / real.computeNs).toBeCloseTo(1, 1)
  expect(estimate.spanNs / real.spanNs).toBeCloseTo(1, 1)
  expect(estimate.verdict).toBe(real.verdict)
  const totals = (run) =>
    run
      .statistics(scope, 'kernel')
      .groups.map(({ name, totalNs }) => [name, totalNs])
      .sort()
  expect(totals(sampled)).toEqual(totals(truth))

  const { startNs, endNs } = wholeTrace(sampled.estimated.source).commands
  expect(startNs.findIndex((ns, command) => !(ns <= endNs[command] && ns >= (endNs[command - 1] ?? 0)))).toBe(-1)
  expect(sampled.faults()).toEqual(truth.faults())
}

test('estimated times keep a queue in order, and add up to what timing everything gives', async () => {
  const ms = fc.constantFrom(0.002, 0.02, 0.5)
  const programs = fc.record({
    iterations: fc.integer({ min: 20, max: 80 }),
    body: fc.array(ms, { minLength: 1, maxLength: 3 }),
    waitEvery: fc.constantFrom(1, 7, 1000),
    hostMs: ms,
    period: fc.constantFrom(5, 30),
  })
  await fc.assert(fc.property(programs, expectLikeTruth), { seed: 13, numRuns: 60 })
})

test('they do so across the edge of a block, with the device far behind the host', () => {
  expectLikeTruth({
    iterations: blockRows / 2 + 3000,
    body: [0.02, 0.002],
    waitEvery: 900,
    hostMs: 0.002,
    period: 2000,
  })
})

test('the price of timing is named when pauses dwarf the loop, in its set-up or later', () => {
  const headlineWith = (...pausesBefore) => {
    const ownNs = (iteration) => (pausesBefore.includes(iteration) ? 500e6 : 0)
    const costs = { callNs: 0, eventNs: 300e3 }
    return launchLoop(
      { iterations: 300, body: [0.002], waitEvery: 1, hostMs: 0.33, ownNs, costs },
      () => false,
    ).summary().headline
  }
  expect(headlineWith(1, 2, 3)).toMatch(/1.5 s went to warming up.*Timing inflates an iteration about 10 times/)
  expect(headlineWith(100, 150, 270)).toMatch(/Timing inflates an iteration about 10 times/)
})

test("the recorder's time outside the span does not count as inflating it", () => {
  const trace = simulate((cl) => {
    cl.stream.describe('costs', 0, { callNs: 50, eventNs: 500 })
    const queue = cl.queue('only')
    cl.call('recorder', { hostMs: 50 })
    for (let i = 0; i < 10; i++) {
      queue.run('step', { ms: 0.01 })
      queue.finish()
      cl.sleep(1)
    }
  })
  const { headline, remarks } = opened(trace).summary()
  expect(opened(trace).timing().recorderNs).toBeGreaterThan(50e6)
  expect([headline, ...remarks].join(' ')).not.toMatch(/inflate|lengthened/)
})

test('a hang among skipped commands names those that may be stuck', () => {
  const trace = simulate((cl) => {
    const queue = cl.queue('only')
    for (let i = 0; i < 3; i++) queue.run('step')
    for (let i = 0; i < 5; i++) queue.run('step', { skipped: true, ms: i === 2 ? Infinity : 1 })
    queue.finish()
  })
  const [hang] = opened(trace, { status: 'timed-out' }).faults()
  expect(hang.message).toMatch(/#3 .* up to kernel "step" #7; it was not timed/)
})
