import { sum } from 'simple-statistics'
import type { DeviceSummary, Figures } from '../../run/summary.ts'
import { rowOf } from '../../trace/ids.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { none } from '../../trace/model.ts'
import type { Scope } from '../../trace/scope.ts'
import { leastBusyNs, type DeviceModel } from '../device/device-model.ts'
import type { DevicePhases, Phases } from '../phases/phases.ts'
import type { Segment } from '../segments/segments.ts'
import { Need } from './data-flow.ts'
import { mappingNsOf, type DeviceWork, type SegmentFacts } from './device-work.ts'
import { GapFinder, type IdleParts } from './gap-finder.ts'
import type { Gap } from './gap.ts'
import { IdealSchedule, measureMovable, type Ideal, type MovableWork } from './ideal.ts'
import { factsOf, ownCommandsInScope, rowsInScope, workOn } from './segment-facts.ts'
import { findTurns, type TurnObserver } from './turns.ts'
import { hasNothingToGain, worthHiding } from './working-time.ts'

/** What is known of a scope before its segments are read. The lists are by device. */
export interface ScopeFacts {
  readonly header: TraceHeader
  readonly scope: Scope
  readonly phases: Phases
  readonly figures: readonly Figures[]
  readonly models: readonly DeviceModel[]
}

/** Reads the gaps and turns of one device as they are found. */
export interface CauseObserver {
  beginSegment(work: DeviceWork): void
  gap(gap: Gap, work: DeviceWork): void
  turns(work: DeviceWork): TurnObserver
  /** Follows all gaps and turns of the segment. */
  endSegment(work: DeviceWork): void
}

/** Where one device's time went in one scope. */
export interface DeviceCauses {
  readonly summary: DeviceSummary
  /** What a nanosecond of gaps costs: 1, unless commands of other segments turned out to fill some of them. */
  readonly gapPrice: number
  /** What a nanosecond of turns costs, 0 to 1: all of them together cost no more than the device could save. */
  readonly turnPrice: number
}

interface DeviceTotals extends MovableWork {
  readonly gaps: GapFinder
  mappingNs: number
  delayNs: number
}

const noPhases: DevicePhases = {
  setUpUntilNs: -Infinity,
  tearDownFromNs: Infinity,
  compilingLaunches: [],
  lateStarts: [],
}

/** Accounts for each device's time, one segment after another, in memory that does not grow with the run. */
export class Causes {
  /** Those in the scope, so far. */
  commandCount = 0
  readonly #scope: ScopeFacts
  readonly #observers: readonly CauseObserver[]
  readonly #totals: DeviceTotals[]
  readonly #ideal: IdealSchedule
  /** The same without the dependencies that may not be real. Null until there is one. */
  #boldIdeal: IdealSchedule | null = null
  #knowsDependencies = false

