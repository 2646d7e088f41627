import { expect, test } from 'vitest'
import { SyntheticProgram } from '../../bench/support/synthetic-program.ts'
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
