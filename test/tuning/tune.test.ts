import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { gridOf } from '../../src/core/tune/grid.ts'
import { rankSettings } from '../../src/core/tune/ranking.ts'
import { storedTuning } from '../../src/main/record/tune/stored.ts'
import { tune } from '../../src/main/record/tune/tune.ts'
import { commandLine } from '../support/cli.ts'
import { bench, writeWorkload } from '../workload/support.ts'

const setting = (size, spansNs, more = {}) => ({
  params: { size },
  runId: size,
  status: 'ok',
  verdict: 'overlapped',
  spansNs,
  ...more,
})

test('the summary names the best, its gain over serial, and those within its noise', () => {
  const { settings, summary, speedupOverSerial } = rankSettings([
    setting(1, [200, 201, 202, 203, 204], { serial: true }),
    setting(2, [100, 100, 101, 103, 104]),
    setting(3, [99, 101, 102, 105, 106]),
    setting(4, [5, 5, 5, 5, 5], { status: 'race' }),
  ])
  expect(settings.map(({ rank }) => rank)).toEqual(['slower', 'best', 'within-noise', null])
  expect(speedupOverSerial).toBe(2)
  expect(summary).toBe(
    'The fastest setting is size=2, at 101 ns, 2.00 times as fast as the best serial one. 1 other is within its noise. ' +
      '1 setting failed, raced or gave a wrong result, and cannot win.',
  )
})

test('a setting that could not be fully checked for races cannot win', () => {
  const { best, summary } = rankSettings([setting(1, [1, 1], { status: 'unchecked' }), setting(2, [90, 90])])
  expect([best.params, summary]).toEqual([{ size: 2 }, expect.stringContaining('1 setting could not be fully checked')])
})

test('with too few repetitions, a far slower setting is not called within the noise', () => {
  const { settings, summary } = rankSettings([setting(1, [1, 2]), setting(2, [90, 90])])
  expect(settings.map(({ rank, spanNs }) => `${rank} ${spanNs}`)).toEqual(['best 1', 'undecided 90'])
  expect(summary).toContain('cannot be told from noise')
})

test('--scope picks what is timed', async () => {
  const cli = commandLine()
  const body = `const queue = cl.queue('q'), buffer = cl.buffer('b', Int32Array, 1 << 16)
    await cl.wait(queue.fill(buffer, 0))
    await cl.region('rest', () => cl.wait(queue.fill(buffer, 1)))`
  const workload = writeWorkload(cli.folder, body, { top: 'export const params = { size: 1 }\n' })
  const { best } = await cli.json(['tune', workload, '--param', 'size=1,2', '--repeat', 1, '--scope', 'rest'])
  const { devices } = await cli.json(['show', best.runId, '--scope', 'rest'])
  expect(best.spanNs).toBe(devices[0].spanNs)
})

test('the best is the least median among the settings that ran rightly', async () => {
  const spans = fc.array(fc.integer({ min: 1, max: 50 }), { minLength: 5, maxLength: 5 })
  const all = fc.array(fc.tuple(spans, fc.constantFrom('ok', 'ok', 'failed', 'wrong', 'race')), { minLength: 1 })
  await fc.assert(
    fc.property(all, (given) => {
      const { best } = rankSettings(given.map(([spansNs, status], size) => setting(size, spansNs, { status })))
      const medians = given.filter(([, status]) => status === 'ok').map(([times]) => times.toSorted((a, b) => a - b)[2])
      expect(best && [best.status, best.spanNs]).toEqual(medians.length > 0 ? ['ok', Math.min(...medians)] : null)
    }),
  )
})

test("a grid is every combination, by default of the workload's suggestions, and is bounded", () => {
  const parameters = [
    { name: 'a', default: 1, tune: [1, 2] },
    { name: 'b', default: 5 },
    { name: 'c', default: 'x', choices: ['x', 'y'] },
  ]
  const workload = { name: 'w', parameters }
  const { points, fixed } = gridOf(workload, { b: ['1', '2', '2'], c: ['y', 'x'] })
  expect([points.map(({ b, c }) => b + c), fixed]).toEqual([['1y', '1x', '2y', '2x'], { a: 1 }])
  expect(gridOf(workload, { c: ['y'] })).toMatchObject({ points: [{ a: 1 }, { a: 2 }], fixed: { b: 5, c: 'y' } })
  expect(() => gridOf(workload, { a: [1], c: ['x'] })).toThrow('several values')
  const many = Array.from({ length: 17 }, (_, value) => value)
  expect(() => gridOf(workload, { a: many, b: many })).toThrow('289 settings')
})

