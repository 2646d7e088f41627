import { describe, expect, test } from 'vitest'
import { explainHang } from '../../src/core/analysis/rules/faults/hang.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { simulate } from '../support/simulate.ts'
import { faultsOf, grades } from './faults.ts'

const liveHangOf = (trace) => explainHang(sourceOf(trace))

/** A barrier in "compute" waits on a marker in "upload". `between` runs before the host blocks. */
const barrierOnMarker =
  (between = () => {}) =>
  (cl) => {
    const [upload, compute, input] = [cl.queue('upload'), cl.queue('compute'), cl.buffer('input')]
    upload.write(input, { line: 10 })
    const marker = upload.marker({ line: 11 })
    compute.barrier({ after: [marker], line: 12 })
    compute.run('use', { reads: [input], line: 13 })
    between({ cl, upload, input, marker })
    compute.finish({ line: 14 })
    upload.finish()
  }

describe('missing-flush', () => {
  test('a barrier waits on a marker in a queue nobody flushed, and the driver runs it anyway', () => {
    const found = faultsOf(barrierOnMarker())
    expect(found).toMatchObject([{ rule: 'missing-flush', severity: 'error', count: 1, commands: [1, 2] }])
    expect(found[0].message).toMatchInlineSnapshot(
      `"The host blocked in clFinish (main.c:14) on barrier #2 (queue "compute", main.c:12), which waits for marker #1 (main.c:11) in queue "upload", and nobody had flushed that queue; this driver ran it anyway, but another may hang."`,
    )
    expect(found[0].fix).toMatchInlineSnapshot(
      `"Call clFlush on queue "upload" after enqueueing marker #1. A wait flushes only its own queue, and a poll flushes none."`,
    )
  })

  test.each([
    ['clFlush', ({ upload }) => upload.flush()],
    ['clFinish', ({ upload }) => upload.finish()],
    ['a blocking read', ({ upload, input }) => upload.read(input, { blocking: true })],
    ['clWaitForEvents', ({ cl, marker }) => cl.wait([marker])],
    [
      'releasing the queue',
      ({ cl, upload }) => [
        cl.device.flush(upload, cl.stream.now),
        cl.call('clReleaseCommandQueue', { queue: upload.handle }),
      ],
    ],
    ["another thread's flush", ({ cl, upload }) => cl.thread('other', () => upload.flush())],
  ])('%s is enough, even after the dependent enqueue', (_, flush) => {
    expect(faultsOf(barrierOnMarker(flush), { needsFlush: true })).toEqual([])
  })

  test('a flush before the enqueue is not enough, and each repeat is counted', () => {
    const found = faultsOf((cl) => {
      const [compute, data, output] = [cl.queue('compute'), cl.queue('data'), cl.buffer('output')]
      for (let i = 0; i < 6; i++) {
        compute.flush()
        data.read(output, { after: [compute.run('make', { writes: [output] })], blocking: true })
      }
    })
    expect(found).toMatchObject([{ rule: 'missing-flush', count: 6 }])
  })

  test('follows the chain through a flushed queue', () => {
    const [finding] = faultsOf((cl) => {
      const [a, b, c] = ['a', 'b', 'c'].map((name) => cl.queue(name))
      const middle = b.run('second', { after: [a.run('first')] })
      b.flush()
      cl.wait([c.run('third', { after: [middle] })])
    })
    expect(finding.fix).toContain('clFlush on queue "a"')
  })

  test('a flush by another thread during the wait is in time', () => {
    const found = faultsOf((cl) => {
      const [a, b] = [cl.queue('a'), cl.queue('b')]
      b.run('second', { after: [a.run('first')] })
      cl.call('clFinish', { queue: b.handle, exit: 0 })
      cl.thread('other', () => a.flush())
      cl.stream.return({ exit: cl.stream.now + 3e6 })
    })
    expect(found).toEqual([])
  })

  test('polling in a loop flushes nothing', () => {
    expect(grades(faultsOf((cl) => cl.poll(cl.queue('a').run('work'))))).toEqual(['warning missing-flush'])
  })
})

