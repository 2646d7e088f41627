import { sum } from 'simple-statistics'
import type { Summary } from '../../run/summary.ts'
import { gapSentence } from '../../trace/gaps.ts'
import type { Trace } from '../../trace/model.ts'
import { scopeName, type Phase, type Scope } from '../../trace/scope.ts'
import { scopeInRows } from '../attribution/segment-facts.ts'
import { deviceModels } from '../device/device-model.ts'
import { spanOf } from '../figures/figures.ts'
import { leadingLoop } from '../phases/leading.ts'
import { loopScopeName } from '../phases/loops/model.ts'
import { loopsIn } from '../phases/loops/in-scope.ts'
import { mainPhaseOf } from '../phases/phases.ts'
import { singleChanges, type ChangeName, type PredictedChange, type Prediction, type SingleChange } from './model.ts'
import { leastGain } from './gains.ts'
import { pinningBandwidth, pinningOf } from './pinning.ts'
import { sampleSegments } from './samples.ts'
import { matches, SegmentReplay, type ReplaySetting, type Spans } from './segment-replay.ts'
import { assumptionsOf, matchSentence, outlookSentence, sampleSentence, type Basis } from './sentences.ts'
import { stepsOf, type StepContext } from './steps.ts'
import type { LostTimeInput } from '../rules/lost-time/lost-time.ts'

export interface PredictorInput extends LostTimeInput {
  /** Of that scope. */
  readonly summary: Summary
}

/** What is kept of one replayed segment. */
interface Sample {
  readonly commandCount: number
  readonly measured: Spans
  readonly replayed: Spans
  readonly unrecorded: Spans
  readonly changed: ReadonlyMap<ChangeName, Spans>
  readonly steps: ReadonlyMap<SingleChange, string[]>
}

/** The part of a whole run whose match and gain are given: its loop or its main phase, if it has more than that. */
function focusOf({ source, scope, phases, remember }: PredictorInput): Scope {
  const loop = scope.type === 'run' ? leadingLoop(source, phases, remember) : null
  if (loop && loop.endCommand - loop.firstCommand < source.lengths.commands) return loop
  return mainPhaseOf(phases, scope) ?? scope
}

/**
 * Replays one scope of a run on a model of its devices, as it was and with changes. Of a scope that fills several
 * segments it replays a few, and applies what they gain to the whole. docs/prediction.md has the model.
 */
export class Predictor {
  readonly #input: PredictorInput
  readonly #setting: ReplaySetting
  /** The first segment that was replayed, which is the only one that is kept. */
  readonly #first: SegmentReplay
  readonly #others: Iterable<SegmentReplay>
  /** `#first` holds the whole scope. */
  readonly #isWhole: boolean
  /** The devices that did work in the scope. */
  readonly #working: readonly number[]
  #prediction: Prediction | undefined

  constructor(input: PredictorInput) {
    const { source, scope, summary, circumstances, remember } = input
    const setting = {
      scope,
      focus: focusOf(input),
      models: deviceModels(source.header, circumstances.calibrations),
      hasOverlapped: summary.devices.some(({ verdict }) => verdict === 'overlapped'),
      waitsNeedlessly: summary.findings.some(({ rule }) => rule === 'needless-wait'),
    }
    const segments = sampleSegments(source, setting.focus, remember)
    this.#input = input
    this.#setting = setting
    this.#first = new SegmentReplay(segments.next().value!, setting)
    this.#others = segments.map((segment) => new SegmentReplay(segment, setting))
    this.#isWhole = this.#first.commandCount === summary.commandCount
    this.#working = summary.devices.filter(({ spanNs }) => spanNs > 0).map(({ device }) => device)
  }

  /** The timeline with one change, or unchanged for null. `Prediction.drawn` says which commands it covers. */
  trace(change: ChangeName | null): Trace {
    return this.#first.trace(this.#changesIn(this.#first, change))
  }

