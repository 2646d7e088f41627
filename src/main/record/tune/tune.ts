import { randomUUID } from 'node:crypto'
import { InputError } from '../../../core/errors.ts'
import type { Run, TuningPlan } from '../../../core/run/model.ts'
import { diagonalOf, gridOf, isAt } from '../../../core/tune/grid.ts'
import type { TuneRequest, Tuning } from '../../../core/tune/model.ts'
import { formatParameters, type ParameterValues } from '../../../core/workload/parameters.ts'
import type { Outcome } from '../recording/recording.ts'
import type { Library } from '../../library/store/library.ts'
import type { Observers } from '../observers.ts'
import { locateWorkload, type Located } from '../workload/built-ins.ts'
import { RunnerEnded, RunnerProcess } from '../workload/runner-process.ts'
import { Trial } from '../workload/trial.ts'
import { buildErrorOf, cannotBuild, rankRuns } from './stored.ts'

interface Entry {
  readonly point: ParameterValues
  trial?: Trial
  /** The runner in which it has warmed up. */
  warmIn?: RunnerProcess
  /** Set once it needs no more repetitions. */
  run?: Run
}

async function startRunner(located: Located, { device, timeoutS }: TuneRequest, observers: Observers) {
  const runner = new RunnerProcess({ ...observers, timeoutS })
  try {
    return { runner, ...(await runner.ask('open', { located, device })) }
  } catch (error) {
    await runner.close()
    observers.signal?.throwIfAborted()
    throw error instanceof RunnerEnded ? new InputError(`The workload could not be loaded. ${error.message}`) : error
  }
}

/**
 * Runs a workload over a grid, one repetition of every setting in each round, so that drift falls on all alike. Each
 * setting becomes a stored run. When it is stopped, it ranks what it has measured.
 */
export async function tune(library: Library, request: TuneRequest, observers: Observers = {}): Promise<Tuning> {
  const { signal, onProgress } = observers
  const { repeat, timeoutS } = request
  const located = locateWorkload(request.workload)
  const first = await startRunner(located, request, observers)
  let runner: RunnerProcess | null = first.runner
  const entries: Entry[] = []

  function finishRest(): void {
    for (const entry of entries) {
      if (entry.trial?.open) entry.run = entry.trial.finish({ status: 'cancelled', error: 'The tuning was stopped.' })
    }
  }

  async function repeatOnce(entry: Entry, fixed: ParameterValues, tuning: TuningPlan): Promise<Outcome> {
    const current = (runner ??= (await startRunner(located, request, observers)).runner)
    const params = { ...fixed, ...entry.point }
    const origin = {
      type: 'workload',
      workload: located.workload,
      device: request.device,
      params,
      chosen: Object.keys({ ...request.grid, ...entry.point }),
      tuning,
      warmup: 1,
      repeat,
    } as const
    const name = `${located.name} ${formatParameters(entry.point)}`
    entry.trial ??= new Trial(library, current, { name, located, origin }, {})
    let outcome: Outcome = { status: 'complete' }
    for (const warmup of entry.warmIn === current ? [false] : [true, false]) {
      // What the runner printed before is another setting's.
      current.forgetOutput()
      current.limitTime(timeoutS)
      if (outcome.status === 'complete') outcome = await entry.trial.repeat(current, warmup)
      current.limitTime(undefined)
    }
    entry.warmIn = current
    if (outcome.status !== 'complete') runner = null
    return outcome
  }

  try {
    const { axes, fixed, points } = gridOf(first.description, request.grid, first.devices[0])
    entries.push(...points.map((point) => ({ point })))
    const plan = { id: randomUUID(), axes, scope: request.scope }
    const diagonal = diagonalOf(axes).map((point) => entries.find((entry) => isAt(point, entry.point))!)
    const ended = () => entries.flatMap(({ run }) => run ?? [])
    for (let round = 0; round < repeat && !signal?.aborted; round++) {
      // Back and forth, so that no setting always follows the same one.
      const waiting = new Set(round % 2 === 0 ? entries : entries.toReversed())
      while (waiting.size > 0 && !signal?.aborted && !cannotBuild(plan, ended())) {
        // If the first setting does not build, the diagonal soon tells whether any value helps.
        const order = round === 0 && buildErrorOf(entries[0].run) ? [...diagonal, ...waiting] : [...waiting]
        const entry = order.find((one) => waiting.has(one))!
        const fraction = (round + 1 - waiting.size / entries.length) / repeat
        waiting.delete(entry)
        if (entry.run) continue
        onProgress?.({ message: `Round ${round + 1} of ${repeat}: ${formatParameters(entry.point)}`, fraction })
        const outcome = await repeatOnce(entry, fixed, plan).catch((error: unknown) => {
          if (error !== signal?.reason) throw error
        })
        if (outcome && (outcome.status !== 'complete' || round === repeat - 1)) entry.run = entry.trial!.finish()
      }
    }
    finishRest()
    const status = signal?.aborted ? 'cancelled' : 'complete'
    const ranked = rankRuns(library, plan, ended())
    return { id: plan.id, workload: located.workload, device: first.devices[0].name, status, axes, fixed, ...ranked }
  } finally {
    await runner?.close()
    finishRest()
  }
}
