import { join } from 'node:path'
import { median } from 'simple-statistics'
import { expect, test } from 'vitest'
import { exampleTrace } from '../support/examples.ts'
import { readRunFile } from '../support/files.ts'
import { judged } from './support.ts'

/** Every repetition of a built-in workload as it ran on an H200. */
async function recorded(name, calibrated = true) {
  const { repetitions, details } = await readRunFile(join(import.meta.dirname, `../fixtures/h200/${name}.qscope`))
  const calibration = calibrated ? details.calibrations[0] : undefined
  return repetitions.map(({ trace }) => judged(trace, { calibration }))
}

const faulty = [
  ['double-buffer-one-queue', 'single-queue', 'double-buffer-two-queues'],
  ['double-buffer-blocking', 'blocking-call', 'double-buffer-two-queues'],
  ['double-buffer-pageable', 'pageable-memory', 'double-buffer-two-queues'],
  ['double-buffer-out-of-order', 'driver-serialized', 'double-buffer-two-queues'],
  ['ping-pong-host-round-trip', 'round-trip', 'ping-pong-set-args'],
]

test.each(faulty)('%s leads with %s, with or without a calibration', async (name, rule) => {
  for (const { findings, warnings } of [...(await recorded(name)), ...(await recorded(name, false))]) {
    expect(findings[0].rule).toBe(rule)
    expect(warnings).toEqual([rule])
  }
})

test.each(faulty)('in %s, the cost of %s is within a quarter of what %s really saves', async (name, _, fixed) => {
  const spanOf = (repetitions) => median(repetitions.map(({ device }) => device.spanNs))
  const before = await recorded(name)
  const savedNs = spanOf(before) - spanOf(await recorded(fixed))
  expect(Math.abs(median(before.map(({ findings }) => findings[0].costNs)) / savedNs - 1)).toBeLessThan(0.25)
})

test.each([
  'double-buffer-two-queues',
  'double-buffer-no-flush',
  'ping-pong-set-args',
  'ping-pong-two-kernels',
  'row-cache-ring',
  'row-cache-fused',
  'row-cache-batched',
  'spin-wait-out-of-order',
  'spin-wait-two-queues',
  'spin-wait-sequential',
])('%s loses no time', async (name) => {
  for (const { losses } of await recorded(name)) expect(losses).toEqual([])
})

test('pageable memory comes before the verdict, even where the slow reads hide every kernel', async () => {
  for (const { headline, losses } of await recorded('double-buffer-pageable')) {
    expect(headline).toMatch(/^Transfers use pageable memory.*, at a cost of .* Overlapped/)
    expect(losses[0].message).toMatch(/at [\d.]+ GB\/s, where pinned reaches [\d.]+ GB\/s/)
  }
})

test('an iteration with one upload and one read has nothing to gain from overlap', async () => {
  for (const { headline } of await recorded('ping-pong-set-args')) expect(headline).toContain('nothing to gain')
})

const iterationNs = ({ run }) => run.loops()[0].medianNs

test('in a loop of small launches, mostly untimed, launch-bound says about what fusing them really saves', async () => {
  const before = judged(await exampleTrace('h200-heat-simulation-loop.qscope', 2))
  const { repetitions } = await readRunFile(join(import.meta.dirname, '../../docs/tutorial/fused.qscope'))
  expect([before.run.timing().estimated, before.warnings]).toEqual([true, ['launch-bound']])
  // Six of each iteration's seven launches are gone.
  const predictedNs = (6 * before.findings[0].costNs) / before.findings[0].count
  const savedNs = iterationNs(before) - median(repetitions.map(({ trace }) => iterationNs(judged(trace))))
  expect(Math.abs(predictedNs / savedNs - 1)).toBeLessThan(0.25)
})

test('a solver is told to keep its scalars on the device, and is not once it does', async () => {
  const [[before], [after]] = [
    await recorded('solver-host-scalars', false),
    await recorded('solver-device-scalars', false),
  ]
  expect([before.run.timing().estimated, before.warnings]).toEqual([true, ['needed-readback']])
  expect(before.findings[0].count).toBe(1200)
  expect(after.warnings).toEqual(['launch-bound'])
})

test("ViennaCL's conjugate gradients are not told to stop blocking", async () => {
  const { warnings, finding } = judged(await exampleTrace('h200-viennacl-solver-loop.qscope'))
  expect(warnings).toEqual(['needed-readback'])
  expect([finding('blocking-call'), finding('small-transfers')]).toEqual([undefined, undefined])
})
