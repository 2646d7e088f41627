// What a default capture costs loops of small launches and a pipeline, beside the bare program and, if given, Intel's
// intercept layer; and how near its figures and predictions come to the bare program's. Needs a GPU to mean anything.
//
//   node bench/overhead.ts [--seconds S] [--rounds N] [--peer CLILOADER] [--paused] [--outside NAME=COMMAND]...
//                          [--keep FOLDER] [NAME]...
//
// A driver's speed differs by a fifth from one process to the next, and drifts. So each round runs every program, its
// capture between two bare runs, and each figure is a median of all rounds. No round starts that would end after S seconds.
//
// An outside program prints "loop NANOSECONDS ITERATIONS", and spends its main phase in that loop. For a machine with no
// OpenCL headers or packages, --programs takes a folder with launch-loops and pipeline built, and --cli a built command.
import { execFile, execFileSync } from 'node:child_process'
import { availableParallelism } from 'node:os'
import { basename, join, resolve } from 'node:path'
import { parseArgs, promisify } from 'node:util'
import { interquartileRange, median, sum } from 'simple-statistics'
import { scratchFolder } from './support/scratch.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    peer: { type: 'string' },
    paused: { type: 'boolean' },
    seconds: { type: 'string', default: '300' },
    rounds: { type: 'string', default: '25' },
    outside: { type: 'string', multiple: true, default: [] },
    keep: { type: 'string' },
    programs: { type: 'string' },
    cli: { type: 'string', default: join(import.meta.dirname, '../src/main/entries/cli.ts') },
  },
})

const shapes = 'no-wait finish read-back upload two-queues mixed-no-wait mixed-finish own-events short'.split(' ')
/** Each of these shapes becomes the other when its `clFinish` is dropped. */
const withoutFinish: Record<string, string> = { finish: 'no-wait', 'mixed-finish': 'mixed-no-wait' }

const scratch = scratchFolder()

function built(source: string): string {
  const program = resolve(values.programs ?? scratch, basename(source, '.c'))
  const options = ['-O2', '-g', join(import.meta.dirname, source), '-o', program, '-l:libOpenCL.so.1']
  if (!values.programs) execFileSync('cc', options)
  return program
}

const env = { ...process.env, QUEUESCOPE_DB: join(scratch, 'library.db'), CLI_DumpDir: join(scratch, 'peer') }
const run = async ([file, ...args]: string[]) =>
  (await promisify(execFile)(file, args, { env, maxBuffer: 2 ** 28 })).stdout
const queuescope = (...args: string[]) => run([process.execPath, values.cli, ...args])

function loopOf(output: string) {
  const pipeline = /^(\d+) chunks.* in ([\d.]+) ms/m.exec(output)
  if (pipeline) return { ns: 1e6 * Number(pipeline[2]), iterations: Number(pipeline[1]), device: '' }
  const [, ns, iterations, device] = /^loop (\d+) (\d+) ?(.*)/m.exec(output)!
  return { ns: Number(ns), iterations: Number(iterations), device }
}

const captureNs = async (name: string, command: string[], ...options: string[]) =>
  loopOf(await queuescope('capture', '--name', name, ...options, '--', ...command)).ns

const launchLoops = built('programs/launch-loops.c')
const commands: [string, string[]][] = [
  ...shapes.map((shape): [string, string[]] => [shape, [launchLoops, shape]]),
  ['pipeline', [built('../test/capture/programs/pipeline.c'), 'overlap', '1', '16', '24', '300']],
  ...values.outside.map((text): [string, string[]] => [text.split('=')[0], text.replace(/^.*?=/, '').split(' ')]),
]

const programs = []
for (const [name, command] of commands.filter(([one]) => positionals.length === 0 || positionals.includes(one))) {
  // A driver caches what it compiles, once for each set of options.
  const { iterations, device } = loopOf(await run(command))
  const all = [await captureNs(`${name}-all`, command, '--timing', 'all')]
  const samples = { bare: [] as number[], captured: [] as number[], peer: [] as number[], paused: [] as number[], all }
  programs.push({ name, command, iterations, device, samples })
}

let rounds = 0
for (let roundS = 0; rounds < Number(values.rounds) && process.uptime() + roundS < Number(values.seconds); rounds++) {
  const startS = process.uptime()
  for (const { name, command, samples } of programs) {
    samples.bare.push(loopOf(await run(command)).ns)
    samples.captured.push(await captureNs(`${name}-${rounds}`, command))
    samples.bare.push(loopOf(await run(command)).ns)
    if (values.peer && rounds % 3 === 0)
      samples.peer.push(loopOf(await run([values.peer, '-cdt', '-ccl', ...command])).ns)
    if (values.paused && rounds % 3 !== 0) samples.paused.push(await captureNs('paused', command, '--paused'))
  }
  roundS = Math.max(roundS, process.uptime() - startS)
}

