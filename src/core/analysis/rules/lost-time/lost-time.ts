import { sum } from 'simple-statistics'
import type { Remember } from '../../../byte-cache.ts'
import type { Circumstances } from '../../../run/summary.ts'
import type { Scope } from '../../../trace/scope.ts'
import type { TraceSource } from '../../../trace/source.ts'
import { blockSample } from '../../attribution/block-sample.ts'
import { Causes } from '../../attribution/causes.ts'
import { segmentsOfScope } from '../../attribution/scope-segments.ts'
import { deviceModels } from '../../device/device-model.ts'
import { figuresOf } from '../../figures/figures.ts'
import { mainPhaseOf, type Phases } from '../../phases/phases.ts'
import { segmentsOver, type Segment, type SegmentAnalysis } from '../../segments/segments.ts'
import { blockingCall } from './blocking-call.ts'
import { bufferReuse } from './buffer-reuse.ts'
import { DeviceRules } from './device-rules.ts'
import { driverSerialized } from './driver-serialized.ts'
import { hostBound } from './host-bound.ts'
import { lateFlush } from './late-flush.ts'
import { launchBound } from './launch-bound.ts'
import { neededReadback } from './needed-readback.ts'
import { needlessWait } from './needless-wait.ts'
import { pageableMemory } from './pageable-memory.ts'
import { roundTrip } from './round-trip.ts'
import type { DeviceTotals, LossFinding, LossRule } from './rule.ts'
import { singleQueue } from './single-queue.ts'
import { smallTransfers } from './small-transfers.ts'

/** Their order decides nothing but that of findings with equal costs. */
export const lostTimeRules: readonly LossRule[] = [
  singleQueue,
  bufferReuse,
  blockingCall,
  pageableMemory,
  needlessWait,
  lateFlush,
  hostBound,
  driverSerialized,
  smallTransfers,
  roundTrip,
  launchBound,
  neededReadback,
]

export interface DeviceLosses extends DeviceTotals {
  readonly findings: readonly LossFinding[]
}

export interface Losses {
  readonly scope: Scope
  readonly commandCount: number
  /** How many commands were read, if the causes are scaled up from a sample. */
  readonly sampledCommands?: number
  readonly devices: readonly DeviceLosses[]
}

export interface LostTimeInput {
  readonly source: TraceSource
  readonly scope: Scope
  readonly phases: Phases
  readonly circumstances: Circumstances
  readonly remember: Remember
}

interface LossAnalysis extends SegmentAnalysis<Losses> {
  add(segment: Segment, weight?: number): void
}

/** Finds where each device lost time in one scope. */
export function lostTime(input: LostTimeInput, rules = lostTimeRules): LossAnalysis {
  const { source, scope, phases, circumstances, remember } = input
  const { header } = source
  const figures = figuresOf(source, scope, remember)
  const main = mainPhaseOf(phases, scope)
  const mainPhase = main && figures.some(({ overlapNs }) => overlapNs > 0) ? figuresOf(source, main, remember) : []
  const models = deviceModels(header, circumstances.calibrations)
  const observers = models.map((model) => new DeviceRules(rules, { header, model, loops: phases.loops }))
  const causes = new Causes({ header, scope, phases, figures, models }, observers)
  return {
    add: (segment, weight) => causes.add(segment, weight),
    result() {
      const devices = causes.result().map((ofDevice, device) => {
        const totals = { ...ofDevice, model: models[device], mainPhase: mainPhase.at(device) }
        const { spanNs, missing } = totals.summary
        return { ...totals, findings: spanNs === 0 || missing ? [] : observers[device].findings(totals) }
      })
      return { scope, commandCount: causes.commandCount, devices }
    },
  }
}

/** The same, in a pass of its own, over a sample where that will do. */
export function findLosses(input: LostTimeInput): Losses {
  const analysis = lostTime(input)
  const { source, scope, remember } = input
  const sample = blockSample(source, scope, remember)
  if (!sample) {
    for (const segment of segmentsOfScope(source, scope, remember)) analysis.add(segment)
    return analysis.result()
  }
  for (const { first, end, weight } of sample) {
    for (const segment of segmentsOver(source, first, end)) analysis.add(segment, weight)
  }
  return { ...analysis.result(), sampledCommands: sum(sample.map(({ first, end }) => end - first)) }
}
