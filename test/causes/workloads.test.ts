import { expect, test } from 'vitest'
import { runWorkload } from '../../src/main/record/workload/run.ts'
import { scratchLibrary } from '../store/support.ts'
import { judged } from './support.ts'

// These run on PoCL, where times vary with the machine's load. So a cause must show in some repetition, and a false
// one in none.

async function repetitionsOf(workload, params) {
  const library = scratchLibrary()
  const origin = { type: 'workload', workload, device: 'pthread', params, warmup: 1, repeat: 5 }
  const run = await runWorkload(library, origin, {}, {})
  expect(run.status).toBe('complete')
  return run.repetitions.map(({ index }) => judged(library.loadTrace(run.id, index)))
}

/** Starving the host of its core can make it the true bottleneck of any run. */
const warnedOf = (repetitions) =>
  new Set(repetitions.flatMap(({ warnings }) => warnings).filter((rule) => rule !== 'host-bound'))

test.each([
  ['double-buffer', 'one-queue', 'single-queue'],
  ['double-buffer', 'blocking', 'blocking-call'],
  ['ping-pong', 'host-round-trip', 'round-trip'],
])('%s as %s is warned of %s alone', async (workload, variant, rule) => {
  const params = workload === 'double-buffer' ? { variant, ratio: 0 } : { variant }
  expect(warnedOf(await repetitionsOf(workload, params))).toEqual(new Set([rule]))
})

test.each([
  ['double-buffer', 'two-queues'],
  ['double-buffer', 'out-of-order'],
  ['double-buffer', 'no-flush'],
  ['ping-pong', 'set-args'],
  ['ping-pong', 'two-kernels'],
  ['row-cache', 'ring'],
  ['row-cache', 'batched'],
  ['spin-wait', 'out-of-order'],
])('%s as %s raises no alarm about lost time', async (workload, variant) => {
  const repetitions = await repetitionsOf(workload, { variant })
  expect(warnedOf(repetitions)).toEqual(new Set())
  expect(repetitions.filter(({ losses }) => losses.length > 0).length).toBeLessThan(3)
})

test('pageable memory, which costs PoCL nothing, is noted', async () => {
  for (const { finding } of await repetitionsOf('double-buffer', { variant: 'pageable' })) {
    expect(finding('pageable-memory')).toMatchObject({ severity: 'note', count: 12 })
  }
})
