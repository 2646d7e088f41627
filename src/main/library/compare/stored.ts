import { nothingRecorded } from '../../../core/run/summary.ts'
import { anchorOf, drawnScope, type Alignment } from '../../../core/compare/alignment.ts'
import { compareSides } from '../../../core/compare/compare.ts'
import type { Comparison, Side } from '../../../core/compare/model.ts'
import { withPart, withWholeRuns } from '../../../core/compare/phases.ts'
import { InputError, messageOf } from '../../../core/errors.ts'
import type { Run } from '../../../core/run/model.ts'
import type { OpenRun } from '../../../core/open-run.ts'
import { leadingLoop } from '../../../core/analysis/phases/leading.ts'
import { loopsIn } from '../../../core/analysis/phases/loops/in-scope.ts'
import { loopScopeName } from '../../../core/analysis/phases/loops/model.ts'
import { mainPhaseName } from '../../../core/analysis/phases/phases.ts'
import { defaultScope, isNamed, scopeName, stretchesOf, type Scope } from '../../../core/trace/scope.ts'
import type { Library } from '../store/library.ts'
import { openRun } from '../open.ts'
import { variablesOf } from '../../../core/run/environment.ts'

export function scopeIn(run: Run, open: OpenRun, name: string | undefined): Scope {
  try {
    return open.scope(name)
  } catch (error) {
    throw new InputError(`Run ${run.id}: ${messageOf(error)}`, { cause: error })
  }
}

/** A stored run in the scope of this name, or in its default one. */
function sideOf(library: Library, run: Run, name?: string): Side {
  const origin = library.unmaskedOrigin(run.id)
  const variables = origin.type === 'capture' ? variablesOf(origin) : undefined
  if (run.shown === null) {
    const summary = { ...nothingRecorded, scope: name ?? 'run' }
    return { run, variables, summary, devices: [], spansNs: [], wallsNs: [], kernels: [], transfers: [] }
  }
  const open = openRun(library, run)
  const scope = scopeIn(run, open, name)
  return {
    run,
    variables,
    summary: { ...open.summary(scope), scope: name ?? scopeName(scope) },
    devices: open.header.devices,
    loop: loopsIn(open.header, open.phases(), scope)[0],
    ...timesOf(library, run, name),
    kernels: open.statistics(scope, 'kernel').groups,
    transfers: open.statistics(scope, 'transfer').groups,
  }
}

const countedOf = (run: Run) => run.repetitions.filter(({ complete, warmup }) => complete && !warmup)

/** Of each complete repetition. The library keeps those of the default scope. */
function timesOf(library: Library, run: Run, name: string | undefined): Pick<Side, 'spansNs' | 'wallsNs'> {
  const counted = countedOf(run)
  const isDefault = name === undefined || name === scopeName(defaultScope(openRun(library, run).header))
  const times = isDefault ? counted : counted.map(({ index }) => timesIn(openRun(library, run, index), name))
  const wallsNs = times.map(({ wallNs }) => wallNs)
  return { spansNs: times.map(({ spanNs }) => spanNs), wallsNs: wallsNs.every((ns) => ns !== null) ? wallsNs : [] }
}

function timesIn(open: OpenRun, name: string): { spanNs: number; wallNs: number | null } {
  const scope = open.scope(name)
  const stretches = isNamed(scope) ? stretchesOf(open.header, scope) : []
  const wallNs = stretches.reduce((total, { startNs, endNs, rangesNs }) => total + (rangesNs ?? endNs - startNs), 0)
  const { startNs, endNs } = open.extent(scope)
  const times = { spanNs: endNs - startNs, wallNs: (open.header.has.synchronization && wallNs) || null }
  if (scope !== open.phases().loop) return times
  // One run may warm up for longer than another, so those iterations count as ordinary ones. A loop's last commands may
  // be untimed, which would cut its span short.
  const [{ iterations, warmUpIterations, averaged }] = open.loops()
  const whole = (ns: number) => Math.round((ns * iterations) / (iterations - warmUpIterations))
  return { spanNs: whole(averaged ? wallNs : times.spanNs), wallNs: times.wallNs && whole(times.wallNs) }
}

/** The second run against the first. See `comparedScope` for the scope. */
export function compareStored(library: Library, first: Run, second: Run, scope?: string): Comparison {
  return compareWithBaseline(library, [first, second], scope)[0]
}

/** Each of the other runs against the first. */
export function compareWithBaseline(library: Library, runs: readonly Run[], scope?: string): Comparison[] {
  const name = comparedScope(library, runs, scope)
  const sides = runs.map((run) => sideOf(library, run, name))
  const comparisons = sides.slice(1).map((other) => compareSides(sides[0], other))
  const part = scope === 'run' ? leadingPart(library, runs) : name !== scope && name
  if (!part) return comparisons
  const [otherScope, naming] = scope === 'run' ? [part, withPart] : ['run', withWholeRuns]
  const times = sides.map((side) => ({ ...side, ...timesOf(library, side.run, otherScope) }))
  return comparisons.map((comparison, i) => naming(comparison, part, times[0], times[i + 1]))
}

/** The scope that was asked for, or else the part of the runs with which a comparison leads. */
export const comparedScope = (library: Library, runs: readonly Run[], asked: string | undefined): string | undefined =>
  asked ?? leadingPart(library, runs)

/** The loop, or else the main phase. Neither if a run has a measured region, or if all consist of nothing else. */
function leadingPart(library: Library, runs: readonly Run[]): string | undefined {
  if (runs.some(({ shown }) => shown === null)) return undefined
  const opened = runs.map((run) => openRun(library, run))
  if (opened.some(({ header }) => defaultScope(header).type !== 'run')) return undefined
  const isBesideLoop = (open: OpenRun) => {
    const loop = open.phases().loop!
    return loop.endCommand - loop.firstCommand < open.source.lengths.commands
  }
  const leadsWithLoop = (open: OpenRun) =>
    leadingLoop(open.source, open.phases(), open.remember) && open.scope(loopScopeName).type === 'phase'
  const alwaysLoops = (run: Run) => countedOf(run).every(({ index }) => openRun(library, run, index).phases().loop)
  if (opened.every(leadsWithLoop) && opened.some(isBesideLoop) && runs.every(alwaysLoops)) return loopScopeName
  return opened.some((open) => open.phases().main) ? mainPhaseName : undefined
}

/** The time of each run that lines up with the others'. */
export function alignedTimes(library: Library, runs: readonly Run[], alignment: Alignment, scope?: string): number[] {
  const name = comparedScope(library, runs, scope)
  return runs.map((run) => {
    if (run.shown === null) return 0
    const open = openRun(library, run)
    return anchorOf(open, run.id, drawnScope(open, scopeIn(run, open, name)), alignment).originNs
  })
}
