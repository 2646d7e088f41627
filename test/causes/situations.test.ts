import { describe, expect, test } from 'vitest'
import { MiB } from '../support/simulate.ts'
import { cpu, inMs, judge, ms, pipeline } from './support.ts'

describe('set-up and compilation', () => {
  const withSetUp = (body) => (cl) => {
    const queue = cl.queue('staging')
    const staging = queue.map(cl.buffer('', { allocHost: true }), 'read-write', { blocking: true, ms: 3 })
    cl.sleep(400)
    cl.call('clBuildProgram', { hostMs: 300 })
    body(cl)
    cl.sleep(200)
    queue.unmap(staging, { ms: 3 })
    queue.finish()
  }

  test('are told apart from a good pipeline', () => {
    const { losses, headline, device } = judge(withSetUp(pipeline()))
    expect(losses).toEqual([])
    expect([inMs(device.breakdown.setUpNs), inMs(device.breakdown.tearDownNs)]).toEqual([700, 200])
    expect(headline).toMatch(
      /^Overlapped.* Of the 920 ms wall time, 600 ms went to the program's own code and 300 ms to building 1 program\.$/,
    )
  })

  test.each([
    ['a long unmap', (queue, staging) => queue.unmap(staging, { ms: 20 })],
    ['a short fill', (queue, _, cl) => queue.fill(cl.buffer(), { ms: 0.1 })],
  ])('take no blame from the real cause, as when %s follows the final wait', (_, last) => {
    const program = (cl) => {
      const queue = cl.queue('staging')
      const staging = queue.map(cl.buffer('', { allocHost: true }), 'read-write', { blocking: true, ms: 20 })
      pipeline({ queues: 1 })(cl)
      last(queue, staging, cl)
      queue.finish()
    }
    const { losses } = judge(program)
    expect(losses.map(({ rule, costNs }) => [rule, inMs(costNs)])).toEqual([['single-queue', 22]])
  })

  test('are told apart where long maps pull the verdict of a good pipeline down', () => {
    const { losses, headline, device } = judge((cl) => {
      cl.queue().map(cl.buffer('', { allocHost: true }), 'read-write', { blocking: true, ms: 30 })
      pipeline({ kernel: () => ({ ms: 2 }) })(cl)
    })
    expect([device.verdict, device.mappingNs, losses]).toEqual(['partial', 30 * ms, []])
    expect(headline).toMatch(
      /^Between set-up and tear-down \(26 ms\), overlapped: 8\d%.*; with them, partly overlapped.* nothing to gain/,
    )
  })

  test('do not hide a serial one', () => {
    const { warnings, headline } = judge(withSetUp(pipeline({ queues: 1 })))
    expect(warnings).toEqual(['single-queue'])
    expect(headline).not.toContain('nothing to gain')
  })

  test("do not hide one either when a CPU driver compiles inside a kernel's first launch", () => {
    const { warnings, losses, remarks, device } = judge(
      pipeline({ queues: 1, kernel: (i) => ({ ms: i ? 1 : 1501 }) }),
      cpu,
    )
    expect([warnings, device.compilingNs]).toEqual([['single-queue'], 1500 * ms])
    expect(inMs(losses[0].costNs)).toBe(22)
    expect(remarks[0]).toContain('1.5 s went to compiling kernels')
  })

  test('include the pause before a first launch, though a library makes a kernel object for every launch', () => {
    const { losses, device } = judge((cl) => {
      const queue = cl.queue()
      for (let i = 0; i < 30; i++) {
        for (const name of ['product', 'norm']) {
          if (i === 0) cl.sleep(200)
          cl.call('clCreateKernel')
          queue.run(name)
        }
      }
      queue.finish()
    })
    expect([losses, inMs(device.breakdown.setUpNs)]).toEqual([[], 199])
  })

  test('a first launch that is larger than the rest is no compilation', () => {
    const kernel = (i) => (i ? {} : { ms: 500, global: 500 * MiB })
    expect(judge(pipeline({ kernel }), cpu).device.compilingNs).toBe(0)
  })

  test('are no fault between kernels either', () => {
    const { losses, device } = judge((cl) => {
      const [queue, data] = [cl.queue(), cl.buffer()]
      for (const name of ['a', 'b', 'c', 'd']) {
        if (name < 'c') cl.call('clBuildProgram', { hostMs: 100 })
        else cl.buffer()
        cl.sleep(20)
        queue.run(name, { writes: [data] })
        queue.finish()
      }
    })
    expect(losses).toEqual([])
    expect(device.breakdown.setUpNs).toBe(device.idleNs)
  })
})

