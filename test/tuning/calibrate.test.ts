import { hostname } from 'node:os'
import { expect, test } from 'vitest'
import { concurrencyIn, transfersIn } from '../../src/core/calibration/measure.ts'
import { calibrationSentences } from '../../src/core/calibration/sentences.ts'
import { Direction } from '../../src/core/trace/model.ts'
import { calibrate } from '../../src/main/record/calibrate/calibrate.ts'
import { bench } from '../workload/support.ts'
import { openRun } from '../../src/main/library/open.ts'

/** The columns that calibration reads, from regions of `[start, end, bytes, direction]`, each enqueued 7 ns early. */
function traceOf(regions, order = 'in-order') {
  const rows = Object.values(regions).flat()
  const column = (field) => rows.map((row) => row[field])
  let endCommand = 0
  return {
    queues: [{ order }],
    regions: Object.entries(regions).map(([name, { length }]) => ({
      name,
      firstCommand: endCommand,
      endCommand: (endCommand += length),
    })),
    commands: { startNs: column(0), endNs: column(1), bytes: column(2), direction: column(3), call: [...rows.keys()] },
    calls: { enterNs: column(0).map((start) => start - 7) },
  }
}

const { toDevice: up, fromDevice: down } = Direction
const pinned = [
  [0, 20, 1000],
  [0, 10, 100],
  [0, 900, 1000],
  [0, 20, 1000],
  [NaN, NaN, 1000],
]
const pageable = [
  [0, 50, 100],
  [0, 200, 1000],
]
const transfers = traceOf({
  'toDevice pinned': pinned,
  'toDevice pageable': pageable,
  'fromDevice pinned': pinned,
  'fromDevice pageable': pageable,
  // The last two reads have the link to themselves.
  duplex: [
    [0, 25, 1000, up],
    [0, 25, 1000, down],
    [25, 45, 1000, down],
    [45, 65, 1000, down],
  ],
})
const [together, half, inTurn] = [2, 95, 100].map((start) => [
  [0, 100],
  [start, start + 10],
])
const pairs = (placement, ...tries) =>
  Object.fromEntries(
    ['transferWithKernel', 'pageableTransferWithKernel', 'kernelWithKernel', 'bothDirections'].map((name, i) => [
      `${placement} ${name}`,
      tries[i],
    ]),
  )
const concurrency = traceOf(
  {
    launch: [[50, 51]],
    ...pairs('twoQueues', together, inTurn, half, together),
    ...pairs('outOfOrderQueue', inTurn, inTurn, inTurn, inTurn),
  },
  'out-of-order',
)

test('the figures are medians of what was timed, and the sentences follow from them', () => {
  const measured = { ...transfersIn(transfers), ...concurrencyIn(concurrency) }
  expect(measured.fromDevice).toMatchObject({
    pinned: [
      { bytes: 100, durationNs: 10 },
      { bytes: 1000, durationNs: 20 },
    ],
    duplexBandwidth: 40,
  })
  expect(
    calibrationSentences({ ...measured, device: { type: 'gpu' }, commandNs: { profiled: 15_700, unprofiled: 6400 } }),
  ).toEqual([
    'From two queues this driver runs a pinned transfer beside a kernel and both directions at once; it only partly ' +
      'runs two small kernels together; it does not run a pageable transfer beside a kernel.',
    'From one out-of-order queue this driver runs nothing together.',
    'In large transfers, pinned memory reaches 50 GB/s to the device and 50 GB/s from it; pageable memory 5 GB/s and 5 GB/s, so pinning is up to 10.0 times as fast.',
    'A pinned transfer needs 1000 B to reach 80% of that; writing 100 B takes 10 ns.',
    'With both directions at once they reach 40 GB/s and 40 GB/s: in total 1.6 times the speed of one alone.',
    'A kernel starts 7 ns after it is enqueued on an idle device. A tiny command takes 15.7 µs profiled and 6.4 µs unprofiled.',
  ])
})

test('a driver without timestamps is refused, not guessed at', () => {
  expect(() => concurrencyIn(traceOf({ launch: [[NaN, NaN]] }))).toThrow('cannot be calibrated')
})

test('a calibration is stored without any run, and later runs on the device get it', async () => {
  const { library, runNamed } = bench()
  const calibration = await calibrate(library)
  expect([library.calibrations(), library.list(), calibration.machine]).toEqual([[calibration], [], hostname()])
  for (const curve of [calibration.toDevice.pinned, calibration.fromDevice.pageable]) {
    expect(curve.map(({ bytes }) => Math.log2(bytes))).toEqual([10, 12, 14, 16, 18, 20, 22, 24, 26])
    expect(curve.filter(({ durationNs }) => !(durationNs > 0))).toEqual([])
  }
  expect(calibrationSentences(calibration).join()).not.toMatch(/NaN|undefined|Infinity/)
  const { run } = await runNamed('ping-pong', { params: { cells: 64, steps: 2 } })
  expect(openRun(library, run, 0).circumstances().calibrations).toEqual([calibration])
})

test('a stopped calibration stores nothing', async () => {
  const { library } = bench()
  const stop = new AbortController()
  await expect(calibrate(library, {}, { signal: stop.signal, onProgress: () => stop.abort() })).rejects.toThrow(
    'aborted',
  )
  expect(library.calibrations()).toEqual([])
})
