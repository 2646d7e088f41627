import { serialBelow, spanOf } from '../../../core/analysis/figures/figures.ts'
import { InputError } from '../../../core/errors.ts'
import { failsCheck, uncheckedIn } from '../../../core/analysis/rules/gate.ts'
import type { Run } from '../../../core/run/model.ts'
import { wholeRun } from '../../../core/trace/scope.ts'
import { gridOf } from '../../../core/tune/grid.ts'
import type { Measured, TuneRequest, Tuning } from '../../../core/tune/model.ts'
import { rankSettings } from '../../../core/tune/ranking.ts'
import { formatParameters, type ParameterValues } from '../../../core/workload/parameters.ts'
import type { Outcome } from '../recording/recording.ts'
import type { Library } from '../../library/store/library.ts'
import type { Observers } from '../observers.ts'
import { locateWorkload, type Located } from '../workload/built-ins.ts'
import { mismatchSentence } from '../workload/checks.ts'
import { RunnerEnded, RunnerProcess } from '../workload/runner-process.ts'
import { Trial } from '../workload/trial.ts'
import { openRun } from '../../library/open.ts'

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

function figuresOf(
  library: Library,
  run: Run,
  scope: string | undefined,
): Pick<Measured, 'verdict' | 'serial' | 'spansNs'> {
  const complete = run.repetitions.filter((repetition) => repetition.complete)
  const listed = run.verdict === null || run.verdict === 'mixed' ? 'unknown' : run.verdict
  if (complete.length === 0) return { verdict: listed, serial: false, spansNs: [] }
  const opened = complete.map(({ index }) => openRun(library, run, index))
  const scopes = opened.map((open) => open.scope(scope))
  const spansNs = complete.map(({ spanNs }, at) =>
    scope === undefined ? spanNs : spanOf(opened[at].source, scopes[at], opened[at].remember),
  )
  const shown = complete.find(({ index }) => index === run.shown) ?? complete[0]
  const { devices } = opened[complete.indexOf(shown)].summary(scopes[complete.indexOf(shown)])
  const verdict =
    devices.toSorted((a, b) => b.computeNs + b.transferNs - a.computeNs - a.transferNs).at(0)?.verdict ?? listed
  const alone = devices.every(
    ({ duplexNs, kernelOverlapNs, spanNs }) => duplexNs + kernelOverlapNs <= serialBelow * spanNs,
  )
  return { verdict, serial: verdict === 'serial' && alone, spansNs }
}

function judge(library: Library, { point, run }: Entry, scope: string | undefined): Measured {
  if (!run) return { params: point, runId: null, verdict: 'unknown', serial: false, spansNs: [], status: 'unfinished' }
  const complete = run.repetitions.filter((repetition) => repetition.complete)
  const base = { params: point, runId: run.id, ...figuresOf(library, run, scope) }
  const mismatch = run.checks?.find(({ passed }) => !passed)
  if (mismatch) return { ...base, status: 'wrong', reason: mismatchSentence(mismatch) }
  if (run.status !== 'complete' && run.status !== 'cancelled') return { ...base, status: 'failed', reason: run.error }
  if (complete.length === 0)
    return run.status === 'cancelled'
      ? { ...base, status: 'unfinished' }
      : { ...base, status: 'failed', reason: 'It made no OpenCL call.' }

  for (const { index } of complete) {
    const open = openRun(library, run, index)
    const { findings } = open.summary(wholeRun)
    const fault = findings.find((finding) => failsCheck(finding))
    if (fault)
      return {
        ...base,
        status: /race|mapped/.test(fault.rule) ? 'race' : 'failed',
        reason: `${fault.rule}: ${fault.message}`,
      }
    const [unchecked] = uncheckedIn(open.header, findings)
    if (unchecked) return { ...base, status: 'unchecked', reason: unchecked }
  }
  if (base.spansNs.includes(0)) return { ...base, status: 'failed', reason: 'It ran no timed kernel or transfer.' }
  return { ...base, status: 'ok' }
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

  async function repeatOnce(entry: Entry, fixed: ParameterValues): Promise<Outcome> {
    const current = (runner ??= (await startRunner(located, request, observers)).runner)
    const params = { ...fixed, ...entry.point }
    const origin = {
      type: 'workload',
      workload: located.workload,
      device: request.device,
      params,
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
    for (let round = 0; round < repeat && !signal?.aborted; round++) {
      // Back and forth, so that no setting always follows the same one.
      for (const [place, entry] of (round % 2 === 0 ? entries : entries.toReversed()).entries()) {
        if (entry.run || signal?.aborted) continue
        const fraction = (round + place / entries.length) / repeat
        onProgress?.({ message: `Round ${round + 1} of ${repeat}: ${formatParameters(entry.point)}`, fraction })
        const outcome = await repeatOnce(entry, fixed).catch((error: unknown) => {
          if (error !== signal?.reason) throw error
        })
        if (outcome && (outcome.status !== 'complete' || round === repeat - 1)) entry.run = entry.trial!.finish()
      }
    }
    finishRest()
    const status = signal?.aborted ? 'cancelled' : 'complete'
    const ranked = rankSettings(entries.map((entry) => judge(library, entry, request.scope)))
    return { workload: located.workload, device: first.devices[0].name, status, axes, fixed, ...ranked }
  } finally {
    await runner?.close()
    finishRest()
  }
}
