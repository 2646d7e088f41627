import { spanOf } from '../figures/figures.ts'
import type { Analysis } from '../summarize.ts'
import type { Circumstances } from '../../run/summary.ts'
import { findDataFlow, type DataFlow } from '../attribution/data-flow.ts'
import type { Holds } from '../attribution/holds.ts'
import { gapSentence } from '../../trace/gaps.ts'
import type { Trace } from '../../trace/model.ts'
import { mainPhaseOf } from '../phases/phases.ts'
import { commandsInScope, scopeName, type Scope } from '../../trace/scope.ts'
import { measureDurations, pinnedDurations, type Durations } from './durations.ts'
import { measureLatencies, type Latencies } from './latencies.ts'
import { linksOf } from './links.ts'
import { machineOf, type Machine } from './machine.ts'
import { singleChanges, type ChangeName, type PredictedChange, type Prediction, type SingleChange } from './model.ts'
import { planOf, type Plan } from './plan.ts'
import { predictedTrace } from './predicted-trace.ts'
import { assumptionsOf, matchSentence, outlookSentence, type Basis } from './sentences.ts'
import { simulate } from './simulation.ts'
import { stepsOf } from './steps.ts'
import { findPhases } from '../phases/find-phases.ts'
import { sourceOf } from '../../trace/source.ts'

/** How far the replay may be from the measured span for the predictions to count as reliable. */
const tolerance = 0.05

/** Of the scope and of the focus. */
interface Spans {
  readonly spanNs: number
  readonly focusNs: number
}

/** The model, fitted to one run. */
interface Fit {
  readonly machine: Machine
  readonly durations: Durations
  readonly latencies: Latencies
  readonly oneUnit: boolean
}

/** Replays one scope of a run on a model of its devices, as it was and with changes. docs/prediction.md has the model. */
export class Predictor {
  readonly #analysis: Analysis
  readonly #holds: Holds
  readonly #scope: Scope
  readonly #flow: DataFlow
  readonly #plan: Plan
  /** The scope that decides on match and gain. */
  readonly #focus: Scope
  readonly #measured: Spans
  readonly #replay: Spans
  readonly #fit: Fit
  readonly #applicable: readonly SingleChange[]
  /** The devices that did work in the scope. */
  readonly #working: readonly number[]

