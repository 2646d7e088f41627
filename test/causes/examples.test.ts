import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readRunFile } from '../support/files.ts'
import { scratchFolder } from '../support/cli.ts'
import { examplePath, exampleTrace } from '../support/examples.ts'
import { judged, ms } from './support.ts'

/** An example as a tool that records less would have written it. */
async function without(name, ...dropped) {
  const rows = readFileSync(examplePath(name), 'utf8')
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','))
  const path = join(scratchFolder(), name)
  writeFileSync(path, rows.map((row) => row.filter((_, i) => !dropped.includes(rows[0][i])).join()).join('\n'))
  return judged((await readRunFile(path)).repetitions[0].trace)
}

test.each([
  ['one-queue-pinned', 'single-queue', 'All 36 commands share one in-order queue.'],
  ['out-of-order-pinned', 'driver-serialized', 'The driver runs the out-of-order queue one command at a time.'],
  ['three-queues-blocking', 'blocking-call', 'The host waits in a blocking clEnqueueReadBuffer'],
  ['three-queues-pageable', 'pageable-memory', 'Transfers use pageable memory, which holds the host.'],
])('the H100 run %s has %s as its one finding', async (name, rule, cause) => {
  const { findings, headline, device } = judged(await exampleTrace(`h100-${name}.csv`))
  expect(findings).toMatchObject([{ rule, severity: 'warning' }])
  expect(headline).toContain(`Serial: none of 14.7 ms of compute overlapped a transfer. ${cause}`)
  expect(device.hideableNs).toBeGreaterThan(13 * ms)
  expect(device.hideableNs).toBeLessThanOrEqual(device.computeNs)
})

test.each(['three-queues-pinned', 'spin-post-out-of-order', 'spin-post-two-queues'])(
  'the H100 run %s has no finding',
  async (name) => {
    const { findings, device } = judged(await exampleTrace(`h100-${name}.csv`))
    expect(findings).toEqual([])
    expect(device.hideableNs).toBe(0)
  },
)

test('the pauses between the pipelines of the intercept layer trace are set-up', async () => {
  const { warnings, headline, device } = judged(await exampleTrace('h200-intercept-layer.json'))
  expect(warnings).toEqual([])
  expect(device.hideableNs).toBeNull()
  expect(headline).toMatch(/The device idled for 80% .* nearly all of that in set-up/)
})

test.each(['one-queue-pinned', 'out-of-order-pinned'])(
  '%s rests on its wait lists, and is silent without',
  async (name) => {
    expect((await without(`h100-${name}.csv`)).losses[0].message).toContain(
      'takes the wait lists as the only dependencies',
    )
    const { losses, device } = await without(`h100-${name}.csv`, 'waits_on')
    expect(losses).toEqual([])
    expect(device.hideableNs).toBeNull()
  },
)

test('blocking calls are found from QUEUED alone', async () => {
  const { warnings } = await without('h100-three-queues-blocking.csv', 'host_enter_ns', 'host_exit_ns')
  expect(warnings).toEqual(['blocking-call'])
})

test('with only START and END, nothing is blamed and the idle time is unexplained', async () => {
  const dropped = [
    'queue_order',
    'blocking',
    'host_memory',
    'waits_on',
    'host_enter_ns',
    'host_exit_ns',
    'queued_ns',
    'submit_ns',
  ]
  const { losses, device, why } = await without('h100-three-queues-blocking.csv', ...dropped)
  const { setUpNs, tearDownNs, unexplainedNs } = device.breakdown
  expect(losses).toEqual([])
  expect(setUpNs + tearDownNs + unexplainedNs).toBe(device.idleNs)
  expect(why(3).reason).toBe('unknown')
})

test.each([
  [
    'one-queue-pinned',
    3,
    'queue-order',
    2,
    'It followed read #2 in queue 0, which runs in order. It started 6.75 µs later.',
  ],
  ['one-queue-pinned', 1, 'event', 0, 'It waited for write #0, in its wait list.'],
  [
    'out-of-order-pinned',
    3,
    'not-started',
    2,
    'It was ready for 3.75 ms, but the driver started it only after read #2',
  ],
  ['three-queues-blocking', 3, 'not-enqueued', 2, 'it spent 2.45 ms in clEnqueueReadBuffer, waiting for read #2.'],
  ['three-queues-pageable', 3, 'not-enqueued', 2, 'copying pageable memory for read #2.'],
  [
    'spin-post-out-of-order',
    1,
    'not-started',
    0,
    'It was ready for 291 ms, while the device was busy with kernel "spin" #0.',
  ],
])('in %s, command %i was held by %s', async (name, id, reason, command, words) => {
  const { why } = judged(await exampleTrace(`h100-${name}.csv`))
  expect(why(id)).toMatchObject({ reason, command, sentence: expect.stringContaining(words) })
})

test.each(['one-queue-pinned', 'out-of-order-pinned', 'three-queues-blocking', 'three-queues-pageable'])(
  'every command of the serial run %s is on its critical path',
  async (name) => {
    const { criticalPath } = judged(await exampleTrace(`h100-${name}.csv`))
    expect([...criticalPath]).toEqual(Array.from({ length: 36 }, (_, i) => i))
  },
)
