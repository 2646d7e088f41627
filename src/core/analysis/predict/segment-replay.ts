import { isWork, type Trace } from '../../trace/model.ts'
import type { Scope } from '../../trace/scope.ts'
import type { SegmentFacts } from '../attribution/device-work.ts'
import { factsOf, ownCommandsInScope, rowsInScope } from '../attribution/segment-facts.ts'
import type { DeviceModel } from '../device/device-model.ts'
import type { Segment } from '../segments/segments.ts'
import { measureDurations, pinnedDurations, untimedDurations, type Durations } from './durations.ts'
import { measureLatencies, type Latencies } from './latencies.ts'
import { machineOf, type Machine } from './machine.ts'
import { singleChanges, type SingleChange } from './model.ts'
import { planOf, type Plan } from './plan.ts'
import { predictedTrace } from './predicted-trace.ts'
import { prerequisitesOf } from './prerequisites.ts'
import { simulate } from './simulation.ts'

/** How far a replay may be from the measured span for the predictions to count as reliable. */
const tolerance = 0.05

export const matches = (replayNs: number, measuredNs: number): boolean =>
  measuredNs > 0 && Math.abs(replayNs / measuredNs - 1) <= tolerance

/** The spans of the scope and of its focus. */
export interface Spans {
  readonly spanNs: number
  readonly focusNs: number
}

export interface ReplaySetting {
  readonly scope: Scope
  /** The part of the scope that decides on match and gain. */
  readonly focus: Scope
  readonly models: readonly DeviceModel[]
  /** Some device's verdict is `overlapped`. */
  readonly hasOverlapped: boolean
  /** The scope has a `needless-wait` finding. */
  readonly waitsNeedlessly: boolean
}

/** The model, fitted to one segment. */
export interface Fit {
  readonly machine: Machine
  readonly durations: Durations
  readonly latencies: Latencies
  /** Only a device that does one thing at a time explains the recording. */
  readonly oneUnit: boolean
}

/** Replays one segment, as it was and with changes. Its context is replayed too, and only its own commands are measured. */
export class SegmentReplay {
  readonly facts: SegmentFacts
  /** 1 for each command of the focus. */
  readonly inFocus: Uint8Array
  /** Its own commands in the scope. */
  readonly commandCount: number
  readonly plan: Plan
  readonly fit: Fit
  readonly measured: Spans
  /** As it was recorded, which shows how well the model fits. */
  readonly replayed: Spans
  /** Unchanged, as it would run without the recorder. */
  readonly unrecorded: Spans
  readonly applicable: readonly SingleChange[]
  readonly #setting: ReplaySetting

  constructor(segment: Segment, setting: ReplaySetting) {
    this.#setting = setting
    this.facts = factsOf(segment, rowsInScope(segment, setting.scope))
    this.inFocus = rowsInScope(segment, setting.focus)
    this.commandCount = ownCommandsInScope(this.facts)
    this.measured = this.spansOf(segment.trace)
    this.fit = this.#fitted(false)
    this.plan = planOf(this.facts, this.fit.machine)
    this.replayed = this.spansOf(this.trace([], this.fit, false))
    // Work that was free to overlap and never did may mean a device that cannot.
    if (!matches(this.replayed.focusNs, this.measured.focusNs) && !setting.hasOverlapped) {
      const serial = this.#fitted(true)
      const replayed = this.spansOf(this.trace([], serial, false))
      if (matches(replayed.focusNs, this.measured.focusNs)) [this.fit, this.replayed] = [serial, replayed]
    }
    this.unrecorded = segment.trace.costs ? this.spansOf(this.trace([])) : this.replayed
    this.applicable = singleChanges.filter((change) => this.#applies(change))
  }

  trace(chosen: readonly SingleChange[], fit = this.fit, unrecorded = true): Trace {
    const { facts, plan } = this
    const { machine, latencies } = fit
    const durations = unrecorded ? untimedDurations(facts.trace, machine, fit.durations) : fit.durations
    const changes = new Set(chosen)
    const pinned = changes.has('pin-memory') ? plan.pageable : null
    const schedule = simulate(facts.readiness, {
      machine,
      latencies,
      durations: pinned ? pinnedDurations(facts.trace, machine, durations, pinned) : durations,
      prerequisites: prerequisitesOf(facts, machine, plan, changes),
      host: {
        pinned,
        unrecorded,
        unblocked: changes.has('non-blocking') ? plan.blockers : null,
        flushesAtOnce: changes.has('non-blocking') || changes.has('split-queues'),
      },
    })
    return predictedTrace(facts.trace, machine, schedule, changes.has('split-queues') ? plan : null)
  }

  /** Of the segment's own commands, in the recording or in a replay. */
  spansOf(trace: Trace): Spans {
    return { spanNs: this.#spanOf(trace, this.facts.inScope), focusNs: this.#spanOf(trace, this.inFocus) }
  }

  #spanOf({ commands: { kind, startNs, endNs } }: Trace, counts: Uint8Array): number {
    let firstNs = Infinity
    let lastNs = 0
    for (let command = this.facts.firstOwn; command < this.facts.endOwn; command++) {
      if (!counts[command] || !isWork(kind[command])) continue
      if (startNs[command] < firstNs) firstNs = startNs[command]
      if (endNs[command] > lastNs) lastNs = endNs[command]
    }
    return Math.max(lastNs - firstNs, 0)
  }

  #fitted(oneUnit: boolean): Fit {
    const { trace, readiness } = this.facts
    const machine = machineOf(trace, this.#setting.models, oneUnit)
    const durations = measureDurations(trace, machine)
    return { machine, durations, latencies: measureLatencies(readiness, machine, durations), oneUnit }
  }

  #applies(change: SingleChange): boolean {
    const { trace, flow } = this.facts
    const needsKnown = (flow.fromBuffers || flow.fromWaitLists) && trace.has.kinds
    switch (change) {
      case 'split-queues':
        return needsKnown && this.plan.mixedQueues.includes(1)
      case 'double-buffers':
        return this.plan.reuses.includes(1)
      case 'non-blocking':
        return needsKnown && this.plan.blockers.includes(1)
      case 'pin-memory':
        return this.plan.pageable.includes(1)
      case 'drop-needless-waits':
        return !flow.fromWaitLists && this.#setting.waitsNeedlessly
    }
  }
}
