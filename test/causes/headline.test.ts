import { expect, test } from 'vitest'
import { figuresOf } from '../../src/core/analysis/figures/figures.ts'
import { headlineOf } from '../../src/core/analysis/headline/headline.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { simulate } from '../support/simulate.ts'
import { judge, ms, pipeline } from './support.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { opened } from '../support/opened.ts'

const headline = (header, devices) => headlineOf({ header, status: 'complete', devices }).headline

test('bare figures give the verdict of a range', () => {
  const trace = simulate(pipeline())
  const [{ startNs }] = figuresOf(sourceOf(trace), wholeRun)
  const inRange = (from, to) =>
    headline(
      trace,
      figuresOf(sourceOf(trace), { type: 'range', startNs: startNs + from * ms, endNs: startNs + to * ms }),
    )
  expect(inRange(2, 6)).toBe('Overlapped: 100% of 4 ms of compute overlapped a transfer.')
  expect(inRange(0, 0.5)).toBe('No kernels to overlap with 500 µs of transfer.')
  expect(inRange(50, 60)).toBe('No kernel or transfer ran.')
  expect(headline({ ...trace, pauses: [{ startNs: 0, endNs: ms }] }, [])).toMatch(/^No kernel or transfer was recorded/)
})

test('bare figures can tell that overlap has nothing to gain', () => {
  const trace = simulate(pipeline({ queues: 1, kernel: () => ({ ms: 100 }) }))
  expect(headline(trace, figuresOf(sourceOf(trace), wholeRun))).toBe(
    'Serial: none of 24 ms of transfer overlapped a kernel. Overlap has nothing to gain: it could hide under 5% of the span.',
  )
})

test('a percentage is never rounded across a threshold', () => {
  const trace = simulate(pipeline())
  const [figures] = figuresOf(sourceOf(trace), wholeRun)
  expect(headline(trace, [{ ...figures, verdict: 'partial', overlapRatio: 0.699 }])).toMatch(/^Partly overlapped: 69%/)
})

test('a run that did not complete says so first', () => {
  expect(judge(pipeline(), {}, { status: 'crashed' }).headline).toMatch(/^The run crashed; .* Overlapped/)
})

test('a driver that gives no times leaves the verdict unknown', () => {
  expect(judge(pipeline(), { stamps: () => ({}) }).headline).toBe(
    'Overlap unknown: 36 commands have no usable timestamps. 12 iterations of 1.17 ms.',
  )
})

test('commands of one in-order queue that seem to run together are never a success', () => {
  const stamps = (given, id) => (id % 3 === 0 ? { ...given, end: given.end + BigInt(ms) } : given)
  const { headline, warnings } = judge(pipeline({ queues: 1 }), { stamps })
  expect(headline).toMatch(/^Overlap unknown: commands of one in-order queue seem to run together for 12 ms/)
  expect(warnings).toEqual([])
})

test('of many devices, the busiest are named and cards of one name are told apart', () => {
  const program = (cl) => {
    for (let device = 0; device < 5; device++) {
      const queue = cl.queue('', { device })
      queue.run('step', { writes: [cl.buffer()], ms: 1 + device })
      queue.finish()
    }
  }
  const { headline } = judge(program, { device: { name: 'Card' } })
  expect(headline.match(/Card #\d/g)).toEqual(['Card #3', 'Card #4', 'Card #5'])
  expect(headline).toMatch(/2 more devices; they never ran at the same time\.$/)
})

test('a region that takes turns with other work does not call the device idle', () => {
  const trace = simulate((cl) => {
    const queue = cl.queue('work')
    for (let step = 0; step < 3; step++) {
      cl.region('forward', () => queue.run('forward', { ms: 1 }))
      queue.run('backward', { ms: 9 })
    }
    queue.finish()
  })
  expect(opened(trace).summary().headline).toMatch(/None of this region's commands ran during 86% of its 21 ms span/)
  const [{ idleNs, otherWorkNs }] = opened(trace).summary().devices
  expect([idleNs, otherWorkNs].map((ns) => Math.round(ns / 1e6))).toEqual([18, 18])
})
