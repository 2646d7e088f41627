import { expect, test } from 'vitest'
import { compareSides } from '../../src/core/compare/compare.ts'
import { gateOf } from '../../src/core/compare/gate.ts'
import { repeatOffer } from '../../src/core/compare/repeat.ts'
import { comparisonTables } from '../../src/core/compare/tables.ts'

const ms = 1e6
/** Five repetitions around a median, within `noise` of it. */
const around = (medianMs, noise = 0.004) =>
  [-1, -0.5, 0, 0.5, 1].map((step) => Math.round(medianMs * ms * (1 + step * noise)))
const workload = (params = {}) => ({ type: 'workload', workload: 'blur.ts', params, warmup: 1, repeat: 5 })
const capture = (environment = {}) => ({ type: 'capture', command: ['./blur'], cwd: '/', environment, repeat: 1 })

function side(spansNs, { wallsNs = spansNs, run = {}, figures = {}, findings = [], scope = 'run', ...rest } = {}) {
  const device = {
    spanNs: spansNs[0],
    computeNs: 15 * ms,
    transferNs: 30 * ms,
    overlapNs: 0,
    idleNs: 0,
    verdict: 'serial',
    untimedCommands: 0,
    ...figures,
  }
  return {
    run: { id: 1, name: 'blur', status: 'complete', origin: workload(), imported: false, ...run },
    summary: { scope, headline: '', devices: [device], findings },
    devices: [{ name: 'Card', driver: '580' }],
    spansNs,
    wallsNs,
    kernels: [],
    transfers: [],
    ...rest,
  }
}

const warning = (rule, costMs) => ({ rule, severity: 'warning', message: rule, costNs: costMs * ms })

test('the sentence gives the factor, its interval and the reasons that matter', () => {
  const serial = side(around(45), { findings: [warning('single-queue', 15), warning('late-flush', 0.1)] })
  const overlapped = side(around(26), { figures: { overlapNs: 14.4 * ms, verdict: 'overlapped' } })
  const comparison = compareSides(serial, overlapped)
  expect(comparison).toMatchObject({ verdict: 'faster', doubt: null, notes: [] })
  expect(comparison.spanRatio).toBeCloseTo(26 / 45)
  expect(comparison.sentence).toBe(
    '1.73× faster (1.72 to 1.75): overlap rose from 0% to 96%, and `single-queue` is gone.',
  )
  expect(compareSides(overlapped, serial).sentence).toBe(
    '1.73× slower (1.72 to 1.75): overlap fell from 96% to 0%, and `single-queue` is new.',
  )
  expect(comparison.findings.map(({ rule, change }) => [rule, change])).toEqual([
    ['single-queue', 'gone'],
    ['late-flush', 'gone'],
  ])
})

test('without a change in overlap, the sentence names the time that moved', () => {
  const { sentence } = compareSides(side(around(45)), side(around(60), { figures: { computeNs: 30 * ms } }))
  expect(sentence).toMatch(/^1.33× slower .*: compute time rose from 15 ms to 30 ms.$/)
})

test.each([
  ['steady and equal', side(around(45.1)), 'no-change', null],
  ['noisy and equal', side(around(45, 0.2)), 'inconclusive', 'noise'],
  ['four repetitions', side(around(20).slice(1)), 'inconclusive', 'too-few'],
  ['crashed', side(around(20), { run: { status: 'crashed' } }), 'inconclusive', 'incomplete'],
  ['no device times', side([0, 0, 0, 0, 0]), 'inconclusive', 'untimed'],
  ['a shorter span but longer wall time', side(around(20), { wallsNs: around(60) }), 'inconclusive', 'wall-time'],
  ['a shorter span but the same wall time', side(around(20), { wallsNs: around(45) }), 'inconclusive', 'wall-time'],
  ['the same span but longer wall time', side(around(45), { wallsNs: around(60) }), 'inconclusive', 'wall-time'],
  ['a shorter span and noisy wall time', side(around(20), { wallsNs: around(45, 0.5) }), 'faster', null],
  ['a shorter span and no wall time', side(around(20), { wallsNs: [] }), 'faster', null],
])('%s', (_, second, verdict, doubt) => {
  const comparison = compareSides(side(around(45)), second)
  expect(comparison).toMatchObject({ verdict, doubt })
  expect(comparison.sentence).not.toMatch(/NaN|null|undefined|Infinity/)
  expect(comparison.notes).toHaveLength(doubt ? 1 : 0)
})

test('a change that pulls the other way is not offered as a cause', () => {
  const racy = { figures: { computeNs: 5 * ms }, findings: [{ ...warning('buffer-race', 0), severity: 'error' }] }
  const { sentence } = compareSides(side(around(45)), side(around(35), racy))
  expect(sentence).toMatch(/faster .*: compute time fell from 15 ms to 5 ms, although `buffer-race` is new.$/)
})

