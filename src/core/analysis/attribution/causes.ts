import { figuresOf } from '../figures/figures.ts'
import { hasNothingToGain } from '../headline.ts'
import type { Circumstances, DeviceSummary, Figures } from '../../run/summary.ts'
import type { Calibration } from '../../run/model.ts'
import { none } from '../../trace/model.ts'
import { mainPhaseOf } from '../phases/phases.ts'
import type { Scope } from '../../trace/scope.ts'
import { criticalPath } from './critical-path.ts'
import { findRoundTrips, Need, type DataFlow } from './data-flow.ts'
import type { Holds } from './holds.ts'
import { idealOf, type Ideal } from './ideal.ts'
import { explainIdle, type IdleTime } from './idle.ts'
import { mappingNsOf, stagesOf, type Stage } from './stage.ts'
import { newTallies, type Tallies } from './cost-tally.ts'
import { smallBytesOf } from './transfers.ts'
import { explainTurns } from './turns.ts'
import { findPhases } from '../phases/find-phases.ts'
import { sourceOf } from '../../trace/source.ts'

/** Where one device lost time in one scope. */
export interface DeviceCauses {
  readonly summary: DeviceSummary
  /** Given only where some work overlapped. */
  readonly mainPhase: Figures | undefined
  readonly stage: Stage
  readonly calibration: Calibration | undefined
  /** Time in which it did nothing. */
  readonly idle: Tallies
  /** Time in which work took turns. Empty where overlap has nothing to gain, or the dependencies are unknown. */
  readonly turns: Tallies
  /** What a nanosecond of `turns` costs, 0 to 1: all delays together cost no more than the ideal schedule saves. */
  readonly turnPrice: number
}

export interface Causes {
  readonly holds: Holds
  readonly flow: DataFlow
  /** See `findRoundTrips`. */
  readonly roundTrips: Int32Array
  readonly devices: readonly DeviceCauses[]
  /** To the scope's last END, across devices. */
  readonly criticalPath: Uint32Array
}

export function findCauses(
  holds: Holds,
  flow: DataFlow,
  scope: Scope,
  inScope: Uint8Array,
  { calibrations }: Circumstances,
): Causes {
  const { trace } = holds
  const phases = findPhases(sourceOf(trace))
  const main = mainPhaseOf(phases, scope)
  const stages = stagesOf(holds, scope, inScope)
  const roundTrips = findRoundTrips(trace, flow)
  const finalStage = stages.reduce<Stage | null>(
    (a, b) => (b.last !== none && b.endNs >= (a?.endNs ?? 0) ? b : a),
    null,
  )
  const finalPath = finalStage ? criticalPath(holds, finalStage) : new Uint32Array()
  const isKnown = flow.fromBuffers || flow.fromWaitLists
  const mainPhases = main && stages.some(({ figures }) => figures.overlapNs > 0) ? figuresOf(trace, main) : []
  let ideals: Ideal[] | undefined
  let daringIdeals: Ideal[] | undefined

  const devices = stages.map((stage, device): DeviceCauses => {
    const { figures } = stage
    const calibration = calibrations[device]
    const mainPhase = mainPhases.at(device)
    const { parts, tallies: idle } = figures.missing
      ? unexplained(figures.idleNs)
      : explainIdle({ holds, flow, stage, roundTrips, smallBytes: smallBytesOf(calibration) })
    const bothNs = figures.computeNs + figures.transferNs + figures.idleNs - figures.spanNs
    const busy = { computeOnlyNs: figures.computeNs - bothNs, bothNs, transferOnlyNs: figures.transferNs - bothNs }
    const compilingNs = [...stage.compiling.values()].reduce((sum, ns) => sum + ns, 0)
    const mappingNs = mappingNsOf(trace, stage)
    const hiding = (hideableNs: number | null) => ({
      ...figures,
      hideableNs,
      compilingNs,
      mappingNs,
      breakdown: { ...busy, ...parts },
    })
    const withoutTurns = (summary: DeviceSummary) => ({
      summary,
      mainPhase,
      stage,
      calibration,
      idle,
      turns: newTallies(),
      turnPrice: 0,
    })
    if (figures.verdict === 'not-applicable') return withoutTurns(hiding(0))
    if (figures.verdict === 'unknown' || !isKnown) return withoutTurns(hiding(null))

    const ideal = (ideals ??= idealOf(holds, flow, stages))[device]
    const summary = hiding(hideableNs(figures, ideal))
    if (hasNothingToGain(summary)) {
      if (figures.verdict === 'overlapped' || !flow.needs.includes(Need.perhapsResult)) return withoutTurns(summary)
      // Which chunks a kernel reads is unknown. If that decides whether overlap could gain anything, say neither.
      const daring = hiding(hideableNs(figures, (daringIdeals ??= idealOf(holds, flow, stages, true))[device]))
      return withoutTurns(hasNothingToGain(daring) ? summary : hiding(null))
    }
    const path = stage === finalStage ? finalPath : criticalPath(holds, stage)
    const { tallies: turns, delayNs } = explainTurns(holds, flow, stage, path)
    return {
      ...withoutTurns(summary),
      turns,
      turnPrice: delayNs > 0 ? Math.min(ideal.savedNs / delayNs, 1) : 0,
    }
  })
  return { holds, flow, roundTrips, devices, criticalPath: finalPath }
}

/** A missing command may lie in any gap, so none has a known reason. */
function unexplained(unexplainedNs: number): IdleTime {
  const host = { hostBlockedNs: 0, hostBusyNs: 0, unsubmittedNs: 0 }
  const parts = { setUpNs: 0, tearDownNs: 0, ...host, dependencyNs: 0, launchNs: 0, unexplainedNs }
  return { parts, tallies: newTallies() }
}

/** Overlap that saves no time, as when two transfers that ran together are pulled apart, hides nothing. */
function hideableNs({ computeNs, transferNs, overlapNs }: Figures, ideal: Ideal): number {
  return Math.max(Math.min(Math.min(ideal.overlapNs, computeNs, transferNs) - overlapNs, ideal.savedNs), 0)
}
