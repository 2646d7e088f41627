import { describe, expect, test } from 'vitest'
import { MiB } from '../support/simulate.ts'
import { calibrationOf, cpu, inMs, judge, pipeline } from './support.ts'

describe('a pipeline without faults', () => {
  test.each([
    ['balanced', 1, 1, 1],
    ['bound by its kernels', 0.2, 3, 0.2],
    ['bound by its uploads', 3, 1, 0.5],
    ['bound by its downloads', 0.5, 1, 3],
  ])('has no finding when %s', (_, write, kernel, read) => {
    const timed = { write: () => ({ ms: write }), kernel: () => ({ ms: kernel }), read: () => ({ ms: read }) }
    const { device, losses } = judge(pipeline(timed), { latencyNs: 5000 })
    expect(device.verdict).toBe('overlapped')
    expect(losses).toEqual([])
  })

  test('is not blamed for its fill and drain', () => {
    const { device, losses } = judge(pipeline({ chunks: 2, write: () => ({ ms: 2 }), read: () => ({ ms: 0.1 }) }))
    expect([device.verdict, device.hideableNs]).toEqual(['partial', 0])
    expect(losses).toEqual([])
  })

  test('may wait for an older chunk than its latest', () => {
    const between = (i, { cl, fetched }) => i >= 2 && cl.wait([fetched[i - 2]])
    expect(judge(pipeline({ between, slots: 3 })).losses).toEqual([])
  })
})

describe('single-queue', () => {
  test('costs what three queues save', () => {
    const serial = judge(pipeline({ queues: 1 }))
    const saved = serial.device.spanNs - judge(pipeline()).device.spanNs
    expect(serial.warnings).toEqual(['single-queue'])
    expect(serial.losses[0]).toMatchObject({ count: 11, costNs: expect.closeTo(saved, -5) })
    expect(serial.losses[0].commands.slice(0, 2)).toEqual([2, 3])
    expect(serial.losses[0].message).toMatch(/Write #3 to "in 1" \(main.c:10\) waited behind read #2 .*queue "upload"/)
    expect(serial.headline).toBe(
      'Serial: none of 12 ms of compute overlapped a transfer. All 36 commands share one in-order queue. 12 iterations of 3 ms; transfers take 67% of each.',
    )
  })

  test('is found where only uploads and downloads share a queue', () => {
    expect(judge(pipeline({ queues: 2 })).warnings).toEqual(['single-queue'])
  })

  test('is found in one buffer that is worked through by offset, which is no reuse', () => {
    const { warnings } = judge((cl) => {
      const [queue, data] = [cl.queue(), cl.buffer('data', { size: 8 * MiB })]
      for (let i = 0; i < 8; i++) {
        queue.write(data, { offset: i * MiB, size: MiB })
        queue.run('scale', { writes: [data], offset: (i * MiB) / 4 })
        queue.read(data, { offset: i * MiB, size: MiB })
      }
      queue.finish()
    })
    expect(warnings).toEqual(['single-queue'])
  })

  test('sees through markers', () => {
    const between = (_, { upload }) => upload.marker()
    expect(judge(pipeline({ queues: 1, between })).warnings).toEqual(['single-queue'])
  })

  test('is charged together with blocking calls, since fixing one alone gains nothing', () => {
    const { warnings } = judge(pipeline({ queues: 1, read: () => ({ blocking: true }) }))
    expect(warnings).toEqual(['blocking-call', 'single-queue'])
  })
})

describe('buffer-reuse', () => {
  test('names the buffer, and costs what a second one saves', () => {
    const single = judge(pipeline({ slots: 1 }))
    const saved = single.device.spanNs - judge(pipeline()).device.spanNs
    expect(single.warnings).toEqual(['buffer-reuse'])
    expect(single.losses[0].fix).toMatch(/one more buffer like "(in|out) 0"/)
    expect(inMs(single.losses[0].costNs)).toBe(inMs(saved))
  })

  test('leads where one queue works in place, as separate queues alone would not help', () => {
    const { warnings, losses } = judge((cl) => {
      const [queue, data] = [cl.queue(), cl.buffer('data')]
      for (let i = 0; i < 8; i++) {
        queue.write(data)
        queue.run('scale', { writes: [data] })
        queue.read(data)
      }
      queue.finish()
    })
    expect(warnings).toEqual(['buffer-reuse'])
    expect(losses[0].fix).toContain('separate queues')
  })
})

describe('needless-wait', () => {
  test('names the event to drop', () => {
    const { warnings, losses } = judge(pipeline({ write: (i, { fetched }) => ({ after: [fetched[i - 1]] }) }))
    expect(warnings).toEqual(['needless-wait'])
    expect(losses[0].fix).toMatch(/^Take the event of read #2 out of the wait list of write #3/)
    expect(inMs(losses[0].costNs)).toBe(22)
  })

  test('finds a barrier', () => {
    const { warnings, losses } = judge(
      pipeline({ queues: 1, outOfOrder: true, between: (_, { upload }) => upload.barrier() }),
    )
    expect(warnings).toEqual(['needless-wait'])
    expect(losses[0].fix).toMatch(/^Remove the barrier/)
  })
})

describe('driver-serialized', () => {
  const outOfOrder = pipeline({ queues: 1, outOfOrder: true })

  test('is found only where the driver serializes', () => {
    const { warnings, losses } = judge(outOfOrder, { serialQueues: true }, { calibration: calibrationOf() })
    expect(warnings).toEqual(['driver-serialized'])
    expect(losses[0].fix).toMatch(/one in-order queue each.*overlapped by 98%/)
    expect(judge(outOfOrder).losses).toEqual([])
  })

  test('promises nothing of a device that calibration found unable to overlap', () => {
    const calibration = calibrationOf({ transferWithKernel: 0 })
    const { warnings, losses } = judge(pipeline(), { oneEngine: true }, { calibration })
    expect(warnings).toEqual(['driver-serialized'])
    expect(losses[0].fix).toContain('never ran a transfer beside a kernel')
  })

  test('is no fault of a CPU device, whose cores are shared', () => {
    const { losses, headline, remarks } = judge(pipeline(), { oneEngine: true, ...cpu })
    expect(losses).toEqual([])
    expect([headline, ...remarks].join(' ')).toContain('share the cores')
  })
})
