import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { figuresOf } from '../../src/core/analysis/figures/figures.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { examplePath, exampleTrace } from '../support/examples.ts'
import { simulate } from '../support/simulate.ts'
import { faultsIn, grades } from './faults.ts'
import { sourceOf } from '../../src/core/trace/source.ts'

/** Eight rounds of a write, a marker, a kernel and a read, of 1 ms each, whose stamps pass through `stamps`. */
function recorded(stamps) {
  const trace = simulate(
    (cl) => {
      const [queue, data] = [cl.queue('work'), cl.buffer('data')]
      for (let i = 0; i < 8; i++) {
        queue.write(data)
        queue.marker()
        queue.run('step', { writes: [data] })
        queue.read(data)
        queue.finish()
      }
    },
    { stamps },
  )
  return { trace, figures: figuresOf(sourceOf(trace), wholeRun)[0], found: faultsIn(trace) }
}

test('sound stamps raise nothing', () => {
  expect(recorded(undefined).found).toEqual([])
})

test('END before START, or both zero: untimed and counted, with no total wrapped and the raw values kept', () => {
  const { trace, figures, found } = recorded((stamps, id) => {
    if (id === 2) return { ...stamps, end: stamps.start - 5n }
    return id === 6 || id === 10 ? { ...stamps, start: 0n, end: 0n } : stamps
  })
  expect(figures).toMatchObject({ untimedCommands: 3, computeNs: 5e6, transferNs: 16e6 })
  expect(trace.raw.start[2] - trace.raw.end[2]).toBe(5n)
  expect(found.map(({ message }) => message)).toEqual([
    '2 commands, starting with kernel "step" #6, have a START or END of zero, so they count in no total.',
    'Kernel "step" #2 has an END before the START, so it counts in no total.',
  ])
})

test('START a third of a millisecond before SUBMIT: durations stand, and waiting times carry the error', () => {
  const { trace, figures, found } = recorded((stamps) => ({ ...stamps, submit: stamps.start + 333_000n }))
  expect(figures).toMatchObject({ computeNs: 8e6, transferNs: 16e6, verdict: 'serial' })
  expect(trace.devices[0].clock.errorNs).toBeGreaterThanOrEqual(333_000)
  expect(grades(found)).toEqual(['note bad-timestamps'])
  expect(found[0].message).toContain('by up to 333 µs')
})

test('ticks of 125/3 ns are measured, corrected and stated', () => {
  const inTicks = (stamps) => Object.fromEntries(Object.entries(stamps).map(([name, ns]) => [name, (ns * 3n) / 125n]))
  const { figures, found } = recorded(inTicks)
  expect(figures.computeNs / 8e6).toBeCloseTo(1, 3)
  expect(grades(found)).toEqual(['note bad-timestamps'])
  expect(found[0].message).toContain('ticks of 41.67 ns')
})

test('commands of one in-order queue that seem to run together are never overlap', () => {
  const { figures, found } = recorded((stamps, id) =>
    id % 4 === 2 ? { ...stamps, start: stamps.start - 900_000n } : stamps,
  )
  expect(figures.overlapNs).toBe(0)
  expect(found).toMatchObject([{ rule: 'bad-timestamps', severity: 'warning', count: 8 }])
  expect(found[0].message).toMatchInlineSnapshot(
    `"8 pairs of commands on an in-order queue seem to run together, by up to 900 µs (write #0 and kernel "step" #2 on queue "work"), which never counts as overlap."`,
  )
})

test('markers that are stamped early or not at all time nothing', () => {
  const { figures, found } = recorded((stamps, id) => {
    if (id % 4 !== 1) return stamps
    return id < 10 ? {} : { ...stamps, start: stamps.queued - 5_000_000n, end: stamps.end + 500_000n }
  })
  expect(figures).toMatchObject({ computeNs: 8e6, transferNs: 16e6, verdict: 'serial' })
  expect(found).toEqual([])
})

test('a command that seems to start before the one it waits for has ended', () => {
  const trace = simulate((cl) => cl.queue('b').run('use', { after: [cl.queue('a').write(cl.buffer('data'))] }), {
    stamps: (stamps, id) => (id === 1 ? { ...stamps, start: stamps.start - 400_000n } : stamps),
  })
  expect(faultsIn(trace)).toMatchObject([{ rule: 'bad-timestamps', severity: 'warning', commands: [0, 1] }])
})

test('a driver that refuses to profile: races are still reported, and the verdict is unknown', () => {
  const trace = simulate(
    (cl) => {
      const data = cl.buffer('data')
      cl.queue('a').write(data)
      cl.queue('b').run('use', { reads: [data] })
    },
    { stamps: () => ({}) },
  )
  const found = faultsIn(trace)
  expect(figuresOf(sourceOf(trace), wholeRun)[0].verdict).toBe('unknown')
  expect(grades(found)).toEqual(['error buffer-race', 'warning bad-timestamps'])
  expect(found[0].message).toContain('the timestamps do not tell whether they ran together')
})

test("the intercept layer's alignment makes 18 pairs of in-order commands overlap", async () => {
  const found = faultsIn(await exampleTrace('h200-intercept-layer.json'))
  expect(found).toMatchObject([{ rule: 'bad-timestamps', severity: 'warning', count: 18 }])
  expect(found[0].message).toContain('by up to 201 µs')
})

test.each(readdirSync(examplePath('.')).filter((name) => name.startsWith('h100')))('%s is sound', async (name) => {
  expect(faultsIn(await exampleTrace(name))).toEqual([])
})
