import { describe, expect, test } from 'vitest'
import { pacedRate } from '../../src/core/analysis/phases/loops/pacing.ts'
import { calibrationOf, cpu, judge, judged, ms } from './support.ts'
import { simulate } from '../support/simulate.ts'

/** Numbers from 0 to 1 that are the same in every run. */
function seeded(seed) {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647
}

const bitsOf = (float) => new Uint32Array(Float32Array.of(float).buffer)[0]

describe('launch-bound', () => {
  const steps =
    (options, count = 100) =>
    (cl) => {
      const [queue, data] = [cl.queue(), cl.buffer()]
      for (let i = 0; i < count; i++)
        for (const name of ['a', 'b', 'c']) queue.run(name, { writes: [data], ...options })
      queue.finish()
    }

  test('is the one cause where the host needs longer to launch a kernel than the device to run it', () => {
    const { warnings, losses, device } = judge(
      steps({ ms: 0.002, hostMs: 0.015 }),
      {},
      { calibration: calibrationOf() },
    )
    expect([warnings, losses.length]).toEqual([['launch-bound'], 1])
    expect(losses[0].costNs / device.spanNs).toBeGreaterThan(0.95)
    expect(losses[0].message).toMatch(/^300 launches.* 16 µs each.* 2\.5 times as costly/)
    expect(losses[0].fix).toContain('An iteration of 48 µs has 3 launches')
  })

  test('is found though no gap shows, where tiny kernels read as long as their launches', () => {
    const { warnings, device } = judge(steps({ ms: 0.006, hostMs: 0.005 }))
    expect([warnings, device.idleNs]).toEqual([['launch-bound'], 0])
  })

  test.each([
    ['launches hide behind long kernels', steps({ ms: 0.05, hostMs: 0.015 })],
    ['a full queue holds the host', steps({ ms: 0.05, hostMs: 0.049 })],
    ['there are few', steps({ ms: 0.002, hostMs: 0.015 }, 5)],
  ])('is silent where %s', (_, program) => {
    expect(judge(program).finding('launch-bound')).toBeUndefined()
  })

  test('takes no part of a kernel on a CPU device for its launch', () => {
    expect(judge(steps({ ms: 0.006, hostMs: 0.005 }), cpu).losses).toEqual([])
  })
})

describe('needed-readback', () => {
  /** Each round runs a kernel with `value(i)`, and fetches a few bytes. */
  const solver =
    ({
      value,
      sameHost = false,
      size = 1024,
      fetch = (queue, sum, options) => queue.read(sum, { ...options, blocking: true }),
    }) =>
    (cl) => {
      const [queue, data, sum, host] = [cl.queue(), cl.buffer(), cl.buffer('sum'), cl.hostMemory()]
      for (let i = 0; i < 50; i++) {
        queue.run('update', { writes: [data, sum], values: [value(i)], ms: 0.03 })
        fetch(queue, sum, { size, host: sameHost ? host : host + i * size, ms: 0.002, line: 7 })
        cl.sleep(0.02)
      }
    }
  const random = seeded(1)
  const alpha = () => bitsOf(random())
  const driver = { latencyNs: 5000 }

  test.each([
    ['a blocking read', undefined],
    ['a read and clFinish', (queue, sum, options) => [queue.read(sum, options), queue.finish()]],
    [
      'clFinish and a blocking read',
      (queue, sum, options) => [queue.finish(), queue.read(sum, { ...options, blocking: true })],
    ],
    [
      'a map',
      (queue, sum, { size }) => queue.unmap(queue.map(sum, 'read', { size, blocking: true, ms: 0.002 }), { ms: 0.001 }),
    ],
  ])('takes the place of the advice not to block, where %s steers the next launch', (_, fetch) => {
    const { losses, warnings, run } = judge(solver({ value: alpha, fetch }), driver)
    expect(warnings).toEqual(['needed-readback'])
    expect(losses.map(({ rule }) => rule)).toEqual(['needed-readback'])
    expect(losses[0]).toMatchObject({ count: 49, fix: expect.stringContaining('Keep the value on the device') })
    const unblocked = run
      .predictor({ type: 'run' })
      .prediction()
      .changes.find(({ change }) => change === 'non-blocking')
    expect(unblocked?.steps.join() ?? '').not.toContain('CL_FALSE')
  })

  test('advises looking less often where one small place is read into again and again', () => {
    const { losses } = judge(solver({ value: () => 1, sameHost: true, size: 4 }), driver)
    expect(losses).toMatchObject([
      { rule: 'needed-readback', fix: expect.stringContaining('only every few iterations') },
    ])
  })

  test('is found where the host enqueues one more kernel before it waits for the result', () => {
    const { warnings } = judge((cl) => {
      const [queue, data, count, host] = [cl.queue(), cl.buffer(), cl.buffer(), cl.hostMemory()]
      for (let i = 0; i < 50; i++) {
        queue.run('find', { writes: [count], ms: 0.05 })
        const read = queue.read(count, { size: 4, host, ms: 0.002 })
        queue.run('clear', { writes: [data], ms: 0.001, hostMs: 0.001 })
        cl.wait([read])
        cl.sleep(0.04)
      }
    })
    expect(warnings).toEqual(['needed-readback'])
  })

  test.each([
    ['a constant', () => 7],
    ['a counter', (i) => i],
    ['a counter that wraps', (i) => i % 7],
    ['a flag that alternates', (i) => i % 2],
    ['the time', (i) => bitsOf(i * 0.01)],
    ['a rate that decays', (i) => bitsOf(0.9 ** i)],
  ])('is not claimed for results that are collected while %s is passed', (_, value) => {
    const { finding, warnings } = judge(solver({ value }), driver)
    expect(finding('needed-readback')).toBeUndefined()
    expect(warnings).toContain('blocking-call')
  })

  test.each([
    ['new values', alpha, true],
    ['two counters', (i, thread) => 1000 * thread + i, false],
  ])('judges each thread by its own launches: %s', (_, value, isNeeded) => {
    const { warnings } = judge((cl) => {
      const parts = [0, 1].map(() => ({ queue: cl.queue(), sum: cl.buffer(), done: 0 }))
      for (let turn = 0; turn < 100; turn++) {
        const thread = Number(random() < 0.5)
        const part = parts[thread]
        cl.thread(`worker ${thread}`, () => {
          part.queue.run('update', { writes: [part.sum], values: [value(part.done++, thread)], ms: 0.02 })
          part.queue.read(part.sum, { size: 1024, blocking: true, ms: 0.001 })
        })
      }
    }, driver)
    expect(warnings.includes('needed-readback')).toBe(isNeeded)
  })

  test('is not claimed for large results', () => {
    expect(judge(solver({ value: alpha, sameHost: true, size: 1 << 20 }), driver).warnings).toEqual(['blocking-call'])
  })
})

