import { describe, expect, test } from 'vitest'
import { MiB } from '../support/simulate.ts'
import { calibrationOf, cpu, inMs, judge, ms, pipeline } from './support.ts'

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

describe('blocking-call', () => {
  test('names a blocking read and its line, and states its assumption', () => {
    const { warnings, losses } = judge(pipeline({ read: () => ({ blocking: true }) }))
    expect(warnings).toEqual(['blocking-call'])
    expect(losses[0].message).toMatch(/blocking clEnqueueReadBuffer \(main.c:12\).*This assumes/)
    expect(losses[0].fix).toContain('CL_FALSE')
    expect(inMs(losses[0].costNs)).toBe(22)
  })

  test.each([
    ['clFinish', (_, { download }) => download.finish({ line: 20 })],
    ['clWaitForEvents', (i, { cl, fetched }) => cl.wait([fetched[i]], { line: 20 })],
    ['clGetEventInfo', (i, { cl, fetched }) => cl.poll(fetched[i])],
  ])('names %s', (name, between) => {
    const { warnings, losses } = judge(pipeline({ between }))
    expect(warnings).toEqual(['blocking-call'])
    expect(losses[0].message).toContain(`The host sat in ${name}`)
  })

  test('says so where its count includes the waits of another line', () => {
    const { finding } = judge(
      (cl) => {
        const [queue, data] = [cl.queue(), cl.buffer()]
        for (let i = 0; i < 50; i++) {
          for (const line of [20, 21]) {
            queue.run('step', { writes: [data], ms: 0.01 })
            queue.finish({ line })
          }
        }
      },
      { latencyNs: 20_000 },
    )
    const { message } = finding('blocking-call')
    expect(message).toMatch(/99 times.* That includes the waits in clFinish \(main.c:2\d\)\./)
    expect(message.match(/main.c:2\d/g).sort()).toEqual(['main.c:20', 'main.c:21'])
  })

  test('is found where a wait after each short kernel drains the device', () => {
    const program = (cl) => {
      const [queue, data] = [cl.queue(), cl.buffer()]
      for (let i = 0; i < 50; i++) {
        queue.run('step', { writes: [data], ms: 0.01 })
        queue.finish()
      }
    }
    const { warnings, losses } = judge(program, { latencyNs: 8000 })
    expect(warnings).toEqual(['blocking-call'])
    expect(losses[0].message).toContain('ran dry like this 49 times')
  })

  test('blames the call, not the device, when an enqueue returns only after its kernel', () => {
    const { warnings, losses, why } = judge(pipeline({ kernel: () => ({ holdsHost: true }) }))
    expect(warnings).toEqual(['blocking-call'])
    expect(losses[0].message).toMatch(/^clEnqueueNDRangeKernel \(main.c:11\) held the host until kernel/)
    expect(why(3)).toMatchObject({ reason: 'not-enqueued', command: 1 })
  })

  test('only notes such an enqueue on a CPU, whose kernels may have taken the core', () => {
    const { losses } = judge(pipeline({ kernel: () => ({ holdsHost: true }) }), cpu)
    expect(losses).toMatchObject([{ rule: 'blocking-call', severity: 'note' }])
  })

  test('never counts a final read', () => {
    const read = (i) => ({ blocking: i === 11 })
    expect(judge(pipeline({ read })).losses).toEqual([])
  })
})