describe('hang', () => {
  const hangOf = (program, options = {}) =>
    faultsOf(program, { status: 'timed-out', ...options }).find(({ rule }) => rule === 'hang')

  test('follows the chain down to the queue that nobody flushed', () => {
    const found = faultsOf(barrierOnMarker(), { needsFlush: true, status: 'timed-out' })
    expect(grades(found)).toEqual(['error hang', 'error missing-flush'])
    expect(found[0].commands).toEqual([0, 1, 2, 3])
    expect(found[0].message).toMatchInlineSnapshot(
      `"The host was blocked in clFinish (main.c:14) for 15 s on kernel "use" #3 (queue "compute", main.c:13), which waits for barrier #2 (queue "compute", main.c:12), which waits for marker #1 (queue "upload", main.c:11), which waits for write #0 to "input" (queue "upload", main.c:10), and nobody has flushed queue "upload"; 3 commands wait behind it."`,
    )
    expect(found[0].fix).toContain('clFlush on queue "upload"')
  })

  const unsetUserEvent = (cl) => {
    const [queue, data] = [cl.queue('work', { outOfOrder: true }), cl.buffer('data')]
    queue.run('unrelated')
    const sent = queue.write(data, { after: [cl.userEvent({ line: 7 })] })
    queue.run('use', { reads: [data], after: [sent] })
    queue.finish({ line: 9 })
  }

  test('names the user event that nobody sets, and what waits behind it', () => {
    const finding = hangOf(unsetUserEvent)
    expect(finding).toMatchObject({ severity: 'error', commands: [1] })
    expect(finding.message).toMatchInlineSnapshot(
      `"The host was blocked in clFinish (main.c:9) for 15 s on write #1 to "data" (queue "work"), which waits for user event 0 (created at main.c:7), which nobody has set; 2 commands wait behind it."`,
    )
  })

  test('explains a live snapshot in the same words', () => {
    expect(liveHangOf(simulate(unsetUserEvent))).toEqual(hangOf(unsetUserEvent))
    expect(liveHangOf(simulate((cl) => cl.queue('idle').finish()))).toBeNull()
  })

  test('a wait for the user event itself', () => {
    expect(hangOf((cl) => cl.wait([cl.userEvent()])).message).toMatchInlineSnapshot(
      `"The host was blocked in clWaitForEvents for 15 s on user event 0, which nobody has set."`,
    )
  })

  const spinning = (cl) => {
    const [queue, flag] = [cl.queue('work'), cl.buffer('flag')]
    queue.run('spin', { writes: [flag], ms: Infinity })
    queue.run('release', { writes: [flag] })
    queue.read(flag, { blocking: true })
  }

  test('names the kernel that never ends, and the one that it may be waiting for', () => {
    const finding = hangOf(spinning, { needsFlush: true, hangMs: 12_000 })
    expect(finding.message).toMatchInlineSnapshot(
      `"The host was blocked in clEnqueueReadBuffer for 12 s on read #2 of "flag" (queue "work"), which waits for kernel "spin" #0 (queue "work"), which started and has not ended; 2 commands wait behind it."`,
    )
    expect(finding.fix).toMatchInlineSnapshot(
      `"If it loops until kernel "release" #1 changes "flag", end it there and order the two with an event: OpenCL never promises that two commands run together. Otherwise check its loops and barriers."`,
    )
  })

  test('a loop of polls is a wait too', () => {
    const finding = hangOf((cl) => cl.poll(cl.queue('a').run('work')), { needsFlush: true })
    expect(finding.message).toMatch(/polling with clGetEventInfo.*nobody has flushed queue "a"/)
  })

  test('a call that is stuck inside the driver', () => {
    const trace = simulate((cl) => cl.block('clBuildProgram', {}, [{}]))
    expect(liveHangOf(trace).message).toBe(
      'The host was blocked in clBuildProgram for 15 s, with no unfinished command to wait for.',
    )
  })

  test.each([
    ['cancelled', 50, undefined],
    ['cancelled', 3000, 'warning'],
    ['cancelled', 11_000, 'error'],
    ['timed-out', 1000, 'error'],
    ['crashed', 3000, undefined],
    ['crashed', 11_000, 'error'],
    ['complete', 11_000, undefined],
  ])('a run %s after %d ms without progress: %s', (status, hangMs, severity) => {
    expect(hangOf(spinning, { status, hangMs })?.severity).toBe(severity)
  })
})
