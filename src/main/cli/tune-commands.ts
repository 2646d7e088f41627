import type { Command } from 'commander'
import { defaultTuneTimeoutS } from '../../core/tune/model.ts'
import { defaultRepeat } from '../../core/workload/model.ts'
import {
  deviceOption,
  jsonOption,
  maxRepeat,
  paramOption,
  scopeOption,
  timeoutOption,
  wholeNumber,
  workloadArgument,
} from './options.ts'
import type { Observers } from '../record/observers.ts'
import { openLibrary, printJson, terminalObservers, deriveRest } from './output.ts'

interface TuneOptions {
  readonly device?: string
  readonly param?: Record<string, string>
  readonly repeat: number
  readonly timeout: number
  readonly scope?: string
  readonly json?: boolean
}

/** Runs a job with a line of progress and Ctrl-C. Null if it was stopped with nothing to show. */
async function withProgress<Result>(job: (observers: Observers) => Promise<Result>): Promise<Result | null> {
  const terminal = terminalObservers()
  try {
    return await job(terminal)
  } catch (error) {
    if (error !== terminal.signal.reason) throw error
    process.exitCode = 1
    return null
  } finally {
    terminal.close()
  }
}

async function calibrateDevice(options: { device?: string; json?: boolean }, command: Command): Promise<void> {
  const [library, { calibrate }, { calibrationText }] = await Promise.all([
    openLibrary(command),
    import('../record/calibrate/calibrate.ts'),
    import('./tune-report.ts'),
  ])
  const calibration = await withProgress((observers) => calibrate(library, options, observers))
  if (!calibration) console.error('The calibration was stopped. Nothing is stored.')
  else if (options.json) printJson(calibration)
  else console.log(calibrationText(calibration))
}

async function tuneWorkload(workload: string, options: TuneOptions, command: Command): Promise<void> {
  const [library, { tune }, { tuningText }] = await Promise.all([
    openLibrary(command),
    import('../record/tune/tune.ts'),
    import('./tune-report.ts'),
  ])
  const { device, param = {}, repeat, timeout: timeoutS, scope } = options
  const grid = Object.fromEntries(Object.entries(param).map(([name, values]) => [name, values.split(',')]))
  const tuning = await withProgress((observers) =>
    tune(library, { workload, device, grid, repeat, timeoutS, scope }, observers),
  )
  if (!tuning) return console.error('The tuning was stopped before it began.')
  if (tuning.status !== 'complete' || !tuning.best) process.exitCode = 1
  if (options.json) printJson(tuning)
  else console.log(tuningText(tuning))
  await deriveRest(library)
}

export function register(program: Command): void {
  program
    .command('calibrate')
    .description("measure a device's bandwidth, latency and concurrency, for findings and predictions")
    .addOption(deviceOption())
    .addOption(jsonOption())
    .action(calibrateDevice)

  const timeout = timeoutOption().default(defaultTuneTimeoutS)
  timeout.description = 'give a setting up when one repetition takes this long'
  program
    .command('tune')
    .description('run a workload over a grid of parameters and find the fastest setting')
    .argument(...workloadArgument)
    .addOption(paramOption('name=v1,v2,...', 'the values to try, or one to hold'))
    .addOption(deviceOption())
    .option('--repeat <n>', 'repetitions of each setting', wholeNumber(1, maxRepeat), defaultRepeat)
    .addOption(timeout)
    .addOption(scopeOption())
    .addOption(jsonOption())
    .action(tuneWorkload)
}