const moody = `const { mode } = params, queue = cl.queue('q'), buffer = cl.buffer('b', Int32Array, mode === 'right' ? 1 << 20 : 4)
  console.log(mode)
  queue.fill(buffer, 1)
  if (mode === 'races') cl.queue('other').fill(buffer, 2)
  await queue.finish()
  if (mode === 'throws') throw new Error('no good')
  if (mode === 'crashes') process.kill(process.pid, 'SIGKILL')
  cl.check('result', mode !== 'wrong', { mayFail: true })`
const top = `export const params = { mode: ['right', 'races', 'throws', 'crashes', 'wrong'] }; `

test('settings are interleaved, and a quicker one that fails, races or is wrong never wins', async () => {
  const { folder, library } = bench()
  let order = ''
  const request = { workload: writeWorkload(folder, moody, { top }), grid: {}, repeat: 2, timeoutS: 120 }
  const { settings, best } = await tune(library, request, { onOutput: (text) => (order += text) })
  expect(settings.map(({ status }) => status)).toEqual(['ok', 'race', 'failed', 'failed', 'wrong'])
  expect([best.params, best.spansNs.length]).toEqual([{ mode: 'right' }, 2])
  expect(settings[2].reason).toBe('w.ts:7: no good')
  // Each warms up first, and again in a runner that replaces one that failed.
  expect(order.trim().split('\n').join(' ')).toBe(
    'right right races races throws crashes wrong wrong wrong races races right right',
  )
  expect(settings.map(({ runId }) => library.run(runId).status)).toEqual([
    'complete',
    'complete',
    'failed',
    'crashed',
    'complete',
  ])
})

test('a stopped tuning ranks what it has, and leaves no run recording', async () => {
  const { folder, library } = bench()
  const stop = new AbortController()
  const onProgress = ({ message }) => message.includes('races') && stop.abort()
  const request = { workload: writeWorkload(folder, moody, { top }), grid: {}, repeat: 5, timeoutS: 120 }
  const { status, settings } = await tune(library, request, { signal: stop.signal, onProgress })
  expect([status, ...settings.map((each) => each.status)]).toEqual(['cancelled', 'ok', ...Array(4).fill('unfinished')])
  expect(new Set(library.list().map((run) => run.status))).toEqual(new Set(['cancelled']))
})

test.each([
  ['#error always', 3, 'failed'],
  ['#if A < 3\n#error too small\n#endif', 6, 'ok'],
])('a tuning stops early only if no value builds: %j', async (guard, runs, last) => {
  const { folder, library } = bench()
  const body = `cl.build('guarded.cl', { options: '-DA=' + params.a })
    const queue = cl.queue('q')
    queue.fill(cl.buffer('b', Int32Array, 1 << 20), 1)
    await queue.finish()`
  const files = { 'guarded.cl': `${guard}\nkernel void k() {}` }
  const workload = writeWorkload(folder, body, { top: 'export const params = { a: 1, b: 1 }; ', files })
  const tuning = await tune(library, { workload, grid: { a: [1, 2, 3], b: [1, 2] }, repeat: 1, timeoutS: 120 })
  expect([library.list().length, tuning.settings[4].status]).toEqual([runs, last])
  expect(storedTuning(library, tuning.id).settings).toEqual(tuning.settings)
})

test('a kernel file alone is enough to tune a pipeline', async () => {
  const cli = commandLine()
  const source = `kernel void saxpy(global const float4 *x, global const float4 *y, global float4 *out, uint n) {
    size_t i = get_global_id(0); if (i < n) out[i] = 2 * x[i] + y[i]; }`
  writeFileSync(join(cli.folder, 'saxpy.cl'), source)
  const grid = ['items=30000', 'chunk=7000', 'queues=1,2,3', 'depth=1,2'].flatMap((each) => ['--param', each])
  const tuning = await cli.json(['tune', 'saxpy.cl', ...grid, '--repeat', 1])
  expect(tuning.settings.map(({ status, reason }) => reason ?? status)).toEqual(Array(6).fill('ok'))
  expect(await cli.json(['show', tuning.best.runId])).toMatchObject({ commandCount: 20, checks: [{ passed: true }] })
})

test.each([
  ['kernel void k(global long *x, long by) { x[get_global_id(0)] *= by; }', { args: '3' }, undefined],
  ['kernel void k(global int *x, int by) {}', {}, 'a number, or n, for each of (int by)'],
  ['kernel void k(global const int *x, global int *y) { y[get_global_id(0)] = get_global_id(0); }', {}, 'element-wise'],
])('pipeline on %s', async (source, params, error) => {
  const { folder, runNamed } = bench()
  writeFileSync(join(folder, 'k.cl'), source)
  const { run } = await runNamed(join(folder, 'k.cl'), { params: { items: 25000, chunk: 4096, ...params } })
  expect(run.error).toEqual(error && expect.stringContaining(error))
})
