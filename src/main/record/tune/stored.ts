import { serialBelow, spanOf } from '../../../core/analysis/figures/figures.ts'
import { failsCheck, uncheckedIn } from '../../../core/analysis/rules/gate.ts'
import { InputError } from '../../../core/errors.ts'
import type { Run, TuningPlan, WorkloadOrigin } from '../../../core/run/model.ts'
import { wholeRun } from '../../../core/trace/scope.ts'
import { diagonalOf, isAt, pointsOf } from '../../../core/tune/grid.ts'
import type { Measured, Tuning } from '../../../core/tune/model.ts'
import { rankSettings } from '../../../core/tune/ranking.ts'
import type { ParameterValues } from '../../../core/workload/parameters.ts'
import { openRun } from '../../library/open.ts'
import type { Library } from '../../library/store/library.ts'
import { mismatchSentence } from '../workload/checks.ts'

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

/** The recovery of a run's last repetition may complete it, but brings back no checks. */
const wasKilled = ({ status, checks }: Run) =>
  status === 'interrupted' || status === 'unread' || (status === 'complete' && !checks)

function judge(library: Library, point: ParameterValues, run: Run | undefined, scope: string | undefined): Measured {
  if (!run) return { params: point, runId: null, verdict: 'unknown', serial: false, spansNs: [], status: 'unfinished' }
  const complete = run.repetitions.filter((repetition) => repetition.complete)
  const base = { params: point, runId: run.id, ...figuresOf(library, run, scope) }
  // A kill is no fault of the setting's. It cannot win either, since a run's checks are stored only at its end.
  if (wasKilled(run)) return { ...base, status: 'unfinished' }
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

const runAt = (runs: readonly Run[], point: ParameterValues) =>
  runs.find(({ origin }) => origin.type === 'workload' && isAt(point, origin.params))

/** What the compiler said, without the temporary file that some drivers name. */
export const buildErrorOf = (run: Run | undefined): string | undefined =>
  run?.error?.includes(' did not compile (') ? run.error.replace(/\S*tempfile\S*/g, '') : undefined

/** Every value of every axis has met one and the same build error, and nothing else has happened. */
export function cannotBuild({ axes }: TuningPlan, runs: readonly Run[]): boolean {
  const errors = new Set([...runs, ...diagonalOf(axes).map((point) => runAt(runs, point))].map(buildErrorOf))
  return errors.size === 1 && !errors.has(undefined)
}

export function rankRuns(library: Library, plan: TuningPlan, runs: readonly Run[]): ReturnType<typeof rankSettings> {
  const ranked = rankSettings(pointsOf(plan.axes).map((point) => judge(library, point, runAt(runs, point), plan.scope)))
  if (!cannotBuild(plan, runs)) return ranked
  return { ...ranked, summary: `The kernel fails to build in the same way for every value. ${ranked.summary}` }
}

/** A tuning as its runs now give it. A setting whose run was deleted counts as not measured. */
export function storedTuning(library: Library, id: string): Tuning {
  const listed = library.list().filter(({ origin }) => origin.type === 'workload' && origin.tuning?.id === id)
  if (listed.length === 0) throw new InputError('All the runs of this tuning have been deleted.')
  const { workload, params, tuning: plan } = listed[0].origin as Required<WorkloadOrigin>
  const runs = listed.filter(({ status }) => status !== 'recording').map((run) => library.run(run.id))
  return {
    id,
    workload,
    device: listed.flatMap(({ deviceNames }) => deviceNames).at(0) ?? 'an unknown device',
    status: runs.some((run) => run.status === 'cancelled' || wasKilled(run)) ? 'cancelled' : 'complete',
    axes: plan.axes,
    fixed: Object.fromEntries(Object.entries(params).filter(([name]) => !plan.axes.some((axis) => axis.name === name))),
    ...rankRuns(library, plan, runs),
  }
}
