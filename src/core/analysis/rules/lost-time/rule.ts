import type { Figures, Finding, RuleName } from '../../../run/summary.ts'
import type { TraceHeader } from '../../../trace/header.ts'
import type { DeviceCauses } from '../../attribution/causes.ts'
import type { DeviceWork } from '../../attribution/device-work.ts'
import type { Gap } from '../../attribution/gap.ts'
import type { TurnReason } from '../../attribution/turns.ts'
import type { DeviceModel } from '../../device/device-model.ts'
import type { Loop } from '../../phases/loops/model.ts'
import type { CostTally, Describe } from './cost-tally.ts'

/** A rule on lost time. A new one needs its file, a place in `lostTimeRules`, its `RuleName`, and docs/findings.md. */
export interface LossRule {
  readonly name: RuleName
  /**
   * The rules that explain a restart less deeply than this one does. If both claim a gap, only this one is charged: a
   * wait that is part of a round trip is cured by dropping the trip.
   */
  readonly supersedes?: readonly RuleName[]
  /** Starts on one device. */
  watch(setting: RuleSetting): Detector
}

export interface RuleSetting {
  readonly header: TraceHeader
  readonly model: DeviceModel
  /** Those of the whole run, the main one first. */
  readonly loops: readonly Loop[]
  /** A tally that lasts from one segment to the next. */
  tally<Example>(describe: Describe<Example>): CostTally<Example>
  /** Two of them, for `lossOf`. */
  tallies<Example>(describe: Describe<Example>): LossTallies<Example>
}

export interface LossTallies<Example> {
  /** Time in which the device did nothing. */
  readonly idle: CostTally<Example>
  /** Time in which its work took turns. */
  readonly turns: CostTally<Example>
}

/** See `TurnReason` for `other` and `call`. */
export type TurnReader = (ns: number, command: number, other: number, call: number, work: DeviceWork) => void

/** What a rule reads of each segment, and what it says at the end. */
export interface Detector {
  /** Whether the rule explains why the device had to be restarted in this gap. */
  claimsRestart?(gap: Gap, work: DeviceWork): boolean
  /** Called for a claim that no other rule's supersedes. */
  chargeRestart?(gap: Gap, work: DeviceWork): void
  /** Called for every gap. */
  gap?(gap: Gap, work: DeviceWork): void
  readonly turns?: { readonly [Reason in TurnReason]?: TurnReader }
  /** Called once a segment, to look at the commands themselves. */
  work?(work: DeviceWork): void
  finding(totals: DeviceTotals): RuleFinding | null
}

/** What is known of a device once all segments are read. */
export interface DeviceTotals extends DeviceCauses {
  readonly model: DeviceModel
  /** The figures between set-up and tear-down. Given only where some work overlapped. */
  readonly mainPhase: Figures | undefined
}

export interface RuleFinding extends Omit<Finding, 'rule'> {
  /** A short sentence for the headline. */
  readonly cause: string
  /** It blames calls in general, so a finding that names the slow ones takes its place. */
  readonly blamesSlowCalls?: true
}

export type LossFinding = RuleFinding & Pick<Finding, 'rule'>
