import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { findLoops } from '../../src/core/analysis/phases/loops/find-loops.ts'
import { iterationsOf } from '../../src/core/analysis/phases/loops/iterations.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { simulate } from '../support/simulate.ts'
import { loopsOf, program, shapesOf, times } from './support.ts'

test.each([
  ['set-up and tear-down', `wwwwww I| ${times(30, 'ABb')} Zb`, ['30 × 3']],
  ['one kernel', `w ${times(50, 'A')} b`, ['50 × 1']],
  ['a wait after every second launch', times(40, 'AA|'), ['40 × 2']],
  ['a pipeline that writes ahead', `w ${times(11, 'wAr')} Ar|`, ['12 × 3']],
  ['a solver whose first residual uses one of its kernels', `Bb ${times(20, 'ABb')}`, ['20 × 3']],
  ['an extra step now and then', times(200, (i) => (i % 10 === 9 ? 'ABXb' : 'AB')), ['200 × 2', '20 × 22']],
  ['an extra step inside every fourth', times(100, (i) => (i % 4 ? 'ABC' : 'AXBC')), ['100 × 3']],
  ['reports that repeat a part of the step', times(3, `${times(100, 'FGHI')} FGEb`), ['300 × 4']],
  ['no command that comes once', times(30, 'ABABA'), ['30 × 5', '60 × 2']],
  ['a branch', times(90, (i) => ((i * i) % 101 < 35 ? 'ABD|' : 'ACD|')), ['90 × 3']],
  ['an inner loop', times(40, `X ${times(20, 'J')} Yb`), ['40 × 23', '800 × 1']],
  [
    'an inner loop of varying length',
    times(30, (i) => `wX ${times(6 + ((i * 7) % 11), 'ABb')} Y`),
    ['30 × 36', '332 × 3'],
  ],
  ['an upload before every few launches', `${times(30, 'wAAAAAA')}|`, ['30 × 7', '180 × 1']],
  ['two inner loops', times(20, `w ${times(12, 'AB')} L ${times(12, 'CD')} b`), ['20 × 51']],
  ['two phases', `${times(20, 'wAb')} ${times(50, 'wBb')}`, ['50 × 3', '20 × 3']],
  ['two phases that share a kernel', `${times(60, 'AB')} ${times(30, 'AC')} |`, ['60 × 2', '30 × 2']],
  ['two threads with one body', times(25, '1w2w1A2A2b1b'), ['25 × 3', '25 × 3']],
  ['a thread that feeds another', times(25, '1w2AB2|'), ['25 × 2', '25 × 1']],
  ['threads that each do a little', times(9, (i) => `${i}wABb`), ['9 × 4']],
  ['transfers alone', times(6, 'wb'), ['6 × 2']],
])('the loop is found with %s', (_, text, shapes) => expect(shapesOf(text)).toEqual(shapes))

/** Twelve times ten steps from line 10, each time followed by kernels from the given lines and a read. */
const stepsAndReports = (lines, atHalfTime) =>
  simulate((cl) => {
    const queue = cl.queue()
    const [field, sum] = [cl.buffer('field'), cl.buffer('sum')]
    for (let step = 1; step <= 120; step++) {
      queue.run('advance', { writes: [field], line: 10 })
      if (step === 60) atHalfTime?.(cl)
      if (step % 10 > 0) continue
      for (const [name, line] of Object.entries(lines)) queue.run(name, { writes: [field, sum], line })
      queue.read(sum, { blocking: true })
    }
  })

test.each([
  ['a reduction in two stages', { R: 20, S: 20 }, [120, 12]],
  ['a reduction in three stages', { R: 20, S: 20, T: 20 }, [120, 12]],
  ['kernels from two lines', { R: 20, S: 21 }, [12, 120]],
  ['two kernels from the line that enqueues the steps too', { R: 10, S: 10 }, [12, 120]],
  ['two kernels whose lines are unknown', { R: undefined, S: undefined }, [12, 120]],
])('the main loop is the one that its author counts, when ten steps are followed by %s', (_, lines, iterations) =>
  expect(loopsOf(stepsAndReports(lines)).map((loop) => loop.iterations)).toEqual(iterations),
)

test('the lines from which another thread launches the same kernels do not count', () => {
  const trace = stepsAndReports({ R: 20, S: 21 }, (cl) =>
    cl.thread('other', () => {
      const [queue, own] = [cl.queue(), cl.buffer('own')]
      for (const name of ['R', 'S']) queue.run(name, { writes: [own], line: 30 })
    }),
  )
  expect(loopsOf(trace).map((loop) => loop.iterations)).toEqual([12, 120])
})

test.each([
  [
    'one call of a library',
    [
      { file: 'sum.c', line: 1 },
      { file: 'sum.c', line: 2 },
    ],
    [20, 20],
    [120, 12],
  ],
  ['two calls of a helper', [{ file: 'main.c', line: 5, own: true }], [20, 21], [12, 120]],
])('the stack tells when two kernels come from %s', (_, innermost, callers, iterations) => {
  const trace = stepsAndReports({ R: 20, S: 21 })
  const frames = []
  const sites = trace.sites.map((site) => {
    if (!(Number(site.line) >= 20)) return site
    const kernel = Number(site.line) - 20
    const stack = [innermost.at(kernel) ?? innermost[0], { file: 'main.c', line: callers[kernel], own: true }]
    return { ...stack.find(({ own }) => own), stack: stack.map((frame) => frames.push(frame) - 1) }
  })
  expect(loopsOf({ ...trace, sites, frames }).map((loop) => loop.iterations)).toEqual(iterations)
})

