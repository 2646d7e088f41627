import { extentOf, figuresOf, type Interval } from './analysis/figures/figures.ts'
import { Predictor } from './analysis/predict/predictor.ts'
import { analyze, summarize, type Analysis } from './analysis/summarize.ts'
import { rememberIn, type ByteCache, type Remember } from './byte-cache.ts'
import { analysedUnaskedUpTo } from './limits.ts'
import { groupings, type Grouping, type Statistics } from './queries/statistics-model.ts'
import { statisticsOf } from './queries/statistics.ts'
import type { RunReader } from './run-reader.ts'
import type { Circumstances, Figures, Summary } from './run/summary.ts'
import { cachedTimeline } from './timeline/build.ts'
import type { Timeline } from './timeline/timeline.ts'
import { lazyTrace } from './trace/lazy-trace.ts'
import type { Trace, TraceHeader } from './trace/model.ts'
import { defaultScope, type NamedScope, type Scope } from './trace/scope.ts'
import type { TraceSource } from './trace/source.ts'
import { findPhases } from './analysis/phases/find-phases.ts'
import { namedScopes, scopeNamed, type Phases } from './analysis/phases/phases.ts'

/**
 * One repetition of a run, and the only way to read it. Each answer is worked out when it is first asked for. Small
 * ones are stored in the cache, which outlives this object; of large ones the latest is kept in memory.
 */
export class OpenRun implements RunReader {
  readonly source: TraceSource
  /** @deprecated Read columns through `source`. */
  readonly trace: Trace
  /** Asked each time, since a device may be calibrated while the run is open. */
  readonly circumstances: () => Circumstances
  /** Stores small values in the cache. */
  readonly remember: Remember
  readonly #cache: ByteCache
  readonly #latest = new Map<string, { readonly key: string; readonly value: unknown }>()

  constructor(source: TraceSource, cache: ByteCache, circumstances: () => Circumstances) {
    this.source = source
    this.trace = lazyTrace(source)
    this.#cache = cache
    this.remember = rememberIn(cache)
    this.circumstances = circumstances
  }

  get header(): TraceHeader {
    return this.source.header
  }

  phases(): Phases {
    return this.kept('phases', null, () => this.remember('phases', null, () => findPhases(this.source)))
  }

  /** The scope that `--scope` names, or the default one. */
  scope(name: string | undefined): Scope {
    return scopeNamed(this.header, () => this.phases(), name)
  }

  /** The regions and the phases. */
  namedScopes(): NamedScope[] {
    return namedScopes(this.header, this.phases())
  }

  /** The verdict and the findings. */
  summary(scope = defaultScope(this.header)): Summary {
    const compute = () =>
      this.source.lengths.commands <= analysedUnaskedUpTo
        ? this.analysis(scope).summary
        : summarize(this.trace, scope, this.circumstances())
    return scope.type === 'range' ? compute() : this.remember('summary', this.#analysisKey(scope), compute)
  }

  hasSummary(scope: Scope): boolean {
    return Boolean(this.#cache.get(`summary/${JSON.stringify(this.#analysisKey(scope))}`))
  }

  analysis(scope: Scope): Analysis {
    return this.kept('analysis', this.#analysisKey(scope), () => analyze(this.trace, scope, this.circumstances()))
  }

  /** Far quicker than the summary. */
  figures(scope: Scope): Figures[] {
    return figuresOf(this.source, scope, this.remember)
  }

  /** First START to last END of the scope's kernels and transfers. */
  extent(scope: Scope): Interval {
    return extentOf(this.source, scope, this.remember)
  }

  statistics(scope: Scope, by: Grouping, exact = true): Statistics {
    const compute = () => statisticsOf(this, scope, by, exact)
    return scope.type === 'range' ? compute() : this.remember('statistics', [scope, by, exact], compute)
  }

  /** Makes the first statistics quick. */
  prepare(): void {
    for (const by of groupings) this.statistics(defaultScope(this.header), by, false)
  }

  timeline(): Timeline {
    return this.kept('timeline', null, () => cachedTimeline(this.#cache, this))
  }

  predictor(scope: Scope): Predictor {
    const compute = () => new Predictor(this.analysis(scope), scope, this.circumstances())
    return this.kept('predictor', this.#analysisKey(scope), compute)
  }

  /** The latest value of this name, for as long as it is asked for with an equal key. */
  kept<Value>(name: string, key: unknown, compute: () => Value): Value {
    const text = JSON.stringify(key)
    if (this.#latest.get(name)?.key !== text) {
      // The old one may go before the new one is built.
      this.#latest.delete(name)
      this.#latest.set(name, { key: text, value: compute() })
    }
    return this.#latest.get(name)!.value as Value
  }

  #analysisKey(scope: Scope): unknown {
    const { status, calibrations } = this.circumstances()
    return [scope, status, calibrations.map((calibration) => calibration?.measuredAt)]
  }
}
