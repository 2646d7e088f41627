import { describe, expect, test } from 'vitest'
import { calibrationOf, cpu, inMs, judge, pipeline } from './support.ts'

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