const ms = (ns: number) => Number((ns / 1e6).toFixed(1))
const ratio = (value: number) => Number(value.toFixed(3))
const middle = (numbers: number[]) => (numbers.length > 0 ? median(numbers) : NaN)
/** Two standard errors of the median, as a share of it. */
const errorOf = (numbers: number[]) =>
  (1.86 * interquartileRange(numbers)) / Math.sqrt(numbers.length) / median(numbers)
const percent = (share: number) => `${(100 * share).toFixed(1)}%`
const miss = (found: number[], truth: number[]) =>
  `${percent(median(found) / median(truth) - 1)} ± ${percent(Math.hypot(errorOf(found), errorOf(truth)))}`

for (const { name, samples } of programs)
  console.error(
    name,
    JSON.stringify(samples, (_, value) => (typeof value === 'number' ? ms(value) : value)),
  )
console.log(`${programs[0].device}: the loop's time in ms, medians of ${rounds} rounds`)
console.table(
  programs.map(({ name, samples: { bare, captured, all, paused, peer } }) => ({
    name,
    bare: ms(median(bare)),
    captured: ms(median(captured)),
    'all (once)': ms(all[0]),
    paused: ms(middle(paused)),
    peer: ms(middle(peer)),
    'capture adds': miss(captured, bare),
    "of the peer's addition": ratio((median(captured) - median(bare)) / (middle(peer) - median(bare))),
  })),
)

const json = async (...args: string[]) => JSON.parse(await queuescope(...args, '--json'))

/** The totals of the kernels that take 50 µs or more. */
async function longKernelsNs(name: string): Promise<number> {
  const { rows } = (await json('stats', name, '--by', 'kernel')) as { rows: { totalNs: number; medianNs: number }[] }
  return sum(rows.filter(({ medianNs }) => medianNs >= 50_000).map(({ totalNs }) => totalNs))
}

/** One figure of each round's capture. Nothing is being timed any more, so the cores share the work. */
async function ofRounds<Figure>(name: string, figureOf: (run: string) => Promise<Figure>): Promise<Figure[]> {
  const figures: Figure[] = []
  const left = Array(rounds).keys()
  const work = async () => {
    for (const round of left) figures[round] = await figureOf(`${name}-${round}`)
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work))
  return figures
}

async function unblockedNs(name: string): Promise<number> {
  const predicted = (await json('predict', name)).changes.find(({ change }) => change === 'non-blocking')
  return predicted?.mainPhaseNs ?? predicted?.spanNs ?? NaN
}

const accuracy = []
for (const { name, iterations, samples } of programs) {
  const [shown, allNs] = await Promise.all([ofRounds(name, (one) => json('show', one)), longKernelsNs(`${name}-all`)])
  const fixed = programs.find((other) => other.name === withoutFinish[name])
  // The loop that Queuescope finds may hold several of the program's iterations in one, or one in several.
  const foundNs = shown.map(({ loops: [loop] }) => {
    // A few more are those that warm up before the program starts its clock.
    const isSame = Math.abs(loop?.iterations / iterations - 1) < 0.2
    return loop?.medianNs * (isSame ? iterations : loop?.iterations)
  })
  accuracy.push({
    name,
    timed: percent(median(shown.map(({ timing }) => 1 / (1 + timing.skippedCommands / timing.timedCommands)))),
    'iterations found': `${shown[0].loops[0]?.iterations} of ${iterations}`,
    'iteration time': miss(foundNs, samples.bare),
    'long kernels': allNs > 0 ? miss(await ofRounds(name, longKernelsNs), [allNs]) : '',
    'without clFinish': fixed ? miss(await ofRounds(name, unblockedNs), fixed.samples.bare) : '',
  })
  if (!values.keep) continue
  const typical = samples.captured.indexOf(samples.captured.toSorted((a, b) => a - b)[rounds >> 1])
  await Promise.all([
    queuescope('export', `${name}-${typical}`, '-o', join(values.keep, `${name}.qscope`)),
    queuescope('export', `${name}-all`, '-o', join(values.keep, `${name}-all.qscope`)),
  ])
}
console.log('How far the default capture is from the bare program, and from --timing all')
console.table(accuracy)
