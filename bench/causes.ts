// The causes and the rules on lost time alone, where they have most to do: serial runs, in which every command is on
// the critical path. The graph is built before the clock starts; bench/rules.ts times the whole analysis.
// Usage: node bench/causes.ts [one-queue|blocking] [COMMANDS]
import { findCauses } from '../src/core/analysis/attribution/causes.ts'
import { findDataFlow } from '../src/core/analysis/attribution/data-flow.ts'
import { Holds } from '../src/core/analysis/attribution/holds.ts'
import { buildGraph } from '../src/core/analysis/graph/graph.ts'
import { lostTimeByDevice } from '../src/core/analysis/rules/lost-time/lost-time.ts'
import { finishTrace } from '../src/core/trace/finish.ts'
import { commandsInScope, wholeRun } from '../src/core/trace/scope.ts'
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
const trace = finishTrace(program.builder)
const graph = buildGraph(trace)
const dependencies = graph.dependencies.on.length

const start = performance.now()
const circumstances = { status: 'complete', calibrations: [] } as const
const inScope = commandsInScope(trace, wholeRun)
const causes = findCauses(new Holds(trace, graph), findDataFlow(trace, graph), wholeRun, inScope, circumstances)
const [findings] = lostTimeByDevice(causes)
const seconds = ((performance.now() - start) / 1000).toFixed(2)
console.log(
  `${shape}: ${commands} commands, ${dependencies} dependencies, ${seconds} s:`,
  ...findings.map(({ rule }) => rule),
)
