// Recorded on an NVIDIA H200 by bench/overhead.ts, with the default timing and with --timing all.
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Timing } from '../../src/core/trace/model.ts'
import { wholeTrace } from '../../src/core/trace/source.ts'
import { lanesOf } from '../../src/core/timeline/model.ts'
import { importFile } from '../../src/main/library/formats/import.ts'
import { openRun } from '../../src/main/library/open.ts'
import { scratchLibrary } from '../store/support.ts'

/** The bare programs' medians in the same benchmark, as they are and without their clFinish. */
const bare = {
  finish: { iterations: 4000, ns: 76.5e6, withoutFinishNs: 57.4e6 },
  'mixed-finish': { iterations: 2000, ns: 198.4e6, withoutFinishNs: 175.8e6 },
}

async function open(name) {
  const library = scratchLibrary()
  return openRun(
    library,
    await importFile(library, join(import.meta.dirname, `../fixtures/h200-loops/${name}.qscope`), {}),
  )
}

const missOf = (value, truth) => Math.abs(value / truth - 1)

test.each(Object.entries(bare))(
  '%s: the iteration and the gain of dropping clFinish are the bare program’s',
  async (name, truth) => {
    const run = await open(name)
    expect(run.timing().estimated).toBe(true)
    expect(missOf(run.loops()[0].medianNs, truth.ns / truth.iterations)).toBeLessThan(0.05)
    const { changes, reliable } = run.predictor(run.scope(undefined)).prediction()
    const unblocked = changes.find(({ change }) => change === 'non-blocking')
    expect(reliable).toBe(true)
    expect(missOf(unblocked.mainPhaseNs ?? unblocked.spanNs, truth.withoutFinishNs)).toBeLessThan(0.15)
    expect(run.summary().headline).not.toMatch(/inflate/)
  },
)

test('a kernel that only timing makes long is not named as the limit of an untimed loop', async () => {
  const run = await open('short')
  const { headline, remarks, devices } = run.summary()
  const { computeNs, iterationNs } = run.loops()[0].profile
  expect(computeNs / iterationNs).toBeCloseTo(devices[0].computeNs / devices[0].spanNs, 1)
  expect(headline).toMatch(/^351 iterations of 16.5 µs; enqueuing takes 67% of each.* The host waits in clFinish/)
  expect(remarks).toContain(
    "Recording lengthened the span by about 32% (2.05 ms), which the iteration's time leaves out.",
  )
})

test('the set-up before a loop is not given as the reason why its first iteration was slow', async () => {
  const first = (await open('pipeline')).slowIterations(0).find(({ index }) => index === 0)
  expect(first.difference).not.toMatch(/ms more/)
})

test('a long kernel’s estimated total is that of timing every launch, and carries its error', async () => {
  const [estimated, measured] = await Promise.all(
    ['mixed-finish', 'mixed-finish-all'].map(async (name) => {
      const run = await open(name)
      return run.statistics(run.scope(undefined), 'kernel').groups[0]
    }),
  )
  expect([estimated.name, estimated.count]).toEqual([measured.name, measured.count])
  expect(missOf(estimated.totalNs, measured.totalNs)).toBeLessThan(0.05)
  expect(estimated.errorNs).toBeGreaterThan(0)
  expect(measured.errorNs).toBeUndefined()
})

test('with every launch timed, the headline says how much that inflates, and the program is not blamed', async () => {
  const run = await open('finish-all')
  const { headline, findings, devices } = run.summary()
  const times = Number(/inflate these figures about ([\d.]+) times/.exec(headline)?.[1])
  expect(missOf(times, devices[0].spanNs / bare.finish.ns)).toBeLessThan(0.25)
  expect(
    findings
      .filter(({ rule }) => rule === 'host-bound')
      .map(({ message }) => message)
      .join(),
  ).not.toMatch(/own code/)
})

test('the timeline marks each run of skipped commands, and the stored times hold no estimate', async () => {
  const run = await open('finish')
  const { timing, startNs } = wholeTrace(run.source).commands
  const runs = timing.filter((one, command) => one === Timing.skipped && timing[command - 1] !== Timing.skipped).length
  const lane = lanesOf(run.timeline().info).find(({ type }) => type === 'queue')
  expect(lane.unmeasured).toHaveLength(runs)
  expect(startNs.filter((ns) => ns >= 0)).toHaveLength(run.timing().timedCommands)
  expect(startNs.some((ns) => lane.unmeasured.some((stretch) => ns > stretch.startNs && ns < stretch.endNs))).toBe(
    false,
  )
})
