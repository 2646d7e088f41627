// What a default capture costs loops of small launches, beside the bare program and, if given, Intel's intercept layer;
// and how near its figures and predictions come to the bare program's. Needs a GPU to mean anything.
//
//   node bench/overhead.ts [--peer CLILOADER] [--rounds N] [--outside NAME=COMMAND]... [--keep FOLDER] [SHAPE]...
//
// An outside program prints "loop NANOSECONDS ITERATIONS", and spends its main phase in that loop. For a machine with
// no OpenCL headers or packages, --program takes bench/programs/launch-loops.c already built, and --cli a built command.
import { execFileSync } from 'node:child_process'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { median, sum } from 'simple-statistics'
import { scratchFolder } from './support/scratch.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    peer: { type: 'string' },
    rounds: { type: 'string', default: '5' },
    outside: { type: 'string', multiple: true, default: [] },
    keep: { type: 'string' },
    program: { type: 'string' },
    cli: { type: 'string', default: join(import.meta.dirname, '../src/main/entries/cli.ts') },
  },
})

const shapes = ['no-wait', 'finish', 'read-back', 'upload', 'two-queues', 'mixed-no-wait', 'mixed-finish', 'own-events']

const scratch = scratchFolder()
const program = resolve(values.program ?? join(scratch, 'launch-loops'))
const source = join(import.meta.dirname, 'programs/launch-loops.c')
if (!values.program) execFileSync('cc', ['-O2', '-g', source, '-o', program, '-l:libOpenCL.so.1'])

const env = { ...process.env, QUEUESCOPE_DB: join(scratch, 'library.db'), CLI_DumpDir: join(scratch, 'peer') }
const run = ([file, ...args]: string[]) =>
  execFileSync(file, args, { env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'], maxBuffer: 2 ** 28 })
const queuescope = (...args: string[]) => run([process.execPath, values.cli, ...args])

function loopsOf(output: string) {
  const found = [...output.matchAll(/^loop (\d+) (\d+) ?(.*)/gm)]
  return found.map(([, ns, iterations, device]) => ({ ns: Number(ns), iterations: Number(iterations), device }))
}

function measure(name: string, command: string[]) {
  const samples: Record<string, number[]> = { bare: [], auto: [], peer: [] }
  const captured = (label: string, ...options: string[]) =>
    loopsOf(queuescope('capture', '--name', `${name}-${label}`, ...options, '--', ...command))[0].ns
  // A driver caches what it compiles, once for each set of options.
  const { iterations, device } = loopsOf(run(command))[0]
  const allNs = captured('all', '--timing', 'all')
  for (let round = 0; round < Number(values.rounds); round++) {
    samples.bare.push(loopsOf(run(command))[0].ns)
    samples.auto.push(captured(`${round}`, '--timing', 'auto'))
    if (values.peer && round < 3) samples.peer.push(loopsOf(run([values.peer, '-cdt', '-ccl', ...command]))[0].ns)
  }
  const pausedNs = captured('paused', '--paused')
  const [bareNs, autoNs] = [median(samples.bare), median(samples.auto)]
  const typical = `${name}-${samples.auto.indexOf(samples.auto.toSorted((a, b) => a - b)[samples.auto.length >> 1])}`
  if (values.keep) {
    queuescope('export', typical, '-o', join(values.keep, `${name}.qscope`))
    queuescope('export', `${name}-all`, '-o', join(values.keep, `${name}-all.qscope`))
  }
  console.error(name, JSON.stringify({ ...samples, allNs, pausedNs }))
  const peerNs = values.peer ? median(samples.peer) : NaN
  return { name, device, iterations, bareNs, autoNs, allNs, pausedNs, peerNs, typical }
}

const chosen = (name: string) => positionals.length === 0 || positionals.includes(name)
const outside = values.outside.map((text) => /^([^=]+)=(.*)/.exec(text)!).filter(([, name]) => chosen(name))
const results = [
  ...shapes.filter(chosen).map((shape) => measure(shape, [program, shape])),
  ...outside.map(([, name, command]) => measure(name, command.split(' '))),
]

const ms = (ns: number) => Number((ns / 1e6).toFixed(1))
const ratio = (value: number) => Number(value.toFixed(3))

console.log(`${results[0].device}: the loop's time in ms, medians of ${values.rounds}`)
console.table(
  results.map(({ name, bareNs, autoNs, allNs, pausedNs, peerNs }) => ({
    name,
    bare: ms(bareNs),
    captured: ms(autoNs),
    'all (once)': ms(allNs),
    'paused (once)': ms(pausedNs),
    peer: ms(peerNs),
    'times bare': ratio(autoNs / bareNs),
    "of the peer's addition": ratio((autoNs - bareNs) / (peerNs - bareNs)),
  })),
)

const json = (...args: string[]) => JSON.parse(queuescope(...args, '--json'))
const miss = (value: number, truth: number) => `${(100 * (value / truth - 1)).toFixed(1)}%`

/** The totals of the kernels that take 50 µs or more. */
function longKernelsNs(name: string): number {
  const { rows } = json('stats', name, '--by', 'kernel') as { rows: { totalNs: number; medianNs: number }[] }
  return sum(rows.filter(({ medianNs }) => medianNs >= 50_000).map(({ totalNs }) => totalNs))
}

/** Each of these shapes becomes the other when its `clFinish` is dropped. */
const withoutFinish: Record<string, string> = { finish: 'no-wait', 'mixed-finish': 'mixed-no-wait' }

console.log('How far the default capture is from the bare program, and from --timing all')
console.table(
  results.map(({ name, typical, bareNs, iterations }) => {
    const { timing, loops } = json('show', typical)
    const fixed = results.find((other) => other.name === withoutFinish[name])
    const predicted = fixed && json('predict', typical).changes.find(({ change }) => change === 'non-blocking')
    const allNs = longKernelsNs(`${name}-all`)
    // The loop that Queuescope finds may hold several of the program's iterations in one, or one in several.
    const foundNs = (loops[0]?.medianNs * loops[0]?.iterations) / iterations
    return {
      name,
      timed: `${((100 * timing.timedCommands) / (timing.timedCommands + timing.skippedCommands)).toFixed(1)}%`,
      'iterations found': `${loops[0]?.iterations} of ${iterations}`,
      'iteration time': miss(foundNs, bareNs / iterations),
      'long kernels': allNs > 0 ? miss(longKernelsNs(typical), allNs) : '',
      'without clFinish': predicted ? miss(predicted.mainPhaseNs ?? predicted.spanNs, fixed.bareNs) : '',
    }
  }),
)