  constructor(scope: ScopeFacts, observers: readonly CauseObserver[]) {
    const { header, phases } = scope
    this.#scope = scope
    this.#observers = observers
    this.#totals = header.devices.map(() => {
      const gaps = new GapFinder(header, phases.createsRepeatedlyAfter)
      return { gaps, mappingNs: 0, delayNs: 0, busyNs: 0, pageableNs: 0 }
    })
    this.#ideal = new IdealSchedule(header)
  }

  add(segment: Segment, weight = 1): void {
    const { scope, figures } = this.#scope
    const inScope = rowsInScope(segment, scope)
    const count = ownCommandsInScope({ inScope, firstOwn: segment.own.firstCommand, endOwn: segment.own.endCommand })
    this.commandCount += weight * count
    if (count === 0) return
    const facts = factsOf(segment, inScope, weight)
    const knowsDependencies = facts.flow.fromBuffers || facts.flow.fromWaitLists
    this.#knowsDependencies ||= knowsDependencies
    const durationsNs = figures.some(mayOverlap) ? new Float64Array(facts.inScope.length) : null
    figures.forEach((ofDevice, device) => {
      const work = this.#workOn(facts, device)
      if (work.byStart.length === 0) return
      const [totals, observer] = [this.#totals[device], this.#observers[device]]
      totals.mappingNs += weight * mappingNsOf(work)
      if (durationsNs) measureMovable(work, durationsNs, totals)
      // A missing command may lie in any gap, so none has a known reason.
      if (ofDevice.missing) return
      observer.beginSegment(work)
      totals.gaps.add(work, observer.gap)
      const excesses = this.#phasesOf(device).compilingLaunches.map(({ excessNs }) => excessNs)
      if (knowsDependencies && mayGain(ofDevice, sum(excesses))) {
        totals.delayNs += weight * findTurns(work, Math.min(...excesses), observer.turns(work))
      }
      observer.endSegment(work)
    })
    if (!durationsNs) return
    if (!this.#boldIdeal && facts.flow.needs.includes(Need.perhapsResult)) this.#boldIdeal = this.#ideal.bolder()
    this.#ideal.add(facts, durationsNs)
    this.#boldIdeal?.add(facts, durationsNs)
  }

  result(): DeviceCauses[] {
    return this.#scope.figures.map((figures, device) => {
      const totals = this.#totals[device]
      const { parts, gapPrice } = fittedTo(figures.idleNs, totals.gaps.parts)
      const bothNs = figures.computeNs + figures.transferNs + figures.idleNs + (figures.pausedNs ?? 0) - figures.spanNs
      const busy = { computeOnlyNs: figures.computeNs - bothNs, bothNs, transferOnlyNs: figures.transferNs - bothNs }
      const compilingNs = sum(this.#phasesOf(device).compilingLaunches.map(({ excessNs }) => excessNs))
      const breakdown = { ...busy, ...parts }
      const hiding = (hideableNs: number | null) => ({
        ...figures,
        hideableNs,
        compilingNs,
        mappingNs: totals.mappingNs,
        breakdown,
      })
      const withoutTurns = (summary: DeviceSummary) => ({ summary, gapPrice, turnPrice: 0 })
      if (figures.verdict === 'not-applicable') return withoutTurns(hiding(0))
      if (figures.verdict === 'unknown' || !this.#knowsDependencies) return withoutTurns(hiding(null))

      const ideal = this.#ideal.result(device)
      const summary = hiding(hideableNs(figures, totals, ideal))
      if (!hasNothingToGain(summary)) {
        const savedNs = savedOnDevice(this.#scope.models[device], figures, totals, ideal)
        return { summary, gapPrice, turnPrice: totals.delayNs > 0 ? Math.min(savedNs / totals.delayNs, 1) : 0 }
      }
      if (figures.verdict === 'overlapped' || !this.#boldIdeal) return withoutTurns(summary)
      // Which chunks a kernel reads is unknown. If that decides whether overlap could gain anything, say neither.
      const bold = hiding(hideableNs(figures, totals, this.#boldIdeal.result(device)))
      return withoutTurns(hasNothingToGain(bold) ? summary : hiding(null))
    })
  }

  #phasesOf(device: number): DevicePhases {
    return (this.#scope.scope.type === 'run' && this.#scope.phases.devices[device]) || noPhases
  }

  #workOn(facts: SegmentFacts, device: number): DeviceWork {
    const { startNs, spanNs } = this.#scope.figures[device]
    const { setUpUntilNs, tearDownFromNs, compilingLaunches, lateStarts } = this.#phasesOf(device)
    const compiling = compilingLaunches.map(
      ({ command, excessNs }) => [rowOf(facts.trace, 'commands', command), excessNs] as const,
    )
    return {
      ...facts,
      device,
      model: this.#scope.models[device],
      byStart: workOn(facts, device),
      startNs,
      endNs: startNs + spanNs,
      setUpUntilNs,
      tearDownFromNs,
      compilingNs: new Map(compiling.filter(([row]) => row !== none)),
      lateStarts: new Set(lateStarts.map(({ command }) => rowOf(facts.trace, 'commands', command))),
    }
  }
}

const mayOverlap = ({ verdict }: Figures): boolean => verdict !== 'not-applicable' && verdict !== 'unknown'

/** False if overlap has nothing to gain whatever the dependencies. The working time is no less than the compute time. */
function mayGain(figures: Figures, compilingNs: number): boolean {
  const { computeNs, transferNs, overlapNs } = figures
  return mayOverlap(figures) && Math.min(computeNs, transferNs) - overlapNs >= worthHiding * (computeNs - compilingNs)
}

/**
 * Parts that add up to the device's idle time. Idle time in no gap is unexplained: that at the end of a range, or in a
 * run that lacks commands. Gaps add up to more only where a command far away in another segment ran during them.
 */
function fittedTo(idleNs: number, found: IdleParts): { parts: IdleParts; gapPrice: number } {
  const foundNs = sum(Object.values(found))
  const gapPrice = foundNs > idleNs ? idleNs / foundNs : 1
  const parts = { ...found }
  for (const part of Object.keys(parts) as (keyof IdleParts)[]) parts[part] = Math.floor(parts[part] * gapPrice)
  parts.unexplainedNs += idleNs - sum(Object.values(parts))
  return { parts, gapPrice }
}

/** Overlap that saves no time, as when two transfers that ran together are pulled apart, hides nothing. */
function hideableNs({ computeNs, transferNs, overlapNs }: Figures, { busyNs }: MovableWork, ideal: Ideal): number {
  return Math.max(Math.min(Math.min(ideal.overlapNs, computeNs, transferNs) - overlapNs, busyNs - ideal.busyNs), 0)
}

/** The ideal schedule's saving, less what the device's shared hardware takes back. Predictions use the same model. */
function savedOnDevice(
  model: DeviceModel,
  { duplexNs, transferNs }: Figures,
  movable: MovableWork,
  ideal: Ideal,
): number {
  const leastNs = leastBusyNs(model, ideal.engineNs, duplexNs, movable.pageableNs > transferNs / 2)
  return Math.max(movable.busyNs - Math.max(ideal.busyNs, leastNs), 0)
}