describe('pacing', () => {
  /** `pause(i, elapsedMs)` gives the sleep after frame i. */
  const player = (pause) => (cl) => {
    const [queue, frame, random] = [cl.queue(), cl.buffer(), seeded(2)]
    const startNs = cl.stream.now
    for (let i = 1; i <= 60; i++) {
      queue.run('filter', { writes: [frame], ms: 2 + random() })
      queue.finish()
      cl.sleep(pause(i, (cl.stream.now - startNs) / ms))
    }
  }

  test.each([
    ['an exact timer', (i, elapsed) => (i * 1000) / 30 - elapsed],
    ['sleeps of 10 ms', (i, elapsed) => 10 * Math.ceil(((i * 1001) / 30 - elapsed) / 10)],
  ])('with %s is no lost time', (_, pause) => {
    const { losses, headline } = judge(player(pause))
    expect(losses).toEqual([])
    expect(headline).toMatch(/60 iterations, paced at 30 a second; the device works for 2\.\d+ ms of each 33\.3 ms/)
  })

  test('is not seen in work that takes as long as a frame by chance', () => {
    const random = seeded(3)
    expect(judge(player(() => 30.3 + random())).warnings).toEqual(['host-bound'])
    const mistakenOf1000 = (iterations, meanMs) =>
      Array.from({ length: 1000 }, () => {
        const eachMs = meanMs()
        let nowNs = 0
        const startNs = Array.from({ length: iterations }, () => (nowNs += eachMs * ms * (0.97 + 0.06 * random())))
        return pacedRate({ groups: { size: 1, startNs } })
      }).filter((rate) => rate !== null).length
    // Delays that happen to cancel look like a clock, but not for long.
    expect(mistakenOf1000(60, () => 5 + 45 * random())).toBeLessThan(5)
    expect(mistakenOf1000(60, () => 1000 / 30)).toBeLessThan(60)
    expect(mistakenOf1000(200, () => 1000 / 30)).toBe(0)
  })
})

test('findings follow the range', () => {
  const trace = simulate((cl) => {
    const [queue, data] = [cl.queue(), cl.buffer()]
    for (let i = 0; i < 200; i++) queue.run('tiny', { writes: [data], ms: 0.002, hostMs: 0.015 })
    for (let i = 0; i < 20; i++) {
      queue.run('large', { writes: [data] })
      queue.finish()
      cl.sleep(3)
    }
  })
  const middleNs = trace.commands.startNs[200]
  const warningsIn = (startNs, endNs) => judged(trace, { scope: { type: 'range', startNs, endNs } }).warnings
  expect([warningsIn(0, middleNs), warningsIn(middleNs, trace.endNs)]).toEqual([['launch-bound'], ['host-bound']])
  expect(warningsIn(trace.commands.startNs[100], trace.commands.startNs[120])).toEqual(['launch-bound'])
})
