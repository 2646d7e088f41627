// What the command line says of one run is the same in each of its commands.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { rankSettings } from '../../src/core/tune/ranking.ts'
import { callUnrecorded } from '../rules/faults.ts'
import { addTraces, scratchLibrary } from '../store/support.ts'
import { commandLine } from '../support/cli.ts'
import { examplePath } from '../support/examples.ts'
import { simulate } from '../support/simulate.ts'
import { addRun } from '../support/add-run.ts'

const twoKernels = (pauseMs, extension?) =>
  simulate((cl) => {
    const queue = cl.queue('work')
    if (extension) callUnrecorded(cl, extension)
    queue.run('step')
    queue.finish()
    cl.sleep(pauseMs)
    queue.run('step')
    queue.finish()
  })

test('the median of six repetitions is that of the run in compare, in tune and in a report', async () => {
  const { db, json, run, folder } = commandLine()
  const { spanNs, repetitions } = addTraces(
    scratchLibrary(db),
    'six',
    ...[30, 10, 60, 20, 50, 40].map((ms) => twoKernels(ms)),
  )
  expect(spanNs).toBe(repetitions[0].spanNs)
  const { figures } = await json(['compare', 'six', 'six', '--scope', 'run'])
  expect(figures.find(({ name }) => name === 'span').firstNs).toBe(spanNs)
  const spansNs = repetitions.map((repetition) => repetition.spanNs)
  expect(rankSettings([{ params: {}, status: 'ok', spansNs }]).best.spanNs).toBe(spanNs)
  await run(['export', 'six', '-o', 'six.html'])
  expect(readFileSync(join(folder, 'six.html'), 'utf8')).toContain('median 32 ms')
})

test("a range's ends are shown as --range gave them, also before the measured region", async () => {
  const { run, folder } = commandLine()
  await run(['import', examplePath('h200-shared-input-unsynchronized.qscope')])
  await run(['export', 'last', '--range', '-1ms..2.5ms', '-o', 'range.md'])
  const report = readFileSync(join(folder, 'range.md'), 'utf8')
  expect(report).toContain('3.5 ms from −1.00 ms to 2.50 ms')
  expect(report).toMatch(/^ +−1.00 ms +2.50 ms$/m)
})

test('where the kernels add up to more than the compute time, the summary says why', async () => {
  const { json } = commandLine()
  const { devices, remarks } = await json(['import', examplePath('h200-heat-simulation-loop.qscope')])
  const { rows } = await json(['stats', 'last', '--by', 'kernel'])
  expect(rows[0].totalNs).toBeGreaterThan(devices[0].computeNs)
  expect(remarks).toContainEqual(expect.stringMatching(/^Timing lengthens tiny kernels/))
})

test('JSON gives no figure that rests on missing commands', async () => {
  const { db, json } = commandLine()
  addTraces(scratchLibrary(db), 'gap', twoKernels(20, 'clEnqueueBlurACME'))
  expect((await json(['show', 'gap'])).devices).toMatchObject([
    { missing: 'commands', computeNs: 2e6, idleNs: null, overlapRatio: null, hideableNs: null, breakdown: null },
  ])
})

test('list shows a tuning as one entry, which can be deleted, and still gives scripts every run', async () => {
  const { db, json, run } = commandLine()
  const library = scratchLibrary(db)
  addTraces(library, 'alone', twoKernels(1))
  const tuning = { id: 'grid', axes: [{ name: 'size', values: [1, 2, 3] }] }
  for (const size of [1, 2, 3]) {
    const origin = { type: 'workload', workload: 'blur', params: { size }, warmup: 0, repeat: 1, tuning }
    addRun(library, { name: `blur size=${size}`, origin }, [{ trace: twoKernels(size) }])
  }
  const listed = async (...flags) =>
    (await run(['list', ...flags])).stdout.match(/^ *[\d.]+ +\S+( \S+)*/gm).map((row) => row.trim())
  expect(await listed()).toEqual(['1  alone', '2..4  Tuning of blur'])
  expect((await listed('--all')).slice(2)).toEqual(['2    blur size=1', '3    blur size=2', '4    blur size=3'])
  expect((await json(['list'])).map((one) => one.tuning)).toEqual(['grid', 'grid', 'grid', undefined])
  expect((await run(['delete', '1..4'])).status).toBe(2)
  expect((await run(['delete', '2..4'])).status).toBe(0)
  expect(await listed()).toEqual(['1  alone'])
})
