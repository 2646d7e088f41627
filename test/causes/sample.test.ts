import { expect, test } from 'vitest'
import { breakdownParts } from '../../src/core/analysis/attribution/breakdown.ts'
import { resultOf } from '../../src/core/analysis/figures/block-pass.ts'
import { commandBlocksPass } from '../../src/core/analysis/figures/command-blocks.ts'
import { withEstimates } from '../../src/core/analysis/figures/estimates/estimated-source.ts'
import { skippedTimePass } from '../../src/core/analysis/figures/estimates/skipped-time.ts'
import { overviewOf } from '../../src/core/analysis/overview.ts'
import { outlinePass } from '../../src/core/analysis/phases/find-phases.ts'
import { lostTime } from '../../src/core/analysis/rules/lost-time/lost-time.ts'
import { runPass } from '../../src/core/analysis/segments/segments.ts'
import { memoryCache, rememberIn, rememberNothing } from '../../src/core/byte-cache.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { launchLoop } from '../support/launch-loop.ts'

test('lost time from a sample is within 2% of that from all commands, with a single pause counted once', () => {
  // The host's own time grows by a fifth over the run.
  const ownNs = (i) => (i === 333_333 ? 3e9 : 30_000 + Math.floor(i / 100))
  const program = { iterations: 600_000, body: [0.002, 0.004], waitEvery: 7, hostMs: 0.005, ownNs }
  const run = launchLoop(program, (i) => i > 3 && i % 1000 > 15)
  const { commandCount, sampledCommands, devices, findings } = run.summary()
  expect(commandCount).toBe(1_200_000)
  expect(sampledCommands).toBeLessThan(commandCount / 3)

  const input = { ...run.estimated, scope: wholeRun, phases: run.phases(), circumstances: run.circumstances() }
  const [all] = runPass(input.source, [lostTime(input)])[0].devices
  for (const [part] of breakdownParts) {
    expect(Math.abs(devices[0].breakdown[part] - all.summary.breakdown[part])).toBeLessThan(0.02 * devices[0].spanNs)
  }
  const kinds = (list) => list.map(({ rule, severity }) => `${severity} ${rule}`).sort()
  expect(kinds(findings)).toEqual(kinds(all.findings))
  expect(findings.find(({ rule }) => rule === 'host-bound').costNs / 3e9).toBeCloseTo(1, 2)
  for (const { rule, costNs, count } of all.findings) {
    const found = findings.find((finding) => finding.rule === rule)
    expect(Math.abs(found.costNs / costNs - 1)).toBeLessThan(0.02)
    expect(Math.abs(found.count / count - 1)).toBeLessThan(0.02)
    expect(found.message).toMatch(/estimates, from a sample of \d+% of the commands\.$/)
  }
})

test('passes that run together leave the results that each gives alone', () => {
  const program = { iterations: 70_000, body: [0.002, 0.004], waitEvery: 7, hostMs: 0.005 }
  const { source } = launchLoop(program, (i) => i > 3 && i % 1000 > 15)
  const remember = rememberIn(memoryCache())
  overviewOf(source, remember)
  const unreadable = { source: { ...source, load: () => expect.unreachable() }, remember }
  const alone = withEstimates({ source, remember: rememberNothing })
  for (const pass of [commandBlocksPass, outlinePass, skippedTimePass]) {
    expect(resultOf(withEstimates(unreadable), pass), pass.name).toEqual(resultOf(alone, pass))
  }
})
