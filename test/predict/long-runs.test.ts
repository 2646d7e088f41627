import { expect, test } from 'vitest'
import { SyntheticProgram } from '../../bench/support/synthetic-program.ts'
import { segmentsOfScope } from '../../src/core/analysis/attribution/scope-segments.ts'
import { findLosses, lostTime } from '../../src/core/analysis/rules/lost-time/lost-time.ts'
import { runPass } from '../../src/core/analysis/segments/segments.ts'
import { finishTrace } from '../../src/core/trace/finish.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { opened } from '../support/opened.ts'

function serialRun(commands) {
  const size = 1 << 20
  const program = new SyntheticProgram(commands, 1)
  const queue = program.queue('main', program.device())
  const kernel = program.kernel('scale', 25_000)
  const [source, results] = [program.allocate(size), program.allocate(size)]
  const slots = [0, 1].map((slot) => ['in', 'out'].map((side) => program.buffer(`${side} ${slot}`, size)))
  for (let chunk = 0; !program.full; chunk++) {
    const [input, output] = slots[chunk % 2]
    program.write(queue, input, source)
    program.run(queue, kernel, input, output, [])
    program.read(queue, output, results)
    if (chunk % 100 === 99) program.finishAll()
  }
  program.finishAll()
  return opened(finishTrace(program.builder))
}

const splitting = ({ changes }) => changes.find(({ change }) => change === 'split-queues')

test('a long run is predicted from parts of it, gains what a short one does, and says so', () => {
  const short = serialRun(6000).predictor(wholeRun).prediction()
  const run = serialRun(270_000)
  const long = run.predictor(wholeRun).prediction()
  expect([short.drawn, short.match.includes('scaled up')]).toEqual([wholeRun, false])
  expect(long.match).toMatch(/scaled up from 4 parts of the run, with [\d,]+ of its 270,000 commands/)
  expect([long.reliable, long.measuredNs]).toEqual([true, run.summary().devices[0].spanNs])
  expect(splitting(short).speedup).toBeGreaterThan(2)
  expect(splitting(long).speedup / splitting(short).speedup).toBeCloseTo(1, 1)
  expect(long.drawn.endCommand - long.drawn.firstCommand).toBe(1 << 16)
})

test('a small range of a long run has the findings that all segments give, from those near it alone', () => {
  const run = serialRun(270_000)
  const { source, remember } = run
  const [startNs, endNs] = [100_000, 140_000].map((id) => source.load('commands', ['startNs'], id, id + 1).startNs[0])
  const scope = { type: 'range', startNs, endNs } as const
  const input = { source, remember, scope, phases: run.phases(), circumstances: run.circumstances() }
  const [near, [all]] = [findLosses(input), runPass(source, [lostTime(input)])]
  expect(near.commandCount).toBe(40_000)
  expect(near.devices[0].summary.breakdown).toEqual(all.devices[0].summary.breakdown)
  const [found, expected] = [near, all].map(({ devices }) => devices[0].findings)
  expect(found.map(({ rule }) => rule)).toEqual(expected.map(({ rule }) => rule))
  expect(found[0].costNs / expected[0].costNs).toBeCloseTo(1, 2)
  const read = [...segmentsOfScope(source, scope, remember)].flatMap(({ trace: { ids } }) => [
    ids.commands[0],
    ids.commands.at(-1),
  ])
  expect([Math.min(...read) > 60_000, Math.max(...read) < 180_000]).toEqual([true, true])
})