  /** `Prediction.drawn` in the rows of `trace`. */
  get drawnRows(): Scope {
    return scopeInRows(this.#first.facts.trace, this.#drawn())
  }

  prediction(): Prediction {
    return (this.#prediction ??= this.#predict())
  }

  #predict(): Prediction {
    const { source, scope, summary } = this.#input
    const { focus, models } = this.#setting
    const gap = gapSentence(source.header)
    const samples = [this.#sampleOf(this.#first)]
    for (const replay of this.#others) samples.push(this.#sampleOf(replay))
    const measured = this.#measured()
    const replay = this.#extrapolated(measured, samples, (sample) => sample.replayed)
    const unrecorded = this.#extrapolated(measured, samples, (sample) => sample.unrecorded)

    const pinning = this.#first.applicable.includes('pin-memory') && !this.#sharesCores ? pinningOf(this.#first) : null
    const loop = loopsIn(source.header, this.#input.phases, scope).at(0)
    const iterations = loop && loop.iterations - loop.warmUpIterations

    const predicted = (change: ChangeName, steps: readonly string[]): PredictedChange => {
      const { spanNs, focusNs } = this.#extrapolated(
        measured,
        samples,
        (sample) => sample.changed.get(change) ?? sample.unrecorded,
      )
      const speedup = focusNs > 0 ? unrecorded.focusNs / focusNs : 1
      const mainPhaseNs = focus === scope ? undefined : focusNs
      const figures = { change, spanNs, speedup, mainPhaseNs, steps: [...new Set(steps)] }
      if (!pinning || (change !== 'pin-memory' && change !== 'all')) return figures
      const oneTimeNs = pinning.bytes === null ? undefined : Math.round(pinning.bytes / pinningBandwidth)
      const paysAfterIterations =
        oneTimeNs && iterations && speedup >= leastGain
          ? Math.ceil((oneTimeNs * iterations) / (unrecorded.focusNs - focusNs))
          : undefined
      return { ...figures, isFloor: pinning.isSpeedUnknown, oneTimeNs, paysAfterIterations }
    }
    const changes = singleChanges.flatMap((change) => {
      const steps = samples.find((sample) => sample.steps.has(change))?.steps.get(change)
      return steps && !gap ? [predicted(change, steps)] : []
    })
    if (changes.length > 0)
      changes.push(
        predicted(
          'all',
          changes.flatMap(({ steps }) => steps),
        ),
      )

    const isLoop = focus.type === 'phase' && focus.name === loopScopeName
    const figures = {
      scope: scopeName(scope),
      measuredNs: measured.spanNs,
      replayNs: replay.spanNs,
      unrecordedNs: unrecorded.spanNs,
      mainPhase:
        focus === scope
          ? undefined
          : { measuredNs: measured.focusNs, replayNs: replay.focusNs, unrecordedNs: unrecorded.focusNs },
      loopIterations: isLoop ? iterations : undefined,
      drawn: this.#drawn(),
      calibrated: this.#working.length > 0 && this.#working.every((device) => models[device].calibration),
      reliable: !gap && matches(replay.focusNs, measured.focusNs),
      changes,
    }
    const untimed = sum(summary.devices.map(({ untimedCommands }) => untimedCommands))
    const basis: Basis = {
      ...this.#stepContext(this.#first),
      ...this.#first.fit,
      sharesCores: this.#sharesCores,
      pinning,
      iterations,
    }
    const sampled = this.#isWhole
      ? ''
      : ` ${sampleSentence(
          samples.map(({ commandCount }) => commandCount),
          summary.commandCount,
        )}`
    return {
      ...figures,
      match: gap ?? matchSentence(figures, untimed) + sampled,
      outlook: gap ? 'What a change would gain cannot be predicted from this run.' : outlookSentence(figures, basis),
      assumptions: assumptionsOf(figures, basis),
    }
  }

  #sampleOf(replay: SegmentReplay): Sample {
    const { applicable, measured, replayed, unrecorded, commandCount } = replay
    const spansWith = (change: ChangeName) =>
      this.#sharesCores ? unrecorded : replay.spansOf(replay.trace(this.#changesIn(replay, change)))
    const changed = new Map<ChangeName, Spans>(applicable.map((change) => [change, spansWith(change)]))
    if (applicable.length > 0)
      changed.set('all', applicable.length === 1 ? changed.get(applicable[0])! : spansWith('all'))
    const steps = new Map(applicable.map((change) => [change, stepsOf[change](this.#stepContext(replay))]))
    return { commandCount, measured, replayed, unrecorded, changed, steps }
  }

  #changesIn({ applicable }: SegmentReplay, change: ChangeName | null): SingleChange[] {
    return this.#sharesCores ? [] : applicable.filter((one) => one === change || change === 'all')
  }

  #stepContext({ facts: { trace, flow }, fit: { machine }, plan, inFocus }: SegmentReplay): StepContext {
    return { trace, flow, machine, plan, inFocus, isWhole: this.#isWhole, findings: this.#input.summary.findings }
  }

  #measured(): Spans {
    const { source, scope, remember } = this.#input
    if (this.#isWhole) return this.#first.measured
    return { spanNs: spanOf(source, scope, remember), focusNs: spanOf(source, this.#setting.focus, remember) }
  }

  /** The focus changes in the same ratio as the samples do. Set-up and tear-down stay as they were. */
  #extrapolated(measured: Spans, samples: readonly Sample[], spansOf: (sample: Sample) => Spans): Spans {
    if (this.#isWhole) return spansOf(samples[0])
    const ratio =
      sum(samples.map((sample) => spansOf(sample).focusNs)) / sum(samples.map((sample) => sample.measured.focusNs))
    const focusNs = Math.round(measured.focusNs * ratio) || 0
    return { spanNs: measured.spanNs - measured.focusNs + focusNs, focusNs }
  }

  #drawn(): Scope {
    if (this.#isWhole) return this.#setting.focus
    const { facts, inFocus } = this.#first
    const { trace, firstOwn, endOwn } = facts
    const first = inFocus.indexOf(1, firstOwn)
    const last = inFocus.lastIndexOf(1, endOwn - 1)
    if (first < 0 || first > last) return this.#setting.focus
    const { queuedNs, endNs } = trace.commands
    const ids = trace.ids.commands
    const part = {
      firstCommand: ids[first],
      endCommand: ids[last] + 1,
      startNs: queuedNs[first] || 0,
      endNs: endNs[last] || trace.endNs,
    }
    return { type: 'phase', name: 'replayed part', ...part } satisfies Phase
  }

  /** The host, the transfers and the kernels all want the same cores, so no change is promised a gain. */
  get #sharesCores(): boolean {
    return this.#working.length > 0 && this.#working.every((device) => this.#setting.models[device].sharesCoresWithHost)
  }
}
