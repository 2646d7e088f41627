import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { TogetherSweep } from '../../src/core/analysis/figures/together.ts'
import { overviewOf } from '../../src/core/analysis/overview.ts'
import { rememberNothing } from '../../src/core/byte-cache.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { opened } from '../support/opened.ts'
import { simulate } from '../support/simulate.ts'

/** Each step gets two devices, each as a queue and a function that launches a kernel of 2 ms on it. */
function twoDevices(step) {
  return simulate((cl) => {
    const devices = [0, 1].map((device) => {
      const [queue, data] = [cl.queue('', { device }), cl.buffer()]
      return { queue, data, run: (after) => queue.run('step', { writes: [data], ms: 2, after: [after] }) }
    })
    for (let i = 0; i < 6; i++) step(...devices)
  })
}
const summaryOf = (step) => opened(twoDevices(step)).summary(wholeRun)

test('devices that the host feeds in turn', () => {
  const { headline, devices, findings } = summaryOf((...both) =>
    both.forEach(({ run, queue }) => (run(), queue.finish())),
  )
  expect(devices.map(({ togetherNs }) => togetherNs)).toEqual([0, 0])
  expect(headline).toContain('never ran at the same time')
  expect(findings.find(({ rule }) => rule === 'blocking-call').message).toMatch(/for GPU \d, and left GPU \d idle/)
})

test('devices that run together', () => {
  const { headline, devices } = summaryOf((...both) => {
    both.forEach(({ run, queue }) => (run(), queue.flush()))
    both.forEach(({ queue }) => queue.finish())
  })
  for (const { togetherNs } of devices) expect(togetherNs / 1e6).toBeCloseTo(12, 0)
  expect(headline).toMatch(/ran at the same time for 1[12]/)
})

test('waiting for the slower of two devices that run together is no blocking call', () => {
  const { findings } = summaryOf((first, second) => {
    for (const { run, queue } of [first, second, second]) {
      run()
      queue.flush()
    }
    for (const { queue } of [first, second]) queue.finish()
  })
  expect(findings.filter(({ rule }) => rule === 'blocking-call')).toEqual([])
})

test('a device that waits for the events of another', () => {
  let last
  const { headline } = summaryOf((first, second) => {
    last = second.run(first.run(last))
    for (const { queue } of [first, second]) queue.flush()
  })
  expect(headline).toMatch(/GPU \d waited 10.* for work elsewhere/)
})

test("a list shows a verdict only if it is every device's", () => {
  const listed = (step) => overviewOf(sourceOf(twoDevices(step)), rememberNothing).verdict
  const withRead = ({ run, queue, data }) => (run(), queue.read(data, { blocking: true }))
  expect(listed((first, second) => (withRead(first), withRead(second)))).toBe('serial')
  expect(listed((first) => withRead(first))).toBe('serial')
  expect(listed((first, second) => (withRead(first), second.run(), second.queue.finish()))).toBe('mixed')
})

test('the time together equals a count of moments', async () => {
  const commands = fc.array(fc.record({ start: fc.nat(40), length: fc.nat(12), device: fc.nat(2) }))
  const holds = (given) => {
    const sweep = new TogetherSweep(3)
    for (const { start, length, device } of given.toSorted((a, b) => a.start - b.start))
      sweep.add(start, start + length, device)
    const busy = Array.from(
      { length: 60 },
      (_, at) =>
        new Set(given.filter(({ start, length }) => start <= at && at < start + length).map(({ device }) => device)),
    )
    expect(sweep.togetherNs).toEqual(
      [0, 1, 2].map((device) => busy.filter((set) => set.size > 1 && set.has(device)).length),
    )
  }
  await fc.assert(fc.property(commands, holds), { seed: 5 })
})