describe('pageable-memory', () => {
  const size = 7 * MiB
  const pageable =
    (options) =>
    (i, { cl }) => ({ host: cl.hostMemory(), ...options })

  test('is the cause, not the host, when a non-blocking read holds the thread', () => {
    const { warnings, losses } = judge(pipeline({ size, read: pageable({ holdsHost: true }) }))
    expect(warnings).toEqual(['pageable-memory'])
    expect(losses[0].message).toMatch(/12 transfers, such as read #2 .* held the host for 35.9 ms/)
    expect(losses[0].fix).toContain('CL_MEM_ALLOC_HOST_PTR')
  })

  test('is only a note where the transfers are hidden behind kernels anyway', () => {
    const { device, losses } = judge(pipeline({ size, write: pageable({ hostMs: 0.9 }), kernel: () => ({ ms: 3 }) }))
    expect(device.verdict).toBe('overlapped')
    expect(losses).toMatchObject([{ rule: 'pageable-memory', severity: 'note' }])
  })

  test('gives the host time that a single non-blocking upload lost', () => {
    const { losses } = judge((cl) => {
      const [queue, data] = [cl.queue(), cl.buffer('data', { size })]
      queue.write(data, { host: cl.hostMemory(), ms: 8, holdsHost: true })
      queue.run('scale', { writes: [data] })
      queue.finish()
    })
    expect(losses).toMatchObject([{ rule: 'pageable-memory', costNs: 8 * ms, commands: [0] }])
  })

  test('quotes the calibration, and charges the difference', () => {
    const program = pipeline({
      size,
      write: pageable({ ms: 1.05 }),
      kernel: () => ({ ms: 0.1 }),
      read: () => ({ ms: 0.1 }),
    })
    const { warnings, losses } = judge(program, {}, { calibration: calibrationOf() })
    expect(warnings).toEqual(['pageable-memory'])
    expect(losses[0].message).toContain('at 6.99 GB/s, where pinned reaches 52 GB/s')
    expect(inMs(losses[0].costNs)).toBe(11)
    expect(judge(program).losses).toMatchObject([{ rule: 'pageable-memory', severity: 'note', costNs: 0 }])
  })

  test('is the cause, not the driver, where pageable transfers are serialized', () => {
    const program = pipeline({ size, write: pageable(), read: pageable() })
    expect(judge(program, { oneEngine: true }).warnings).toEqual(['pageable-memory'])
  })

  test('is only a note on a CPU device', () => {
    const { losses } = judge(pipeline({ size, write: pageable() }), cpu)
    expect(losses).toMatchObject([{ rule: 'pageable-memory', severity: 'note', costNs: 0 }])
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

describe('late-flush', () => {
  const between = (i, { cl, upload, compute, download }) => {
    cl.sleep(4)
    for (const queue of [upload, compute, download]) queue.flush({ line: 30 })
    download.finish()
  }

  test('leads where the host works before it flushes', () => {
    const { warnings, losses, why } = judge(pipeline({ flush: false, between }), { needsFlush: true })
    expect(warnings[0]).toBe('late-flush')
    expect(losses[0].message).toMatch(/sat in queue "upload" for 4 ms, until clFlush \(main.c:30\)/)
    expect(why(3).reason).toBe('not-submitted')
  })

  test.each([false, true])('is found for the first kernel (after an upload: %s)', (uploads) => {
    const program = (cl) => {
      const [queue, data] = [cl.queue(), cl.buffer()]
      if (uploads) queue.write(data, { blocking: true })
      queue.run('step', { writes: [data] })
      cl.sleep(20)
      queue.finish()
    }
    expect(judge(program, { needsFlush: true }).warnings).toEqual(['late-flush'])
    expect(judge(program).losses).toEqual([])
  })

  test('does not take a CPU driver that stamps SUBMIT when dependencies are met for one', () => {
    const stamps = (given) => ({ ...given, submit: given.start - 1000n })
    const { losses } = judge(pipeline({ flush: false, between }), { ...cpu, stamps, latencyNs: 200_000 })
    expect(losses.map(({ rule }) => rule)).not.toContain('late-flush')
  })
})

describe('host-bound', () => {
  test('leads, with the busy time, where the host is slower than the device', () => {
    const { warnings, losses, headline } = judge(pipeline({ between: (_, { cl }) => cl.sleep(10) }))
    expect(warnings).toEqual(['host-bound'])
    expect(losses[0].message).toContain('in its own code before clEnqueueWriteBuffer (main.c:10)')
    expect(headline).toMatch(/^Serial.* busy in its own code\. 12 iterations of 10 ms; .* the device is busy for 30%/)
  })

  test('is the cause of lost overlap where the host just keeps up', () => {
    expect(judge(pipeline({ between: (_, { cl }) => cl.sleep(3) })).warnings).toEqual(['host-bound'])
  })

  test('does not take a look at an event between other work for a wait', () => {
    const between = (i, { cl, fetched }) => {
      cl.call('clGetEventInfo', { event: fetched[i].handle, result: 1 })
      cl.sleep(10)
      cl.poll(fetched[i])
    }
    expect(judge(pipeline({ between })).warnings).toEqual(['host-bound'])
  })

  test('tells slow enqueues from slow code', () => {
    const program = (cl) => {
      const [queue, data] = [cl.queue(), cl.buffer()]
      for (let i = 0; i < 40; i++) queue.run('step', { writes: [data], ms: 0.002, hostMs: 0.3 })
      queue.finish()
    }
    const { warnings, losses } = judge(program, {}, { calibration: calibrationOf() })
    expect(warnings).toEqual(['host-bound'])
    expect(losses[0].message).toContain('faster than the host could enqueue')
    expect(losses[0].fix).toContain('2.5 times')
  })

  test('follows a user event to the thread that sets it', () => {
    const { warnings, why } = judge((cl) => {
      const [queue, data] = [cl.queue(), cl.buffer()]
      const gates = Array.from({ length: 6 }, () => cl.userEvent())
      for (const gate of gates) queue.run('step', { writes: [data], after: [gate] })
      for (const gate of gates) {
        cl.sleep(5)
        gate.set()
      }
      queue.finish()
    })
    expect(warnings).toEqual(['host-bound'])
    expect(why(2).sentence).toContain('user event, set by clSetUserEventStatus')
  })

  test('is only a note for one pause', () => {
    const { losses } = judge(pipeline({ between: (i, { cl }) => i === 5 && cl.sleep(50) }))
    expect(losses).toMatchObject([{ rule: 'host-bound', severity: 'note' }])
  })

  test('is found where every round creates its buffers anew', () => {
    const between = (_, { cl }) => [cl.buffer(), cl.sleep(10)]
    expect(judge(pipeline({ chunks: 30, between })).warnings).toEqual(['host-bound'])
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

describe('small-transfers', () => {
  const rows = (count, options) => (cl) => {
    const [queue, data] = [cl.queue(), cl.buffer('rows')]
    for (let i = 0; i < count; i++) queue.write(data, { offset: i * 256, size: 256, ms: 0.004, ...options })
    queue.run('sum', { reads: [data], writes: [cl.buffer()], ms: 0.2 })
    queue.finish()
  }

  test.each([false, true])('is the one cause, whether or not they block (%s)', (blocking) => {
    const { warnings, losses } = judge(rows(200, { blocking }), { latencyNs: 3000 }, { calibration: calibrationOf() })
    expect(warnings).toEqual(['small-transfers'])
    expect(losses[0].message).toMatch(/200 transfers of 256 B .* 64 MB\/s, where large ones reach 52 GB\/s/)
  })

  test('needs many', () => {
    expect(judge(rows(8)).losses).toEqual([])
  })
})

describe('round-trip', () => {
  const iterate = ({ hostMs = 0, elsewhere = false } = {}) =>
    judge((cl) => {
      const [queue, from, to] = [cl.queue(), cl.buffer('from'), cl.buffer('to')]
      const host = queue.pinnedMemory()
      for (let i = 0; i < 10; i++) {
        queue.write(from, { host: elsewhere ? host + MiB : host, blocking: true })
        queue.run('step', { reads: [from], writes: [to] })
        queue.read(to, { host, blocking: true })
        cl.sleep(hostMs)
      }
    })

  test('costs both transfers, and is the cause behind the blocking calls', () => {
    const { warnings, losses, headline } = iterate()
    expect(warnings).toEqual(['round-trip'])
    expect([losses[0].count, inMs(losses[0].costNs)]).toEqual([9, 18])
    expect(losses[0].message).toContain('This assumes that the host did not change the data.')
    expect(headline).toMatch(/read back only to be written.*nothing to gain/)
  })

  test('is a note where the host had time to change the data', () => {
    expect(iterate({ hostMs: 1 }).finding('round-trip').severity).toBe('note')
  })

  test.each([false, true])(
    'is no name for a bandwidth test, or one array sent again and again (kernels: %s)',
    (kernels) => {
      const { warnings } = judge((cl) => {
        const [queue, data] = [cl.queue(), cl.buffer()]
        const host = queue.pinnedMemory()
        for (let i = 0; i < 10; i++) queue.read(data, { host, blocking: true })
        for (let i = 0; i < 10; i++) {
          queue.write(data, { host, blocking: true })
          if (kernels) queue.run('step', { writes: [data] })
        }
      })
      expect(warnings).not.toContain('round-trip')
    },
  )

  test('is no name for new input in the host memory of an older result, as an allocator hands it out', () => {
    const { finding } = judge((cl) => {
      const [queue, from, to] = [cl.queue(), cl.buffer('from'), cl.buffer('to')]
      const pool = queue.pinnedMemory()
      for (let i = 0; i < 20; i++) {
        queue.write(from, { host: pool + (i % 4) * MiB, blocking: true })
        queue.run('step', { reads: [from], writes: [to] })
        queue.read(to, { host: pool + ((i + 3) % 4) * MiB, blocking: true })
      }
    })
    expect(finding('round-trip')).toBeUndefined()
  })

  test('needs the same host range', () => {
    expect(iterate({ elsewhere: true }).finding('round-trip')).toBeUndefined()
  })
})