test.each(['', 'wAb', 'wwwwwwww A rrrrr|', 'wAb wAb wAb', 'ABCDEFGHIJKLMNOP|', 'wAwBwCwDwEwFb'])(
  '"%s" has no loop',
  (text) => expect(shapesOf(text)).toEqual([]),
)

test('kernels in a random order are no loop', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 2, max: 8 }), fc.integer({ min: 1, max: 2 ** 30 }), (kernels, seed) => {
      const next = () => (seed = (seed * 48271) % (2 ** 31 - 1)) / 2 ** 31
      expect(shapesOf(times(400, () => 'ABCDEFGH'[Math.floor(next() * kernels)]))).toEqual([])
    }),
    { numRuns: 25, seed: 1 },
  )
})

const textOf = (letters, minLength, maxLength) => fc.string({ unit: fc.constantFrom(...letters), minLength, maxLength })
const programs = fc.record({
  setUp: textOf('wwST|', 0, 6),
  head: textOf('wAB', 0, 3),
  tail: textOf('CDrb|', 0, 4),
  count: fc.integer({ min: 12, max: 80 }),
  extras: fc.uniqueArray(fc.nat(11), { maxLength: 2 }),
  extra: textOf('XYb', 1, 2),
  tearDown: textOf('Zb|', 0, 3),
  other: fc.boolean(),
})

test("a generated program's loop has the program's own count, and each iteration one launch of its kernel", async () => {
  await fc.assert(
    fc.property(programs, ({ setUp, head, tail, count, extras, extra, tearDown, other }) => {
      const body = (i) =>
        `${head}K${tail}${extras.includes(i - 1) && i % 4 === 0 ? extra : ''}${other && i % 9 === 0 ? '1w0' : ''}`
      const trace = program(setUp + times(count, body) + tearDown)
      const [source, [loop]] = [sourceOf(trace), loopsOf(trace)]
      const ofKernel = [...trace.commands.name.keys()].filter((id) => trace.strings[trace.commands.name[id]] === 'K')
      const iterations = [...iterationsOf(source, loop)]
      expect([loop.iterations, loop.commandsPerIteration]).toEqual([
        count,
        `${head}K${tail}`.replaceAll('|', '').length,
      ])
      const holding = (id) => iterations.find(({ firstCommand, endCommand }) => id >= firstCommand && id < endCommand)
      expect(ofKernel.map((id) => holding(id).index)).toEqual([...Array(count).keys()])
      expect(iterations.reduce((sum, { startNs, endNs }) => sum + endNs - startNs, 0)).toBe(loop.totalNs)
    }),
    { numRuns: 150, seed: 2 },
  )
})

test('iterations that warm up are counted, but are neither slow ones nor in the scope', () => {
  const slow = { 1: 50, 3: 20, 81: 5 }
  const { loops, loop } = findLoops(sourceOf(program(`w${times(100, 'Ab')}`, (_, id) => ({ ms: slow[id] ?? 0.1 }))))
  expect(loops[0]).toMatchObject({ iterations: 100, warmUpIterations: 2, medianNs: 201_500 })
  expect(loops[0].slowest[0]).toBe(40)
  expect(loop).toMatchObject({ name: 'loop', firstCommand: 5, endCommand: 201 })
})

test('a host that is far ahead of the device does not shorten the iterations', () => {
  expect(loopsOf(program(`${times(200, 'AB')}|`))[0]).toMatchObject({ medianNs: 200_000, averaged: false })
})

test.each([
  ['waits in each', `${times(2500, 'A|')}`, 52_000, false],
  ['waits only at the end', `${times(2500, 'A')}|`, 50_000, true],
])('a loop that %s is timed by its untimed stretches', (_, text, bareNs, averaged) => {
  // Timing triples a command's cost.
  const trace = program(text, (_letter, id) => (id % 700 < 100 ? { ms: 0.15 } : { ms: 0.05, skipped: true }))
  const [loop] = loopsOf(trace)
  expect(Math.abs(loop.medianNs / bareNs - 1)).toBeLessThan(0.02)
  expect(loop).toMatchObject({ iterations: 2500, averaged })
  expect(trace.commands.startNs[loop.typical]).toBeGreaterThan(0)
  // More than a thousand, so they are found again by groups.
  const iterations = [...iterationsOf(sourceOf(trace), loop)]
  expect(iterations.map(({ firstCommand }) => firstCommand)).toEqual([...Array(2500).keys()])
  expect(Math.abs(iterations[1234].endNs - iterations[1234].startNs - bareNs)).toBeLessThan(0.02 * bareNs)
  expect(iterations.at(-1).endNs).toBe(loop.endNs)
})

test.each([
  ['builds each of its kernels is set-up', { buildMs: 100, ms: 0.1 }, [200]],
  ['builds, but keeps the device busy, is a loop', { buildMs: 10, ms: 100 }, [10, 200]],
  ['only waits for the host is a loop', { buildMs: 0, ms: 0.1 }, [10, 200]],
])('before the training steps, a slow series that %s', (_, { buildMs, ms }, iterations) => {
  const trace = simulate((cl) => {
    const queue = cl.queue()
    for (let i = 0; i < 10; i++) {
      cl.sleep(20)
      if (buildMs) cl.call('clBuildProgram', { hostMs: buildMs })
      cl.wait([queue.run('random', { ms })])
    }
    for (let step = 0; step < 200; step++) {
      queue.run('forward', { ms: 0.2 })
      cl.wait([queue.run('backward', { ms: 0.2 })])
    }
  })
  expect(loopsOf(trace).map((loop) => loop.iterations)).toEqual(iterations)
})
