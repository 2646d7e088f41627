import { globSync } from 'node:fs'
import { basename, join } from 'node:path'
import { expect, test } from 'vitest'
import { medianOver, pipelineSpanOf, predictorOf } from '../../bench/support/runs.ts'
import { importFile } from '../../src/main/library/formats/import.ts'
import { scratchLibrary } from '../store/support.ts'
import { examplePath } from '../support/examples.ts'
import { openRun } from '../../src/main/library/open.ts'
import { changeOfRule } from '../../src/core/analysis/predict/model.ts'

// Recorded on an NVIDIA H200 by bench/scenarios.ts and bench/prediction.ts, each with its calibration.
const fixtures = join(import.meta.dirname, '../fixtures')
const replayed = [...globSync(join(fixtures, 'h200/*.qscope')), ...globSync(examplePath('h100-*.csv'))]

test.each(replayed.map((path) => [basename(path), path]))('the replay of %s is within 5 percent', async (_, path) => {
  const library = scratchLibrary()
  const { measuredNs, replayNs, reliable } = predictorOf(library, await importFile(library, path, {})).prediction()
  expect(Math.abs(replayNs / measuredNs - 1)).toBeLessThan(0.05)
  expect(reliable).toBe(true)
})

const fixes = [
  ...[0.6, 1.7, 2.4].flatMap((ratio) => [
    [ratio, 'one-queue', 'split-queues', 'two-queues', 24],
    [ratio, 'blocking', 'non-blocking', 'two-queues', 24],
    [ratio, 'pageable', 'pin-memory', 'two-queues', 24],
  ]),
  ...[0.5, 0.9, 2].map((ratio) => [ratio, 'c-serial', 'split-queues', 'c-overlap', 72]),
]

async function missOf(ratio, from, change, to, commands) {
  const library = scratchLibrary()
  const open = (name) => importFile(library, join(fixtures, `h200-predictions/${name}-${ratio}.qscope`), {})
  const predictor = predictorOf(library, await open(from))
  const realNs = medianOver(library, await open(to), (trace) => pipelineSpanOf(trace, commands))
  expect(predictor.prediction().calibrated).toBe(true)
  return Math.abs(pipelineSpanOf(predictor.trace(change), commands) / realNs - 1)
}

test.each(fixes)('at a ratio of %f, %s with %s is predicted within a tenth of %s', async (...fix) => {
  expect(await missOf(...fix)).toBeLessThan(0.1)
})

test('the known miss, on a link whose speed wandered between repetitions, gets no worse', async () => {
  expect(await missOf(0.6, 'c-serial', 'split-queues', 'c-overlap', 72)).toBeLessThan(0.13)
})

const cured = [
  ...[0.6, 1.7, 2.4].flatMap((ratio) => [
    [`one-queue-${ratio}`, 'single-queue'],
    [`blocking-${ratio}`, 'blocking-call'],
  ]),
  ...[0.5, 0.9, 2].map((ratio) => [`c-serial-${ratio}`, 'single-queue']),
]

test.each(cured)('in %s, the cost of %s is what its fix is predicted to gain', async (name, rule) => {
  const library = scratchLibrary()
  const run = await importFile(library, join(fixtures, `h200-predictions/${name}.qscope`), {})
  const { costNs } = openRun(library, run)
    .summary()
    .findings.find((finding) => finding.rule === rule)
  const { replayNs, changes } = predictorOf(library, run).prediction()
  const gainNs = replayNs - changes.find(({ change }) => change === changeOfRule[rule]).spanNs
  expect(Math.abs(costNs / gainNs - 1)).toBeLessThan(0.15)
})