  constructor(analysis: Analysis, scope: Scope, { calibrations }: Circumstances) {
    const { holds, summary } = analysis
    const { trace, graph } = holds
    this.#analysis = analysis
    this.#holds = holds
    this.#scope = scope
    this.#flow = findDataFlow(trace, graph)
    this.#working = summary.devices.filter(({ spanNs }) => spanNs > 0).map(({ device }) => device)
    this.#focus = mainPhaseOf(findPhases(sourceOf(trace)), scope) ?? scope
    this.#measured = this.#spansOf(trace)

    const fitted = (oneUnit: boolean): Fit => {
      const machine = machineOf(trace, calibrations, oneUnit)
      const durations = measureDurations(trace, machine)
      return { machine, durations, latencies: measureLatencies(holds, machine, durations), oneUnit }
    }
    this.#fit = fitted(false)
    this.#plan = planOf(holds, this.#flow, this.#fit.machine, commandsInScope(trace, scope))
    this.#replay = this.#spansOf(this.#run(this.#fit, []))
    // Work that was free to overlap and never did may mean a device that cannot.
    if (!this.#matches(this.#replay) && summary.devices.every(({ verdict }) => verdict !== 'overlapped')) {
      const serial = fitted(true)
      const serialReplay = this.#spansOf(this.#run(serial, []))
      if (this.#matches(serialReplay)) [this.#fit, this.#replay] = [serial, serialReplay]
    }
    this.#applicable = gapSentence(trace) ? [] : singleChanges.filter((change) => this.#applies(change))
  }

  /** The timeline with one change, or unchanged for null. */
  trace(change: ChangeName | null): Trace {
    const changes = this.#applicable.filter((one) => one === change || change === 'all')
    return this.#run(this.#fit, this.#sharesCores ? [] : changes)
  }

  prediction(): Prediction {
    const { trace } = this.#holds
    const { machine, durations, oneUnit } = this.#fit
    const context = {
      trace,
      flow: this.#flow,
      machine,
      plan: this.#plan,
      focus: this.#focus,
      findings: this.#analysis.summary.findings,
    }
    const phased = this.#focus !== this.#scope
    const predicted = (change: ChangeName, steps: string[]): PredictedChange => {
      const { spanNs, focusNs } = this.#sharesCores ? this.#replay : this.#spansOf(this.trace(change))
      const speedup = focusNs > 0 ? this.#replay.focusNs / focusNs : 1
      return { change, spanNs, speedup, mainPhaseNs: phased ? focusNs : undefined, steps: [...new Set(steps)] }
    }
    const changes = this.#applicable.map((change) => predicted(change, stepsOf[change](context)))
    const allSteps = changes.flatMap(({ steps }) => steps)
    if (changes.length === 1) changes.push({ ...changes[0], change: 'all' })
    else if (changes.length > 1) changes.push(predicted('all', allSteps))

    const gap = gapSentence(trace)
    const figures = {
      scope: scopeName(this.#scope),
      measuredNs: this.#measured.spanNs,
      replayNs: this.#replay.spanNs,
      mainPhase: phased
        ? { scope: this.#focus, measuredNs: this.#measured.focusNs, replayNs: this.#replay.focusNs }
        : undefined,
      calibrated: this.#working.length > 0 && this.#working.every((device) => machine.calibrations[device]),
      reliable: !gap && this.#matches(this.#replay),
      changes,
    }
    const untimed = this.#analysis.summary.devices.reduce((sum, { untimedCommands }) => sum + untimedCommands, 0)
    const basis: Basis = { ...context, durations, oneUnit, sharesCores: this.#sharesCores }
    return {
      ...figures,
      match: gap ?? matchSentence(figures, untimed),
      outlook: gap ? 'What a change would gain cannot be predicted from this run.' : outlookSentence(figures, basis),
      assumptions: assumptionsOf(figures, basis),
    }
  }

  /** On a CPU the host, the transfers and the kernels all want the same cores, so no change is promised a gain. */
  get #sharesCores(): boolean {
    return this.#working.length > 0 && this.#working.every((device) => this.#holds.trace.devices[device].type === 'cpu')
  }

  #spansOf(trace: Trace): Spans {
    const spanNs = spanOf(trace, this.#scope)
    return { spanNs, focusNs: this.#focus === this.#scope ? spanNs : spanOf(trace, this.#focus) }
  }

  #matches({ focusNs }: Spans): boolean {
    return this.#measured.focusNs > 0 && Math.abs(focusNs / this.#measured.focusNs - 1) <= tolerance
  }

  #applies(change: SingleChange): boolean {
    const { fromBuffers, fromWaitLists } = this.#flow
    const needsKnown = (fromBuffers || fromWaitLists) && this.#holds.trace.has.kinds
    switch (change) {
      case 'split-queues':
        return needsKnown && this.#plan.mixedQueues.includes(1)
      case 'double-buffers':
        return this.#plan.reuses.includes(1)
      case 'non-blocking':
        return needsKnown && this.#plan.blockers.includes(1)
      case 'pin-memory':
        return this.#plan.pageable.includes(1)
      case 'drop-needless-waits':
        return !fromWaitLists && this.#analysis.summary.findings.some(({ rule }) => rule === 'needless-wait')
    }
  }

  #run({ machine, durations, latencies }: Fit, chosen: readonly SingleChange[]): Trace {
    const { trace } = this.#holds
    const plan = this.#plan
    const changes = new Set(chosen)
    const pinned = changes.has('pin-memory') ? plan.pageable : null
    const schedule = simulate(this.#holds, {
      machine,
      latencies,
      durations: pinned ? pinnedDurations(trace, machine, durations, pinned) : durations,
      links: linksOf(this.#holds, this.#flow, machine, plan, changes),
      host: {
        pinned,
        unblocked: changes.has('non-blocking') ? plan.blockers : null,
        flushesAtOnce: changes.has('non-blocking') || changes.has('split-queues'),
      },
    })
    return predictedTrace(trace, machine, schedule, changes.has('split-queues') ? plan : null)
  }
}
