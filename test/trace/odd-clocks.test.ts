import { expect, test } from 'vitest'
import { findFaults } from '../../src/core/analysis/rules/faults/faults.ts'
import { Timing } from '../../src/core/trace/model.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { TestStream, ingested } from '../support/stream.ts'

const uptimeNs = 900e9

/** Kernels of 1 ms, `periodNs` apart and each waited for. `stampsOf` turns the true times into the driver's. */
function runWith(stampsOf, { count = 20, periodNs = 1.1e6 } = {}) {
  const stream = new TestStream().describe('device', 1, { name: 'GPU', type: 'gpu' })
  stream.call('clCreateCommandQueue', { device: 1, result: 1 }).kernel(2, 'step')
  for (let i = 0; i < count; i++) {
    const enter = 2e6 + i * periodNs + ((i * i * 7919) % 50_000)
    stream.call('clEnqueueTask', { queue: 1, kernel: 2, result: 3, enter, exit: enter + 2000 })
    stream.call('clFinish', { queue: 1, exit: enter + 1_020_000 })
    const at = (ns) => uptimeNs + enter + ns
    stream.times(3, stampsOf({ queued: at(1000), submit: at(3000), start: at(10_000), end: at(1_010_000) }, i))
  }
  const trace = ingested(stream)
  const findings = findFaults(sourceOf(trace), { status: 'complete', calibrations: [] })
  const said = findings.filter(({ rule }) => rule === 'bad-timestamps').map(({ severity }) => severity)
  return { ...trace, clock: trace.devices[0].clock, said }
}

const each = (change) => (stamps, i) =>
  Object.fromEntries(Object.entries(stamps).map(([name, ns], k) => [name, change(ns, i, k)]))
const executedLater = (byNs, stamps) => ({ ...stamps, start: stamps.start + byNs, end: stamps.end + byNs })

function expectTrueTimes({ commands }, truth, withinNs) {
  for (const column of ['queuedNs', 'startNs', 'endNs']) {
    const errors = commands[column].map((ns, i) => Math.abs(ns - truth.commands[column][i]))
    expect(Math.max(...errors)).toBeLessThanOrEqual(withinNs)
  }
}

test.each([3600e9, 5e6, 200_000, -5e6, -600e9])(
  'START and END that are %d ns off are put between the calls',
  (byNs) => {
    const run = runWith((stamps) => executedLater(byNs, stamps))
    const truth = runWith((stamps) => stamps)
    expectTrueTimes(run, truth, run.clock.errorNs)
    expect([run.clock.errorNs, run.endNs, run.said]).toEqual([10_000, truth.endNs, ['note']])
  },
)

test('an END after its wait that no offset explains is reported, and is in the error', () => {
  const { clock, said } = runWith((stamps, i) => (i === 19 ? executedLater(3e6, stamps) : stamps))
  expect([clock.errorNs, said]).toEqual([2_990_000, ['warning']])
})

test('some commands on another clock are untimed, and do not stretch the run', () => {
  const run = runWith(each((ns, i) => (i % 3 === 2 ? ns + 3600e9 : ns)))
  expect([...run.commands.timing.subarray(0, 3)]).toEqual([Timing.timed, Timing.timed, Timing.absurd])
  expect([run.endNs, run.said]).toEqual([runWith((stamps) => stamps).endNs, ['warning']])
})

test('drift that only the last wait shows is fitted', () => {
  const stream = new TestStream().call('clCreateCommandQueue', { result: 1 }).kernel(2, 'step')
  for (let i = 0; i < 10; i++) stream.call('clEnqueueTask', { queue: 1, kernel: 2, result: 10 + i })
  stream.call('clFinish', { queue: 1, exit: 100.002e9 })
  const at = (ns) => uptimeNs + Math.round(ns * 1.00005)
  for (let i = 0; i < 10; i++)
    stream.times(10 + i, {
      queued: at(1_000_150 + i * 100),
      start: at(1.5e6 + i * 10e9),
      end: at(1.5e6 + (i + 1) * 10e9),
    })
  const { commands, calls, devices } = ingested(stream)
  expect(commands.endNs[9]).toBeLessThanOrEqual(calls.exitNs.at(-1) + 1)
  expect(Object.keys(devices[0].clock)).toEqual(['joined', 'rate', 'rescaled', 'errorNs'])
})

test.each([
  ['0, 1, 2, 3', each((_, __, k) => k), 20],
  ['0, 1, 2, 3 for a lone command', each((_, __, k) => k), 1],
  ['one value', each(() => 77e9), 20],
  ['four constants', each((_, __, k) => [5000, 5100, 7000, 9000][k]), 20],
  ['a counter', each((_, i, k) => 1 + i * 4 + k), 20],
  ['a counter in thousands', each((_, i, k) => 1000 * (1 + i * 4 + k)), 20],
])('%s are placeholders', (_, stampsOf, count) => {
  const { commands, clock } = runWith(stampsOf, { count })
  expect([new Set(commands.timing), clock.placeholders]).toEqual([new Set([Timing.placeholder]), true])
})

test.each([
  ['many times', { count: 2000, periodNs: 7e6 }, 0],
  ['in a pause', { count: 4, periodNs: 4.3e9 }, 0],
  ['in the last command', { count: 3 }, 2 ** 32 - ((uptimeNs + 4.7e6) % 2 ** 32)],
])('a clock of 32 bits that wraps %s gives the true times', (_, shape, aheadNs) => {
  const run = runWith(
    each((ns) => (ns + aheadNs) % 2 ** 32),
    shape,
  )
  expectTrueTimes(
    run,
    runWith((stamps) => stamps, shape),
    0,
  )
  expect(run.said).toEqual(['note'])
})

test('a slow clock that has just started does not wrap', () => {
  const { clock } = runWith(
    each((ns) => Math.round((ns - uptimeNs) / 41.67)),
    { periodNs: 1e9 },
  )
  expect([clock.rescaled, clock.wraps]).toEqual([true, undefined])
})