test('a gain too small to show in a long set-up is no contradiction', () => {
  expect(
    compareSides(side(around(4), { wallsNs: around(900) }), side(around(2), { wallsNs: around(898) })).verdict,
  ).toBe('faster')
})

test.each([
  [side(around(46)), 5, true, /Gate passed: the span changed by \+1.6% to \+2.8%/],
  [side(around(30)), 0, true, /Gate passed/],
  [side(around(54)), 5, false, /over the limit of \+5%/],
  [side(around(45, 0.1)), 5, false, /does not rule out \+5%/],
  [side(around(45, 0.1)), 25, true, /the verdict is inconclusive, but/],
  [side([10 * ms]), 50, false, /inconclusive with fewer than 5/],
  [side(around(10), { run: { status: 'timed-out' } }), 50, false, /did not complete/],
  [side(around(20), { wallsNs: around(90) }), 10, false, /wall time changed by \+99%/],
  [side(around(45, 0.1), { wallsNs: around(90) }), 25, false, /wall time/],
])('gate %#', (second, limit, passed, message) => {
  expect(gateOf(compareSides(side(around(45)), second), limit)).toMatchObject({
    passed,
    message: expect.stringMatching(message),
  })
})

test('kernels are matched by name, and one that a side lacks stays listed', () => {
  const kernel = (name, medianNs) => ({ name, count: 2, totalNs: 2 * medianNs, medianNs, spreadNs: 0, bandwidth: null })
  const comparison = compareSides(
    side([ms], { kernels: [kernel('old', 9), kernel('blur', 100)] }),
    side([ms], { kernels: [kernel('blur', 50), kernel('new', 7)] }),
  )
  expect(comparison.kernels.map(({ name, ratio }) => [name, ratio])).toEqual([
    ['old', null],
    ['blur', 0.5],
    ['new', null],
  ])
  const { rows } = comparisonTables(comparison).find((table) => table.title === 'Kernels and transfers')
  expect(rows[1]).toEqual(['blur', '2', '200 ns → 100 ns', '100 ns → 50 ns', '−50%', '0 ns'])
})

test('differences in driver, parameters and source are listed, and noted where they confound', () => {
  const first = side([ms], {
    run: { origin: workload({ chunks: 12, old: true }), sources: { 'a.cl': 'x\ny\n', 'b.cl': 'z' } },
  })
  const second = side([ms], {
    run: { origin: workload({ chunks: 24 }), sources: { 'a.cl': 'x\nw\n', 'b.cl': 'z' } },
    devices: [{ name: 'Card', driver: '590' }],
    scope: 'loop',
  })
  const { differences, notes } = compareSides(first, second)
  expect(differences).toEqual([
    { topic: 'driver', name: 'driver', first: '580', second: '590' },
    { topic: 'parameter', name: 'chunks', first: '12', second: '24' },
    { topic: 'parameter', name: 'old', first: 'true', second: null },
    {
      topic: 'source',
      name: 'a.cl',
      first: '2 lines',
      second: '2 lines (+1 −1)',
      patch: ['@@ -1,2 +1,2 @@', ' x', '-y', '+w'],
    },
  ])
  expect(notes.join(' ')).toMatch(/the whole run with the region "loop".*differ in device, driver or machine/)
})

test('alike devices are counted, and their order is no difference', () => {
  const on = (names) => side([ms], { devices: [...names].map((name) => ({ name, driver: name })) })
  expect(compareSides(on('ABA'), on('BAA')).differences).toEqual([])
  expect(compareSides(on('AB'), on('BAAA')).differences).toMatchObject([{ first: 'A, B', second: '3 × A, B' }])
})

test('an environment variable is named without its value', () => {
  const comparison = compareSides(
    side([ms], { variables: { TOKEN: 'hunter1' } }),
    side([ms], { variables: { TOKEN: 'hunter2' } }),
  )
  expect(comparison.differences).toMatchObject([{ name: 'TOKEN', first: 'set', second: 'set differently' }])
  expect(JSON.stringify(comparison)).not.toContain('hunter')
})

test('repeating is offered only where it would record the same two things again', () => {
  const offer = (spansNs, ...runs) => {
    const sides = runs.map((run) => side(spansNs, { run }))
    return repeatOffer(
      [compareSides(...sides)],
      sides.map(({ run }) => run),
    )
  }
  const variant = { origin: workload({ variant: 'b' }) }
  expect(offer([ms], {}, variant)).toEqual({ repetitions: 5 })
  expect(offer(around(45, 0.2), {}, variant)).toEqual({ repetitions: 10 })
  expect(offer(around(45), {}, variant)).toBeNull()
  expect(offer([ms], {}, { imported: true }).obstacle).toMatch(/imported/)
  expect(offer([ms], { sources: { 'a.cl': 'old' } }, { sources: { 'a.cl': 'new' } }).obstacle).toMatch(/today/)
  expect(offer([ms], { origin: capture() }, { origin: { ...capture(), repeat: 2 } }).obstacle).toMatch(/today/)
})
