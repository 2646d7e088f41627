import { expect, test } from 'vitest'
import { openingOf } from '../../src/core/timeline/opening.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { opened } from '../support/opened.ts'
import { simulate } from '../support/simulate.ts'
import { program, times } from './support.ts'

const headlineOf = (trace) => opened(trace).summary().headline

test('the headline gives the loop and its limit, then wall time, then the verdict in a clause', () => {
  const trace = simulate((cl) => {
    const queue = cl.queue()
    for (let i = 0; i < 3; i++) cl.call('clBuildProgram', { hostMs: 300 })
    for (let step = 0; step < 50; step++) {
      queue.run('forces', { ms: 3, global: 12 })
      queue.run('move', { ms: 1 })
    }
    queue.read(cl.buffer(), { blocking: true })
  })
  expect(headlineOf(trace)).toBe(
    '50 iterations of 4 ms; kernel "forces" takes 75% of each, in only 12 work-items. Of the 1.1 s wall time, 900 ms went to building 3 programs. Serial, but overlap has nothing to gain.',
  )
})

test.each([
  [times(20, 'ABCD|'), 'kernels take nearly all of each, led by kernel "A" with 25%'],
  [times(20, 'A|...'), "the host's own code takes 97% of each, and the device is busy for 3%"],
  [times(20, '1A2A1|2|'), 'on each of 2 threads'],
])('of %#, the headline names the limit', (text, words) => expect(headlineOf(program(text))).toContain(words))

test("the host's own code is named where it fills the device's idle time, though it is under 40%", () => {
  const trace = program(times(20, 'AB|...'), () => ({ ms: 1.5 }), { latencyNs: 1e6 })
  expect(headlineOf(trace)).toContain("the device is busy for 37% of each, and the host's own code takes 37%.")
})

test("the program's own code outside the loop is where the wall time went", () => {
  const trace = program(`w|${times(300, '.')}${times(20, 'AB|')}`)
  expect(headlineOf(trace)).toContain("Of the 304 ms wall time, 300 ms went to the program's own code.")
})

test('a fault comes first, and the headline stays within three sentences', () => {
  const trace = program(`${times(20, 'wA|...')} BBC`, () => ({}), { needsFlush: true })
  const { headline } = opened(trace).summary()
  expect(headline).toMatch(/^The program ended with commands that were never seen to finish \(unfinished-work\)\. /)
  expect(headline.split(/(?<=\.) /)).toHaveLength(3)
})

test('a slow iteration is told by what was different in it', () => {
  const odd = { 10: 'AB.....|', 20: 'ABXX|' }
  const trace = program(
    times(40, (i) => odd[i] ?? 'AB|'),
    (letter, id) => ({ ms: letter === 'X' ? 1 : id === 62 ? 9 : 0.1 }),
  )
  expect(
    opened(trace)
      .slowIterations(0)
      .map(({ index, difference }) => [index, difference]),
  ).toEqual([
    [30, 'Kernel "A" took 9 ms instead of 100 µs.'],
    [10, 'The host spent 5 ms more in its own code.'],
    [20, 'It also ran 2 commands (2 ms), such as kernel "X".'],
  ])
})

test.each(['Ab', 'A|'])('a wait as the program exits is no part of the last iteration of %s', (body) => {
  const [loop] = opened(program(`${times(20, body)}${times(50, '.')}|.....|`)).loops()
  expect(loop.totalNs / loop.medianNs).toBeCloseTo(20, 1)
})

test('a pause between two waits is told as a part of the iteration that it makes slow', () => {
  const [slow] = opened(program(times(20, (i) => (i === 10 ? 'Ab.....|' : 'Ab|')))).slowIterations(0)
  expect([slow.index, slow.difference]).toEqual([11, 'The host spent 5 ms more in its own code.'])
})

test("the typical iteration's critical path leaves out what ran beside it", () => {
  const trace = simulate((cl) => {
    const [compute, side, data] = [cl.queue('compute'), cl.queue('side'), cl.buffer()]
    for (let i = 0; i < 20; i++) {
      const sent = side.write(data, { ms: 1 })
      const long = compute.run('long', { ms: 3 })
      cl.wait([compute.run('join', { after: [sent, long] })])
    }
  })
  expect(
    opened(trace)
      .typicalIteration(0)
      .timed.map(({ name, critical }) => [name, critical]),
  ).toEqual([
    ['clEnqueueWriteBuffer', false],
    ['long', true],
    ['join', true],
  ])
})

test("the host's parts of an untimed loop are not those of the iteration that waits at its end", () => {
  const trace = program(`${times(600, 'A')}|`, (_, id) => ({ skipped: id % 200 >= 20 }))
  expect(opened(trace).loops()[0].profile.host).toMatchObject({ waitNs: 0, otherCallsNs: 1000 })
})

test('a long loop opens on a few iterations, and a short one whole', () => {
  expect(openingOf(opened(program(times(100, 'ABCb'))), wholeRun).caption).toMatch(/^iterations #\d+ to #\d+ of 100$/)
  const uneven = opened(program(times(100, (i) => (i % 7 === 6 ? 'ABCDEFGHIb.....' : 'ABCDEFGHIb'))))
  const { startNs, endNs } = openingOf(uneven, wholeRun).scope
  expect(endNs - startNs).toBeLessThan(5e6)
  expect(openingOf(opened(program(times(12, 'wAb'))), wholeRun).caption).toBeNull()
})

test('a run with no loop says so when it is asked for that scope', () => {
  expect(() => opened(program('wAb')).scope('loop')).toThrow('This run has no loop.')
})

test.each([
  ['the device waits for them', true, 20_000],
  ['they are hidden behind the device', false, 0],
])('the time to note calls is taken off an iteration if %s', (_, waits, takenNs) => {
  const loopWith = (callNs) => {
    const trace = simulate((cl) => {
      cl.stream.describe('costs', 0, { callNs })
      const queue = cl.queue()
      for (let step = 0; step < 50; step++) {
        for (let i = 0; i < 38; i++) cl.call('clRetainEvent')
        queue.run('step', { ms: 1 })
        if (waits) queue.finish()
      }
      queue.finish()
    })
    return opened(trace).loops()[0]
  }
  const [recorded, corrected] = [loopWith(0), loopWith(500)]
  expect(recorded.medianNs - corrected.medianNs).toBe(takenNs)
  expect(recorded.p99Ns - corrected.p99Ns).toBe(takenNs)
})
