import { extentOf, figuresOf, type Interval } from './analysis/figures/figures.ts'
import type { Reading } from './analysis/figures/block-pass.ts'
import { measuredOnly, withEstimates } from './analysis/figures/estimates/estimated-source.ts'
import { timingOf, type TimingReport } from './analysis/figures/recorder-time.ts'
import { Predictor } from './analysis/predict/predictor.ts'
import { rankActivityOf, type RankActivity } from './analysis/ranks/activity.ts'
import { workByRank } from './analysis/ranks/work.ts'
import { summarize } from './analysis/summarize.ts'
import { rememberIn, type ByteCache, type Remember } from './byte-cache.ts'
import type { Grouping, Statistics } from './queries/statistics-model.ts'
import { statisticsOf } from './queries/statistics.ts'
import type { RunReader } from './run-reader.ts'
import type { Circumstances, Figures, Finding, Summary } from './run/summary.ts'
import { cachedTimeline } from './timeline/build.ts'
import type { Timeline } from './timeline/timeline.ts'
import type { TraceHeader } from './trace/header.ts'
import { defaultScope, type NamedScope, type Scope } from './trace/scope.ts'
import type { TraceSource } from './trace/source.ts'
import { findPhases } from './analysis/phases/find-phases.ts'
import { namedScopes, scopeNamed, type Phases } from './analysis/phases/phases.ts'
import { iterationsOf } from './analysis/phases/loops/iterations.ts'
import type { Iteration, Loop } from './analysis/phases/loops/model.ts'
import { memoryOf } from './analysis/usage/memory.ts'
import type { DeviceMemory } from './run/memory.ts'
import { resourceFindings } from './analysis/rules/resources/resources.ts'
import { wallOf, type Wall } from './analysis/usage/wall.ts'
import { slowIterations, type SlowIteration } from './analysis/phases/loops/slow.ts'
import { typicalIteration, type TypicalIteration } from './queries/typical-iteration.ts'
import { blockSample } from './analysis/attribution/block-sample.ts'
import { whyHere, type Explanation } from './analysis/attribution/explain.ts'
import { criticalPathOf } from './analysis/attribution/run-path.ts'
import { Faults, findFaults } from './analysis/rules/faults/faults.ts'
import { findLosses, lostTime, type Losses, type LostTimeInput } from './analysis/rules/lost-time/lost-time.ts'
import { runPass, segmentAround, type Segment } from './analysis/segments/segments.ts'

/**
 * One repetition of a run, and the only way to read it. Each answer is worked out when it is first asked for. Small
 * ones are stored in the cache, which outlives this object; of large ones the latest is kept in memory.
 */
export class OpenRun implements RunReader {
  readonly source: TraceSource
  /** Asked each time, since a device may be calibrated while the run is open. */
  readonly circumstances: () => Circumstances
  /** Stores small values in the cache. */
  readonly remember: Remember
  readonly #cache: ByteCache
  readonly #latest = new Map<string, { readonly key: string; readonly value: unknown }>()

  constructor(source: TraceSource, cache: ByteCache, circumstances: () => Circumstances) {
    this.source = source
    this.#cache = cache
    this.remember = rememberIn(cache)
    this.circumstances = circumstances
  }

  get header(): TraceHeader {
    return this.source.header
  }

  /** The run with estimated times for the commands that the recorder did not time. */
  get estimated(): Reading {
    return this.kept('estimated', null, () => withEstimates(this))
  }

  /** How much was timed, and what recording cost. */
  timing(): TimingReport {
    return timingOf(this.source, this.remember)
  }

  phases(): Phases {
    return this.kept('phases', null, () => this.remember('phases', null, () => findPhases(this.source, this.remember)))
  }

  /** The main one first. */
  loops(): readonly Loop[] {
    return this.phases().loops
  }

  /** Those of `[from, to)`. They are found again on each call, at a cost in proportion to their commands. */
  iterations(loop: Loop, from?: number, to?: number): Iterable<Iteration> {
    return iterationsOf(this.source, loop, from, to)
  }

  /** Of the loop at this place in `loops`, with what was different in each. */
  slowIterations(loop: number): SlowIteration[] {
    return this.remember('slow-iterations', loop, () => slowIterations(this.source, this.loops()[loop]))
  }

