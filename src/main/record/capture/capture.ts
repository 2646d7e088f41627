import { readdirSync } from 'node:fs'
import { InputError } from '../../../core/errors.ts'
import { captureName } from '../../../core/run/capture-name.ts'
import { keptOutputLength, type CaptureOrigin, type Run, type RunDetails } from '../../../core/run/model.ts'
import type { Observers } from '../observers.ts'
import type { Inheritance } from '../../inheritance.ts'
import { OutputTail } from '../recording/output.ts'
import { createControl } from '../stream/control.ts'
import { streamExtension } from '../stream/format.ts'
import { Recording, type Outcome } from '../recording/recording.ts'
import type { Library } from '../../library/store/library.ts'
import { timingPrices } from '../workload/timing-price.ts'
import { captureTools } from './build.ts'
import { openInjection } from './environment.ts'
import { exitCodeOf, leftoverNotice, outcomeOf, whyNothingWasRecorded } from './outcome.ts'
import { openStandby } from './standby.ts'
import { checkStartable } from './startable.ts'
import { followSchedule } from './stretch.ts'
import { supervise, type Launch } from './supervise.ts'

export interface CaptureOptions {
  readonly name?: string
  /** For each repetition. */
  readonly timeoutS?: number
  /** After each repetition, runs the program once more without the recorder. */
  readonly measureOverhead?: boolean
  /** The program takes these over. Otherwise it has no input, and its output goes to `onOutput` and the run. */
  readonly inheritance?: Inheritance
  /** The duration has ended, and the run is stored while the program goes on. Gives its exit status, later. */
  readonly onOutlasted?: (exitCode: Promise<number>) => void
}

/** Runs a program with the capture library in it and in all that it starts. Stops at a repetition that goes wrong. */
export async function captureProgram(
  library: Library,
  origin: CaptureOrigin,
  options: CaptureOptions = {},
  observers: Observers = {},
): Promise<Run> {
  const { command, cwd, environment, repeat, timing = 'auto', delayS, durationS, paused } = origin
  const { name = captureName(command), timeoutS, measureOverhead, inheritance } = options
  const startsPaused = Boolean(delayS || paused)
  if (measureOverhead && (startsPaused || durationS))
    throw new InputError('Measuring the overhead compares whole runs, so it cannot record only a stretch.')
  const env = { ...process.env, ...environment }
  await checkStartable(command, cwd, env)
  const tools = await captureTools()

  const output = new OutputTail(keptOutputLength)
  const onOutput = (text: string) => {
    if (!inheritance) output.add(text)
    observers.onOutput?.(text)
  }
  const onLeftovers: Launch['onLeftovers'] = (state, names) => onOutput(leftoverNotice(state, names))
  const standby = inheritance && (await openStandby(tools))
  const onStart = (supervisorPid: number) => standby?.({ supervisorPid })
  let exitCode: number | undefined
  const run = async (more: Pick<Launch, 'env' | 'spool'>) => {
    const launch = { command, cwd, timeoutS, inheritance, signal: observers.signal, onOutput, onStart, onLeftovers }
    const ending = await supervise(tools.supervisor, { ...launch, ...more })
    exitCode = exitCodeOf(ending)
    standby?.({ exitCode: exitCode || Number(ending.stoppedFor !== undefined) })
    return outcomeOf(ending, command[0], timeoutS)
  }

  const injection = await openInjection(tools.library)
  /** The program of a repetition whose recording has ended. */
  let outlasting: Promise<Outcome> | undefined
  const record = async (folder: string): Promise<Outcome> => {
    createControl(folder, timing, startsPaused ? 'paused' : 'on')
    const ended = new AbortController()
    const program = run({ env: injection.environment(env, folder), spool: folder }).finally(() => ended.abort())
    const schedule = followSchedule(folder, origin, ended.signal, observers.onPaused)
    const wallNs = await Promise.race([schedule, program.then(() => schedule)])
    if (wallNs === undefined) return program
    outlasting = program
    return { status: 'complete', wallNs }
  }
  try {
    const recording = new Recording(
      library,
      { name, origin, timingPrice: timingPrices({ signal: observers.signal, environment }) },
      observers,
    )
    const overhead = { profiledNs: [] as number[], unprofiledNs: [] as number[] }
    const finish = (details?: Parameters<Recording['finish']>[0]) => {
      const measured: RunDetails = overhead.unprofiledNs.length > 0 ? { overhead } : {}
      return recording.finish({ exitCode, output: output.text || undefined, ...measured, ...details })
    }
    for (let repetition = 0; repetition < repeat; repetition++) {
      const earlier = await outlasting
      outlasting = undefined
      if (earlier && earlier.status !== 'complete') break
      let sawOpenCl = false
      const recorded = await recording.repetition({ warmup: false }, async (folder) => {
        const outcome = await record(folder)
        sawOpenCl = readdirSync(folder).some((file) => file.endsWith(streamExtension))
        return outcome
      })
      const { status, error, commandCount } = recorded
      if (commandCount === 0 && status === 'complete' && (outlasting || (startsPaused && sawOpenCl))) {
        return finish({ error: 'The program enqueued no command while the recording was on.' })
      }
      if (commandCount === 0 && (status === 'complete' || !sawOpenCl) && status !== 'cancelled') {
        const why = [error, whyNothingWasRecorded(sawOpenCl)].filter(Boolean).join(' ')
        return finish({ status: status === 'complete' ? 'failed' : status, error: why })
      }
      if (status !== 'complete') break
      if (!measureOverhead) continue
      const bare = await run({ env })
      if (bare.status !== 'complete') {
        return finish({ status: bare.status, error: bare.error && `Run without the recorder: ${bare.error}` })
      }
      overhead.profiledNs.push(recorded.wallNs!)
      overhead.unprofiledNs.push(bare.wallNs!)
    }
    return finish()
  } finally {
    if (outlasting) {
      const exit = outlasting.then(
        ({ status }) => exitCode || Number(status !== 'complete'),
        () => 1,
      )
      options.onOutlasted?.(exit)
      void exit.then(injection.close)
    } else await injection.close()
  }
}
