import type { RuleName } from '../../run/summary.ts'
import type { Scope } from '../../trace/scope.ts'

export const singleChanges = [
  'split-queues',
  'double-buffers',
  'non-blocking',
  'pin-memory',
  'drop-needless-waits',
] as const
export type SingleChange = (typeof singleChanges)[number]
export type ChangeName = SingleChange | 'all'
export const changeNames = [...singleChanges, 'all'] as const

export const changeTitles: Readonly<Record<ChangeName, string>> = {
  'split-queues': 'Give uploads, kernels and downloads a queue each',
  'double-buffers': 'Double the buffers that are reused',
  'non-blocking': 'Stop blocking the host',
  'pin-memory': 'Pin the host memory',
  'drop-needless-waits': 'Drop the needless waits',
  all: 'All of these together',
}

/** The change that answers a finding. */
export const changeOfRule: Readonly<Partial<Record<RuleName, SingleChange>>> = {
  'single-queue': 'split-queues',
  'driver-serialized': 'split-queues',
  'buffer-reuse': 'double-buffers',
  'blocking-call': 'non-blocking',
  'pageable-memory': 'pin-memory',
  'needless-wait': 'drop-needless-waits',
}

export interface PredictedChange {
  readonly change: ChangeName
  readonly spanNs: number
  /** `unrecordedNs` over this span; of the main phases, where the run has one. */
  readonly speedup: number
  readonly mainPhaseNs?: number
  /** The pinned speed is unknown, so the real gain is probably far larger. */
  readonly isFloor?: boolean
  /** What the change costs once, in set-up. It is in none of the spans. */
  readonly oneTimeNs?: number
  /** The iterations of the loop that save as much. Given only if there is a loop, and a gain. */
  readonly paysAfterIterations?: number
  /** What to do in the program, a sentence each. */
  readonly steps: readonly string[]
}

/** Plain JSON. Spans are of one scope, across devices. */
export interface Prediction {
  readonly scope: string
  readonly measuredNs: number
  /** The unchanged run on the model. */
  readonly replayNs: number
  /** The same without the time that recording added. Changes are predicted without it too. */
  readonly unrecordedNs: number
  /** For a whole capture: the same for its loop or main phase, since set-up would hide both gains and errors. */
  readonly mainPhase?: { readonly measuredNs: number; readonly replayNs: number; readonly unrecordedNs: number }
  /** Given if the match and the gains are those of the loop: its iterations, without those that warm up. */
  readonly loopIterations?: number
  /** The commands of the predicted timeline: the scope, its main phase, or the first of the parts that were replayed. */
  readonly drawn: Scope
  /** The replay matches what was measured. */
  readonly reliable: boolean
  /** Every device that did work has a calibration. */
  readonly calibrated: boolean
  /** The changes that apply, and then `all`. */
  readonly changes: readonly PredictedChange[]
  /** How well the replay matches, and then what is to gain. */
  readonly match: string
  readonly outlook: string
  readonly assumptions: readonly string[]
}
