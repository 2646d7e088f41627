// The whole analysis, every rule included, on runs of several shapes and two sizes.
// Usage: node bench/rules.ts [--commands N]... [--rounds N] [--faults] [SHAPE]...
// A shape may end in `+racy`: the same run with its wait lists taken away. --faults times the correctness rules alone.
import { execFileSync } from 'node:child_process'
import { parseArgs } from 'node:util'
import { median } from 'simple-statistics'
import { memoryCache } from '../src/core/byte-cache.ts'
import { OpenRun } from '../src/core/open-run.ts'
import type { Trace } from '../src/core/trace/model.ts'
import { wholeRun } from '../src/core/trace/scope.ts'
import { shapedTrace, shapeNames, type ShapeName } from './support/shapes.ts'
import { sourceOf } from '../src/core/trace/source.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commands: { type: 'string', multiple: true, default: ['1000000', '10000000'] },
    rounds: { type: 'string', default: '3' },
    faults: { type: 'boolean', default: false },
    once: { type: 'boolean', default: false },
  },
})

function withoutWaitLists(trace: Trace): Trace {
  const commands = { ...trace.commands, waitsEnd: new Uint32Array(trace.commands.length) }
  return { ...trace, commands, waits: { event: new Int32Array(), length: 0 } }
}

function measureOnce(name: string, commandCount: number) {
  const [shape, racy] = name.split('+')
  const correct = shapedTrace(shape as ShapeName, commandCount)
  const trace = racy ? withoutWaitLists(correct) : correct
  const circumstances = { status: 'complete', calibrations: [] } as const
  const start = performance.now()
  const run = new OpenRun(sourceOf(trace), memoryCache(), () => circumstances)
  const findings = values.faults ? run.faults() : run.summary(wholeRun).findings
  const seconds = (performance.now() - start) / 1000
  const rules = [...new Set(findings.map(({ rule }) => rule))].join(' ')
  return { seconds, peakMiB: process.resourceUsage().maxRSS / 1024, rules }
}

/** Each round has a process of its own, as cold as a user's. */
function measure(name: string, commands: string) {
  const own = [import.meta.filename, '--once', '--commands', commands, ...(values.faults ? ['--faults'] : []), name]
  const rounds = Array.from({ length: Number(values.rounds) }, (): ReturnType<typeof measureOnce> =>
    JSON.parse(execFileSync(process.execPath, own, { encoding: 'utf8' })),
  )
  return { ...rounds[0], seconds: median(rounds.map(({ seconds }) => seconds)) }
}

if (values.once) console.log(JSON.stringify(measureOnce(positionals[0], Number(values.commands[0]))))
else {
  console.log('| Shape | Commands | Seconds | Against the first size | Peak MiB, with the trace | Findings |')
  console.log('| --- | --- | --- | --- | --- | --- |')
  for (const name of positionals.length > 0 ? positionals : [...shapeNames, 'dense+racy', 'out-of-order+racy']) {
    let first: number | undefined
    for (const commands of values.commands) {
      const { seconds, peakMiB, rules } = measure(name, commands)
      first ??= seconds
      const cells = [name, commands, seconds.toFixed(2), (seconds / first).toFixed(1), peakMiB.toFixed(0), rules]
      console.log(`| ${cells.join(' | ')} |`)
    }
  }
}
