// What a default capture costs loops of small launches and a pipeline, beside the bare program and, if given, Intel's
// intercept layer; and how near its figures and predictions come to the bare program's. Needs a GPU to mean anything.
//
//   node bench/overhead.ts [--seconds S] [--rounds N] [--peer CLILOADER] [--paused] [--outside NAME=COMMAND]...
//                          [--keep FOLDER] [NAME]...
//
// A driver's speed differs by a fifth from one process to the next, and drifts. So each round runs a capture between two
// bare runs, and each figure is a median of all rounds. The programs take turns, and one whose figure is already good to
// 2% stops. No round starts that would end after S seconds; reading the runs takes some more.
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
/** Timing every launch, and pausing, take as long as a round, so only these are run in those ways. */
const wholeTimingShapes = ['no-wait', 'mixed-no-wait', 'mixed-finish']
const pausedShapes = ['finish', 'mixed-finish']
const leastRounds = 3
const goodEnoughError = 0.02
const mostFailures = 2
const longestRunMs = 1000 * Math.max(Number(values.seconds) / 5, 20)

const scratch = scratchFolder()

function built(source: string): string {
  const program = resolve(values.programs ?? scratch, basename(source, '.c'))
  const options = ['-O2', '-g', join(import.meta.dirname, source), '-o', program, '-l:libOpenCL.so.1']
  if (!values.programs) execFileSync('cc', options)
  return program
}

const env = { ...process.env, QUEUESCOPE_DB: join(scratch, 'library.db'), CLI_DumpDir: join(scratch, 'peer') }
const run = async ([file, ...args]: string[]) =>
  (await promisify(execFile)(file, args, { env, maxBuffer: 2 ** 28, timeout: Math.round(longestRunMs) })).stdout
const queuescope = (...args: string[]) => run([process.execPath, values.cli, ...args])

/** Shares the cores, so it is not for what is being timed. One failure does not cost the other results. */
async function inParallel<Item, Result>(items: readonly Item[], work: (item: Item) => Promise<Result>) {
  const results: (Result | void)[] = []
  const left = items.entries()
  const worker = async () => {
    for (const [index, item] of left) results[index] = await work(item).catch(reportFailure)
  }
  await Promise.all(Array.from({ length: availableParallelism() }, worker))
  return results.filter((result) => result !== undefined)
}

function reportFailure(error: Error): void {
  console.error(error.message.slice(0, 2000))
  process.exitCode = 1
}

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

const ms = (ns: number) => Number((ns / 1e6).toFixed(1))
const ratio = (value: number) => Number(value.toFixed(3))
const middle = (numbers: number[]) => (numbers.length > 0 ? median(numbers) : NaN)
/** Two standard errors of the median, as a share of it. One sample has none to show. */
const errorOf = (numbers: number[]) =>
  (1.86 * interquartileRange(numbers)) / Math.sqrt(numbers.length) / median(numbers)
const percent = (share: number) => `${(100 * share).toFixed(1)}%`
const miss = (found: number[], truth: number[]) =>
  found.length > 0 && truth.length > 0
    ? `${percent(median(found) / median(truth) - 1)} ± ${percent(Math.hypot(errorOf(found), errorOf(truth)))}`
    : ''

// A driver caches what it compiles, once for each set of options. The library is made first, and only once.
await queuescope('list')
const chosen = commands.filter(([name]) => positionals.length === 0 || positionals.includes(name))
const programs = await inParallel(chosen, async ([name, command]) => {
  const [{ iterations, device }] = await Promise.all([
    run(command).then(loopOf),
    captureNs('warm-up', command).catch(reportFailure),
  ])
  const none = () => [] as number[]
  const samples = { bare: none(), captured: none(), peer: none(), paused: none(), all: none() }
  return { name, command, iterations, device, samples, roundS: 0, failures: 0 }
})
type Program = (typeof programs)[number]

async function runRound({ name, command, samples }: Program): Promise<void> {
  const round = samples.captured.length
  samples.bare.push(loopOf(await run(command)).ns)
  samples.captured.push(await captureNs(`${name}-${round}`, command))
  samples.bare.push(loopOf(await run(command)).ns)
  if (values.paused && pausedShapes.includes(name)) samples.paused.push(await captureNs('paused', command, '--paused'))
  if (round === 0 && wholeTimingShapes.includes(name))
    samples.all.push(await captureNs(`${name}-all`, command, '--timing', 'all'))
  if (values.peer && round % 4 === 0) {
    await run([values.peer, '-cdt', '-ccl', ...command])
      .then((output) => void samples.peer.push(loopOf(output).ns))
      .catch(reportFailure)
  }
}

