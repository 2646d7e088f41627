import { messageOf } from '../../../core/errors.ts'
import type { Run, RunDetails, WorkloadOrigin } from '../../../core/run/model.ts'
import { resolveParameters } from '../../../core/workload/parameters.ts'
import type { Observers } from '../observers.ts'
import type { Outcome } from '../recording/recording.ts'
import type { Library } from '../../library/store/library.ts'
import { locateWorkload } from './built-ins.ts'
import { RunnerEnded, RunnerProcess } from './runner-process.ts'
import { timingPrices } from './timing-price.ts'
import { Trial } from './trial.ts'

export interface RunOptions {
  readonly name?: string
  /** For the whole run. */
  readonly timeoutS?: number
  /** Adds an unprofiled repetition beside each profiled one. */
  readonly measureOverhead?: boolean
  /** With this, parameters that the workload does not have are left out instead of refused. */
  readonly onUnknownParameters?: (names: readonly string[]) => void
}

async function repeatAll(trial: Trial, runner: RunnerProcess, origin: WorkloadOrigin, measureOverhead: boolean) {
  const overhead = { profiledNs: [] as number[], unprofiledNs: [] as number[] }
  const profiled = (warmup: boolean) => ({
    take: () => trial.repeat(runner, warmup),
    times: warmup ? [] : overhead.profiledNs,
  })
  const unprofiled = (warmup: boolean) => ({
    take: () => trial.repeatUnprofiled(runner),
    times: warmup ? [] : overhead.unprofiledNs,
  })
  const ended = ({ status, error }: Outcome): RunDetails & Outcome => ({
    status,
    error,
    overhead: measureOverhead ? overhead : undefined,
  })

  for (let round = -origin.warmup; round < origin.repeat; round++) {
    const turns = measureOverhead ? [profiled, unprofiled] : [profiled]
    // Each goes first in turn, so that drift favours neither. The very first is profiled, in case it fails.
    for (const turn of (round + origin.warmup) % 2 === 0 ? turns : turns.toReversed()) {
      const { take, times } = turn(round < 0)
      const outcome = await take()
      if (outcome.status !== 'complete') return ended(outcome)
      times.push(outcome.wallNs!)
    }
  }
  return ended({ status: 'complete' })
}

/**
 * Runs a workload and stores the run, however it ends. A workload that cannot be loaded, or a device or parameter that
 * does not exist, is an `InputError` and leaves no run.
 */
export async function runWorkload(
  library: Library,
  given: WorkloadOrigin,
  { name, timeoutS, measureOverhead = false, onUnknownParameters }: RunOptions = {},
  observers: Observers = {},
): Promise<Run> {
  const located = locateWorkload(given.workload)
  const runner = new RunnerProcess({ ...observers, timeoutS })
  const trialOf = (params: WorkloadOrigin['params']) => {
    const chosen = (given.chosen ?? Object.keys(given.params)).filter((key) => Object.hasOwn(params, key))
    const origin = { ...given, workload: located.workload, params, chosen }
    return new Trial(
      library,
      runner,
      { name: name ?? located.name, located, origin, timingPrice: timingPrices({ signal: observers.signal }) },
      observers,
    )
  }
  let trial: Trial | undefined
  try {
    const opened = await runner.ask('open', { located, device: given.device })
    const declared = opened.description.parameters.map((parameter) => parameter.name)
    const unknown = onUnknownParameters ? Object.keys(given.params).filter((key) => !declared.includes(key)) : []
    if (unknown.length > 0) onUnknownParameters?.(unknown)
    const params = Object.fromEntries(Object.entries(given.params).filter(([key]) => !unknown.includes(key)))
    trial = trialOf(resolveParameters(opened.description, params, opened.devices[0]))
    const ending = await repeatAll(trial, runner, given, measureOverhead)
    await runner.close()
    return trial.finish({ ...ending, output: runner.output || undefined })
  } catch (error) {
    if (trial?.open) trial.finish({ status: 'failed', error: messageOf(error) })
    if (!(error instanceof RunnerEnded)) throw error
    return trialOf(given.params).finish({ status: error.status, error: error.message })
  } finally {
    await runner.close()
  }
}
