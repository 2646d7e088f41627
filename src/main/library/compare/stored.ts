import { spanOf } from '../../../core/analysis/figures/figures.ts'
import { nothingRecorded } from '../../../core/run/summary.ts'
import { anchorOf, type Alignment } from '../../../core/compare/alignment.ts'
import { compareSides } from '../../../core/compare/compare.ts'
import type { Comparison, Side } from '../../../core/compare/model.ts'
import { withMainPhase } from '../../../core/compare/phases.ts'
import { InputError, messageOf } from '../../../core/errors.ts'
import type { Run } from '../../../core/run/model.ts'
import type { OpenRun } from '../../../core/open-run.ts'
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
  const { trace } = open
  const scope = scopeIn(run, open, name)
  const counted = run.repetitions.filter(({ complete, warmup }) => complete && !warmup)
  // The library keeps the times of the default scope; any other's come from the traces, one at a time.
  const scopeAsked = name ?? scopeName(scope)
  const times =
    scopeAsked === scopeName(defaultScope(trace))
      ? counted
      : counted.map(({ index }) => timesIn(openRun(library, run, index), name))
  const wallsNs = times.map(({ wallNs }) => wallNs)
  return {
    run,
    variables,
    summary: { ...open.summary(scope), scope: scopeAsked },
    devices: trace.devices,
    spansNs: times.map(({ spanNs }) => spanNs),
    wallsNs: wallsNs.every((ns) => ns !== null) ? wallsNs : [],
    kernels: open.statistics(scope, 'kernel').groups,
    transfers: open.statistics(scope, 'transfer').groups,
  }
}

function timesIn(open: OpenRun, name: string | undefined): { spanNs: number; wallNs: number | null } {
  const { trace } = open
  const scope = open.scope(name)
  const regions = isNamed(scope) ? stretchesOf(trace, scope) : []
  const wallNs = regions.reduce((total, { startNs, endNs }) => total + endNs - startNs, 0)
  return { spanNs: spanOf(trace, scope), wallNs: (trace.has.synchronization && wallNs) || null }
}

/** The second run against the first. `scope` is `run` or a region's name; without it each has its default. */
export function compareStored(library: Library, first: Run, second: Run, scope?: string): Comparison {
  return compareWithBaseline(library, [first, second], scope)[0]
}

/** Each of the other runs against the first. */
export function compareWithBaseline(library: Library, runs: readonly Run[], scope?: string): Comparison[] {
  const [baseline, ...others] = runs.map((run) => sideOf(library, run, scope))
  return others.map((other) => {
    const comparison = compareSides(baseline, other)
    if (scope !== undefined || !havePhases(library, [baseline.run, other.run])) return comparison
    return withMainPhase(comparison, compareStored(library, baseline.run, other.run, mainPhaseName))
  })
}

/** One of the runs has set-up or tear-down, and none has a measured region. */
export function havePhases(library: Library, runs: readonly Run[]): boolean {
  if (runs.some(({ shown }) => shown === null)) return false
  const opened = runs.map((run) => openRun(library, run))
  return opened.every(({ header }) => defaultScope(header).type === 'run') && opened.some((open) => open.phases().main)
}

/** The time of each run that lines up with the others'. */
export function alignedTimes(library: Library, runs: readonly Run[], alignment: Alignment, scope?: string): number[] {
  return runs.map((run) => {
    if (run.shown === null) return 0
    const open = openRun(library, run)
    return anchorOf(open.trace, run.id, scopeIn(run, open, scope), open.namedScopes(), alignment).originNs
  })
}
