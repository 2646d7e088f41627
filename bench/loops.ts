// Finding the loops of a run, in CPU time a million commands.
// Usage: node bench/loops.ts [COMMANDS]
import { findLoops } from '../src/core/analysis/phases/loops/find-loops.ts'
import { finishTrace } from '../src/core/trace/finish.ts'
import { sourceOf } from '../src/core/trace/source.ts'
import { SyntheticProgram } from './support/synthetic-program.ts'

const commands = Number(process.argv[2] ?? 1_000_000)

let seed = 1
const below = (limit: number) => (seed = (seed * 48271) % (2 ** 31 - 1)) % limit
const repeated = (count: number, kernels: number[]) => Array.from({ length: count }, () => kernels).flat()

/** Each gives the kernels of one iteration, after which the host waits. */
const shapes: Record<string, () => number[]> = {
  'one kernel': () => [0],
  'eleven kernels': () => [...Array(11).keys()],
  'an inner loop of varying length': () => [0, 1, ...repeated(5 + below(40), [2, 3]), 4],
  'no loop': () => Array.from({ length: 1 + below(30) }, () => below(11)),
}

for (const [shape, iteration] of Object.entries(shapes)) {
  const program = new SyntheticProgram(commands, 1)
  const queue = program.queue('main', program.device())
  const kernels = Array.from({ length: 11 }, (_, i) => program.kernel(`step${i}`, 5000))
  const [input, output] = ['in', 'out'].map((name) => program.buffer(name, 4096))
  while (!program.full) {
    for (const kernel of iteration()) program.run(queue, kernels[kernel], input, output, [])
    program.finishAll()
  }
  const source = sourceOf(finishTrace(program.builder))
  const before = process.threadCpuUsage()
  const { loops } = findLoops(source)
  const { user, system } = process.threadCpuUsage(before)
  const found = loops.map((loop) => `${loop.iterations} × ${loop.commandsPerIteration}`).join(', ') || 'none'
  console.log(
    `${shape}: ${((user + system) / source.lengths.commands).toFixed(3)} s a million commands; found ${found}`,
  )
}
