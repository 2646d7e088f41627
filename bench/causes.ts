// The causes and the rules on lost time alone, where they have most to do: serial runs, in which every command is on
// the critical path. Building the segments and their graphs is left out; bench/rules.ts times the whole analysis.
// Usage: node bench/causes.ts [one-queue|blocking] [COMMANDS]
import { findPhases } from '../src/core/analysis/phases/find-phases.ts'
import { lostTime } from '../src/core/analysis/rules/lost-time/lost-time.ts'
import { segmentsOf } from '../src/core/analysis/segments/segments.ts'
import { rememberNothing as remember } from '../src/core/byte-cache.ts'
import { finishTrace } from '../src/core/trace/finish.ts'
import { wholeRun as scope } from '../src/core/trace/scope.ts'
import { sourceOf } from '../src/core/trace/source.ts'
import { SyntheticProgram } from './support/synthetic-program.ts'

const [shape = 'one-queue', commands = '1000000'] = process.argv.slice(2)
const size = 1 << 20

const program = new SyntheticProgram(Number(commands), 1)
const queue = program.queue('main', program.device())
const kernel = program.kernel('scale', 25_000)
const [source, results] = [program.allocate(size), program.allocate(size)]
const slots = [0, 1].map((slot) => ['in', 'out'].map((side) => program.buffer(`${side} ${slot}`, size)))
for (let chunk = 0; !program.full; chunk++) {
  const [input, output] = slots[chunk % 2]
  program.write(queue, input, source)
  program.run(queue, kernel, input, output, [])
  program.read(queue, output, results)
  if (shape === 'blocking') program.finishAll()
}
program.finishAll()
const run = sourceOf(finishTrace(program.builder))

const spentUs = { phases: 0, lostTime: 0 }
function timed<Value>(part: keyof typeof spentUs, work: () => Value): Value {
  const before = process.threadCpuUsage()
  const value = work()
  const { user, system } = process.threadCpuUsage(before)
  spentUs[part] += user + system
  return value
}

const phases = timed('phases', () => findPhases(run))
const analysis = lostTime({
  source: run,
  scope,
  phases,
  remember,
  circumstances: { status: 'complete', calibrations: [] },
})
for (const segment of segmentsOf(run)) {
  // The graph works these out on first use, and the rules on faults need them too.
  void segment.graph.dependencies
  timed('lostTime', () => analysis.add(segment))
}
const [{ findings }] = timed('lostTime', () => analysis.result()).devices
const perCommand = (us: number) => `${(us / Number(commands)).toFixed(3)} µs`
console.log(
  `${shape}: CPU a command: phases ${perCommand(spentUs.phases)}, lost time ${perCommand(spentUs.lostTime)}:`,
  ...findings.map(({ rule }) => rule),
)
