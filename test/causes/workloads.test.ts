// The built-in workloads as they once ran on PoCL with two cores. A live run's times depend on the machine's load.
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { faultsIn } from '../rules/faults.ts'
import { readRunFile } from '../support/files.ts'
import { judged } from './support.ts'

/** The findings on lost time in each of two repetitions, whose timestamps must all be believed. */
async function lossesIn(name) {
  const { repetitions } = await readRunFile(join(import.meta.dirname, `../fixtures/pocl/${name}.qscope`))
  for (const { trace } of repetitions) expect(faultsIn(trace).map(({ rule }) => rule)).not.toContain('bad-timestamps')
  return repetitions.map(({ trace }) => judged(trace).losses.map(({ severity, rule }) => `${severity} ${rule}`))
}

test.each([
  ['double-buffer-one-queue', 'warning single-queue'],
  ['double-buffer-blocking', 'warning blocking-call'],
  ['ping-pong-host-round-trip', 'warning round-trip'],
  // It costs PoCL nothing.
  ['double-buffer-pageable', 'note pageable-memory'],
])('%s gets the %s alone', async (name, finding) => {
  expect(await lossesIn(name)).toEqual([[finding], [finding]])
})

test.each([
  'double-buffer-two-queues',
  'double-buffer-no-flush',
  'ping-pong-set-args',
  'ping-pong-two-kernels',
  'row-cache-ring',
  'row-cache-batched',
  'spin-wait-out-of-order',
])('%s loses no time', async (name) => {
  expect(await lossesIn(name)).toEqual([[], []])
})

test('a short wait for a buffer in one repetition of double-buffer-out-of-order is only noted', async () => {
  expect(await lossesIn('double-buffer-out-of-order')).toEqual([['note buffer-reuse'], []])
})