  /** Of the loop at this place in `loops`, with its commands and its critical path. */
  typicalIteration(loop: number): TypicalIteration {
    return this.remember('typical-iteration', loop, () => typicalIteration(this, this.loops()[loop]))
  }

  /** Where the process's time went, from its start to its end. Null if the run lacks the host's calls. */
  wall(): Wall | null {
    return this.remember('wall', null, () => wallOf(this.source, this.phases()))
  }

  /** What the program allocated for each device, over the whole run. */
  memory(): readonly DeviceMemory[] {
    return this.remember('memory', null, () => memoryOf(this.source))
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
    const compute = () => {
      const circumstances = this.circumstances()
      const { source, remember } = this.estimated
      // The first scope finds the faults in the same pass, unless it reads only a sample.
      let losses: Losses | undefined
      const faults = this.remember('faults', circumstances.status, () => {
        if (blockSample(source, scope, remember)) return findFaults(this.source, circumstances)
        const found = new Faults(this.source, circumstances)
        const measured = (segment: Segment) =>
          source === this.source ? segment : { ...segment, trace: measuredOnly(segment.trace) }
        const results = runPass(source, [
          lostTime(this.#inputFor(scope)),
          { add: (segment: Segment) => found.add(measured(segment)), result: () => found.result() },
        ])
        losses = results[0]
        return results[1]
      })
      const wall = scope.type === 'run' ? this.wall() : null
      const run = {
        header: this.header,
        status: circumstances.status,
        phases: this.phases(),
        wall,
        timing: this.timing(),
        rankWork: workByRank(this.source, scope, this.remember),
      }
      losses ??= findLosses(this.#inputFor(scope))
      const { groups: kernels } = this.statistics(scope, 'kernel', false)
      return summarize(
        run,
        losses,
        faults,
        resourceFindings({ source: this.source, loops: this.loops(), losses, kernels }),
      )
    }
    return scope.type === 'range' ? compute() : this.remember('summary', this.#analysisKey(scope), compute)
  }

  hasSummary(scope: Scope): boolean {
    return Boolean(this.#cache.get(`summary/${JSON.stringify(this.#analysisKey(scope))}`))
  }

  /** The findings that hold in every scope: races, hangs and other misuse. Another thread may have `found` them. */
  faults(found?: Finding[]): Finding[] {
    const circumstances = this.circumstances()
    return this.remember('faults', circumstances.status, () => found ?? findFaults(this.source, circumstances))
  }

  /** Its commands, the latest first. */
  criticalPath(scope: Scope): Iterable<number> {
    return criticalPathOf(this.estimated.source, scope, this.estimated.remember)
  }

  /** What held a command back last. */
  whyHere(command: number): Explanation {
    return whyHere(this.around(command), command)
  }

  /** The commands and calls near one command, with their graph. */
  around(command: number): Segment {
    return this.kept('around', command, () => segmentAround(this.source, command))
  }

  /** Far quicker than the summary. */
  figures(scope: Scope): Figures[] {
    return figuresOf(this.estimated.source, scope, this.estimated.remember)
  }

  /** First START to last END of the scope's kernels and transfers. */
  extent(scope: Scope): Interval {
    return extentOf(this.source, scope, this.remember)
  }

  statistics(scope: Scope, by: Grouping, exact = true): Statistics {
    const compute = () => statisticsOf(this, scope, by, exact)
    return scope.type === 'range' ? compute() : this.remember('statistics', [scope, by, exact], compute)
  }

  /** How busy each rank's devices were, over a range or the time of a scope's work. */
  rankActivity(scope: Scope): RankActivity {
    if (scope.type === 'range') return rankActivityOf(this.source, scope)
    return this.remember('rank-activity', scope, () => rankActivityOf(this.source, this.extent(scope)))
  }

  timeline(): Timeline {
    return this.kept('timeline', null, () => cachedTimeline(this.#cache, this))
  }

  predictor(scope: Scope): Predictor {
    const compute = () => new Predictor({ ...this.#inputFor(scope), summary: this.summary(scope) })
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

  #inputFor(scope: Scope): LostTimeInput {
    const { source, remember } = this.estimated
    return { source, scope, phases: this.phases(), circumstances: this.circumstances(), remember }
  }

  #analysisKey(scope: Scope): unknown {
    const { status, calibrations } = this.circumstances()
    return [scope, status, calibrations.map((calibration) => calibration?.measuredAt)]
  }
}
