import { Option, type Command } from 'commander'
import { InputError } from '../../core/errors.ts'
import { timingModes, type TimingMode } from '../../core/run/model.ts'
import { inheritance } from '../inheritance.ts'
import { nameOption, runArgument, seconds, timeoutOption, wholeNumber } from './options.ts'
import { largeRunFrom } from '../../core/limits.ts'
import type { Published } from '../record/observers.ts'
import type { EarlyFaults } from './two-cores.ts'
import { openLibrary, printNewRun, terminalObservers } from './output.ts'

interface Options {
  readonly repeat?: number
  readonly timeout?: number
  readonly name?: string
  readonly scope?: string
  readonly measureOverhead?: boolean
  readonly timing?: TimingMode
  readonly delay?: number
  readonly duration?: number
  readonly paused?: boolean
  readonly into?: string
}

/** Fewer cannot tell the profiler's effect from noise. */
const overheadRepeat = 5

function workingFolder(): string {
  try {
    return process.cwd()
  } catch {
    throw new InputError('The current folder has been deleted or cannot be read. Change to another one.')
  }
}

async function capture(program: string, args: string[], options: Options, command: Command): Promise<void> {
  const { name, timeout: timeoutS, measureOverhead, repeat = measureOverhead ? overheadRepeat : 1 } = options
  const { timing, delay: delayS, duration: durationS, paused } = options
  const origin = {
    type: 'capture',
    command: [program, ...args],
    cwd: workingFolder(),
    environment: {},
    repeat,
    timing,
    delayS,
    durationS,
    paused,
  } as const
  if (options.into !== undefined) {
    const { captureInto } = await import('../record/capture/into.ts')
    process.exitCode = await captureInto(options.into, origin, { name, timeoutS, inheritance })
    return
  }
  const [library, { captureProgram }] = await Promise.all([
    openLibrary(command),
    import('../record/capture/capture.ts'),
  ])
  let laterExitCode: Promise<number> | undefined
  const observers = terminalObservers({ progress: false })
  let earlyFaults: EarlyFaults | undefined
  const onRead = async (read: Published) => {
    // With more repetitions, the search would disturb the next one, and it is not known which will be shown.
    if (repeat > 1 || measureOverhead || read.commandCount < largeRunFrom) return
    const { findFaultsEarly } = await import('./two-cores.ts')
    // Whatever stops this also stops the summary, which explains it.
    earlyFaults = findFaultsEarly(library, read).catch(() => undefined)
  }
  const run = await captureProgram(
    library,
    origin,
    { name, timeoutS, measureOverhead, inheritance, onOutlasted: (exitCode) => (laterExitCode = exitCode) },
    { ...observers, onRead },
  ).finally(observers.close)
  await printNewRun(library, run, { scope: options.scope, stream: process.stderr }, earlyFaults)
  // A program that was told to stop may still exit with 0.
  const wasStopped = run.status === 'timed-out' || run.status === 'cancelled'
  process.exitCode = (await laterExitCode) ?? (run.exitCode || Number(wasStopped))
}

const switchTo = (paused: boolean) => async (reference: string, _: unknown, command: Command) => {
  const [library, { setPaused }] = await Promise.all([openLibrary(command), import('../record/capture/stretch.ts')])
  const run = library.find(reference)
  const changed = setPaused(library, run, paused)
  console.log(
    `Run ${run.id} ${changed ? 'is' : 'was already'} ${paused ? 'paused. Its program goes on.' : 'recording.'}`,
  )
}

export function register(program: Command): void {
  program
    .command('capture')
    .description('record any OpenCL program, unmodified')
    .usage('[options] -- <program> [argument]...')
    .argument('<program>', 'it keeps its input and output, and its exit status is passed on')
    .argument('[argument...]')
    .option('--repeat <n>', `run it this often (default: 1, or ${overheadRepeat} to measure overhead)`, wholeNumber(1))
    .addOption(timeoutOption())
    .addOption(nameOption())
    .option('--scope <scope>', 'what the figures cover: run (default), loop, main-phase, or the name of an NVTX range')
    .addOption(
      new Option('--timing <mode>', 'auto: time as many commands as is cheap (default); all: time every one').choices(
        timingModes,
      ),
    )
    .addOption(
      new Option('--delay <seconds>', 'start recording after this long').argParser(seconds).conflicts('paused'),
    )
    .option('--duration <seconds>', 'store the run after recording this long; the program goes on', seconds)
    .option('--paused', 'record nothing until "queuescope resume"')
    .option('--measure-overhead', 'also run it as often without the recorder, and compare the times')
    .addOption(
      new Option(
        '--into <folder>',
        'for each rank of a job: record there, for "import", and open no library',
      ).conflicts(['repeat', 'scope', 'paused', 'measureOverhead']),
    )
    .showHelpAfterError(
      'Put "--" before the program, so that its options stay its own: queuescope capture -- ./app -n 3',
    )
    .action(capture)
  program
    .command('pause')
    .description('pause the recording of a running capture; its program goes on')
    .argument(...runArgument)
    .action(switchTo(true))
  program
    .command('resume')
    .description('resume the recording of a running capture')
    .argument(...runArgument)
    .action(switchTo(false))
}
