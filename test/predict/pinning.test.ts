import { expect, test } from 'vitest'
import { gainText } from '../../src/core/analysis/predict/gains.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { calibrationOf } from '../causes/support.ts'
import { exampleTrace } from '../support/examples.ts'
import { opened } from '../support/opened.ts'
import { MiB, simulate } from '../support/simulate.ts'

function pinning(trace, calibration) {
  const { changes, outlook } = opened(trace, { calibrations: [calibration] })
    .predictor(wholeRun)
    .prediction()
  return { ...changes.find(({ change }) => change === 'pin-memory'), outlook }
}

/** Twenty uploads of 50 MiB that take 10 ms each, and about 1 ms if pinned. */
const uploads = (places) =>
  simulate((cl) => {
    const [queue, data, host] = [cl.queue(), cl.buffer('data', { size: 50 * MiB }), cl.hostMemory()]
    for (let i = 0; i < 20; i++) {
      queue.write(data, { host: host + (i % places) * 50 * MiB, blocking: true, ms: 10 })
      queue.run('use', { writes: [data], ms: 0.1 })
    }
    queue.finish()
  })

test('without a pinned speed, the gain of pinning is a floor, or unknown', async () => {
  expect(gainText(pinning(await exampleTrace('h100-three-queues-pageable.csv')))).toBe('at least 1.17× faster')
  const blocking = pinning(uploads(1))
  expect([gainText(blocking), blocking.outlook]).toEqual(['unknown gain', expect.stringContaining('is unknown')])
  expect(pinning(uploads(1), calibrationOf()).isFloor).toBe(false)
})

test('pinning costs once for each byte, and pays after as many iterations as save that', () => {
  const [reused, fresh] = [1, 20].map((places) => pinning(uploads(places), calibrationOf()))
  expect([reused, fresh].map(({ oneTimeNs }) => Math.round(oneTimeNs / 1e6))).toEqual([21, 419])
  expect([reused.paysAfterIterations, fresh.paysAfterIterations]).toEqual([3, 47])
  expect([reused, fresh].map(({ outlook }) => outlook.includes('slower as a whole'))).toEqual([false, true])
})