const isSettled = ({ samples: { bare, captured } }: Program) =>
  captured.length >= leastRounds &&
  Math.hypot(errorOf(bare), errorOf(captured)) < goodEnoughError &&
  // A few samples can agree by chance.
  [bare, captured].every((ns) => Math.max(...ns) < (1 + 2 * goodEnoughError) * Math.min(...ns))

for (let round = 0; round < Number(values.rounds); round++) {
  for (const program of programs) {
    const startS = process.uptime()
    if (program.failures >= mostFailures || isSettled(program) || startS + program.roundS > Number(values.seconds))
      continue
    await runRound(program).catch((error) => {
      program.failures++
      reportFailure(error)
    })
    program.roundS = process.uptime() - startS
    const lists = Object.entries(program.samples).filter(([, ns]) => ns.length > 0)
    const soFar = lists.map(([way, ns]) => `${way} ${ns.map(ms).join(' ')}`).join('; ')
    console.error(`${process.uptime().toFixed(0)} s, ${program.name}: ${soFar}`)
  }
}

const measured = programs.filter(({ samples }) => samples.captured.length > 0)
console.log(`${measured[0]?.device}: the median time of each loop, in ms`)
console.table(
  measured.map(({ name, samples: { bare, captured, all, paused, peer } }) => ({
    name,
    rounds: captured.length,
    bare: ms(median(bare)),
    captured: ms(median(captured)),
    all: ms(middle(all)),
    peer: ms(middle(peer)),
    'capture adds': miss(captured, bare),
    "of the peer's": ratio((median(captured) - median(bare)) / (middle(peer) - median(bare))),
    'paused adds': miss(paused, bare),
  })),
)

const json = async (...args: string[]) => JSON.parse(await queuescope(...args, '--json'))

/** The totals of the kernels that take 50 µs or more. */
async function longKernelsNs(name: string): Promise<number> {
  const { rows } = (await json('stats', name, '--by', 'kernel')) as { rows: { totalNs: number; medianNs: number }[] }
  return sum(rows.filter(({ medianNs }) => medianNs >= 50_000).map(({ totalNs }) => totalNs))
}

async function unblockedNs(name: string): Promise<number | undefined> {
  const predicted = (await json('predict', name)).changes.find(({ change }) => change === 'non-blocking')
  return predicted?.mainPhaseNs ?? predicted?.spanNs
}

const captures = measured.flatMap((program) =>
  program.samples.captured.map((capturedNs, round) => ({ program, capturedNs, name: `${program.name}-${round}` })),
)
const answers = await inParallel(captures, async ({ program, capturedNs, name }) => {
  const { loops, timing } = await json('show', name)
  // The loop that Queuescope finds may hold several of the program's iterations in one, or one in several.
  // A few more are those that warm up before the program starts its clock.
  const isSame = Math.abs(loops[0]?.iterations / program.iterations - 1) < 0.2
  return {
    program,
    iterations: loops[0]?.iterations,
    loopNs: loops[0] && loops[0].medianNs * (isSame ? program.iterations : loops[0].iterations),
    timed: timing.timedCommands / (timing.timedCommands + timing.skippedCommands),
    recorderShare: timing.recorderNs / capturedNs,
    kernelsNs: program.samples.all.length > 0 ? await longKernelsNs(name) : undefined,
    unblockedNs: program.name in withoutFinish ? await unblockedNs(name) : undefined,
  }
})

const accuracy = await inParallel(measured, async (program) => {
  const { name, iterations, samples } = program
  const own = answers.filter((answer) => answer.program === program)
  const all = (figure: Exclude<keyof (typeof own)[number], 'program'>) => own.flatMap((answer) => answer[figure] ?? [])
  const allNs = samples.all.length > 0 ? await longKernelsNs(`${name}-all`) : 0
  const fixed = measured.find((other) => other.name === withoutFinish[name])
  return {
    name,
    timed: percent(middle(all('timed'))),
    "recorder's own": percent(middle(all('recorderShare'))),
    'iterations found': `${middle(all('iterations'))} of ${iterations}`,
    'iteration time': miss(all('loopNs'), samples.bare),
    'long kernels': allNs > 0 ? miss(all('kernelsNs'), [allNs]) : '',
    'without clFinish': miss(all('unblockedNs'), fixed?.samples.bare ?? []),
  }
})
console.log('How far the default capture is from the bare program, and from --timing all')
console.table(accuracy)

const { keep } = values
if (keep) {
  await inParallel(measured, async ({ name, samples: { captured, all } }) => {
    const typical = captured.indexOf(captured.toSorted((a, b) => a - b)[captured.length >> 1])
    await queuescope('export', `${name}-${typical}`, '-o', join(keep, `${name}.qscope`))
    if (all.length > 0) await queuescope('export', `${name}-all`, '-o', join(keep, `${name}-all.qscope`))
  })
}