describe('where overlap has nothing to gain', () => {
  test.each([false, true])('upload once, iterate and read once raises nothing (blocking: %s)', (blocking) => {
    const { losses, headline, device } = judge((cl) => {
      const [queue, a, b] = [cl.queue(), cl.buffer(), cl.buffer()]
      for (const buffer of [a, b]) queue.write(buffer, { ms: 5, blocking })
      for (let i = 0; i < 40; i++) queue.run('step', i % 2 ? { reads: [b], writes: [a] } : { reads: [a], writes: [b] })
      queue.read(a, { ms: 5, blocking: true })
    })
    expect([device.verdict, device.hideableNs]).toEqual(['serial', 0])
    expect(headline).toContain('Serial, but overlap has nothing to gain')
    expect(losses).toEqual([])
  })

  test('transfers too short to matter raise nothing', () => {
    const { losses, headline } = judge(pipeline({ queues: 1, kernel: () => ({ ms: 100 }) }))
    expect(headline).toContain('nothing to gain')
    expect(losses).toEqual([])
  })

  test('that is not claimed where it depends on which chunk a kernel reads', () => {
    const { device, headline } = judge((cl) => {
      const [queue, data] = [cl.queue(), cl.buffer('data', { size: 4 * MiB })]
      const chunks = [0, 1, 2, 3].map((i) => ({ offset: i * MiB, size: MiB }))
      for (const chunk of chunks) queue.write(data, chunk)
      for (const _ of chunks) queue.run('next chunk', { writes: [data] })
      queue.finish()
    })
    expect(device.hideableNs).toBeNull()
    expect(headline).not.toContain('nothing to gain')
  })
})

describe('bad timestamps', () => {
  test('untimed commands leave the verdict unknown and blame nobody', () => {
    const stamps = (given, id) => (id % 3 === 1 ? { ...given, start: 0n, end: 0n } : given)
    const { device, losses, headline, why } = judge(pipeline({ queues: 1, read: () => ({ blocking: true }) }), {
      stamps,
    })
    expect([device.verdict, device.hideableNs]).toEqual(['unknown', null])
    expect(headline).toMatch(/^Overlap unknown: 12 commands have no usable timestamps/)
    expect(losses).toEqual([])
    expect([why(1).reason, why(2).reason]).toEqual(['unknown', 'unknown'])
  })

  test('a START before SUBMIT changes no cause, and puts its error on waiting times', () => {
    const stamps = (given) => ({ ...given, start: given.start - 333_000n, end: given.end - 333_000n })
    const { warnings, why } = judge(pipeline({ queues: 1 }), { stamps })
    expect(warnings).toEqual(['single-queue'])
    expect(why(3).sentence).toMatch(/followed read #2 .*\(±333 µs\)/)
  })

  test('markers stamped early order commands and time nothing', () => {
    const stamps = (given, id) => (id % 4 === 3 ? { ...given, start: given.queued, end: given.queued } : given)
    const markers = []
    const program = pipeline({
      write: (i) => ({ after: [markers[i - 1]] }),
      between: (_, { download }) => [markers.push(download.marker()), download.flush()],
    })
    const { warnings, why } = judge(program, { stamps })
    expect(warnings).toEqual(['needless-wait'])
    expect(why(4)).toMatchObject({ reason: 'event', command: 2 })
  })

  test('ticks of 125/3 ns give the same cause and cost', () => {
    const epoch = 1_800_000_000_000_000_000n
    const stamps = (given) =>
      Object.fromEntries(Object.entries(given).map(([name, time]) => [name, ((time - epoch) * 3n) / 125n]))
    const { warnings, losses } = judge(pipeline({ read: () => ({ blocking: true }) }), { stamps })
    expect(warnings).toEqual(['blocking-call'])
    expect(inMs(losses[0].costNs)).toBe(22)
  })
})

test('a problem on several devices is one finding', () => {
  const { losses, headline } = judge((cl) => {
    const queues = [0, 1].map((device) => cl.queue(`card ${device}`, { device }))
    for (let i = 0; i < 12; i++) {
      const data = cl.buffer()
      queues[i % 2].write(data)
      queues[i % 2].run('scale', { writes: [data] })
    }
    for (const queue of queues) queue.finish()
  })
  expect(losses).toMatchObject([{ rule: 'single-queue', count: 10, message: expect.stringContaining('2 devices') }])
  expect(headline).toMatch(/^GPU 0: Serial.* GPU 1: Serial/)
})

test("a pause is placed by the program's next call, not by the recorder's work before that", () => {
  const { finding } = judge((cl) => {
    const queue = cl.queue()
    for (let i = 0; i < 10; i++) {
      cl.sleep(5)
      cl.call('recorder')
      queue.run('step', { line: 7 })
    }
    queue.finish()
  })
  expect(finding('host-bound').message).toMatch(/in its own code before cl\w+ \(main\.c:7\)/)
})
