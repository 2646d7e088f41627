import type { Axis, ParameterValue, Verdict } from '../run/model.ts'
import type { ParameterValues } from '../workload/parameters.ts'

/** Each becomes a stored run. */
export const maxSettings = 256

export interface TuneRequest {
  readonly workload: string
  readonly device?: string
  /** The values to try, as text or typed. With no list of several, the workload's own suggestions are tried. */
  readonly grid: Readonly<Record<string, readonly ParameterValue[]>>
  readonly repeat: number
  /** "run" or a region. Default: the measured region, else the run. */
  readonly scope?: string
  /** For each repetition, so that one setting that hangs does not hold up the rest. */
  readonly timeoutS: number
}

export const defaultTuneTimeoutS = 60

/** Only an `ok` setting can win. `unfinished`: the tuning was stopped before it was measured. */
export type SettingStatus = 'ok' | 'failed' | 'wrong' | 'race' | 'unchecked' | 'unfinished'

export interface Measured {
  /** Its value on each axis. */
  readonly params: ParameterValues
  readonly runId: number | null
  readonly status: SettingStatus
  readonly reason?: string
  readonly verdict: Verdict
  /** It has compute and transfers, and nothing ran together: not even the two directions. */
  readonly serial: boolean
  /** Of each complete repetition, in the scope that was asked for. */
  readonly spansNs: readonly number[]
}

export interface Setting extends Measured {
  /** The median; null without a complete repetition. */
  readonly spanNs: number | null
  /** `within-noise`: not shown to be slower than the best. `undecided`: too few repetitions. Null unless `ok`. */
  readonly rank: 'best' | 'within-noise' | 'slower' | 'undecided' | null
}

export interface Tuning {
  readonly id: string
  /** A built-in name or a path. */
  readonly workload: string
  readonly device: string
  readonly status: 'complete' | 'cancelled'
  readonly axes: readonly Axis[]
  /** The parameters that every setting shares. */
  readonly fixed: ParameterValues
  /** In grid order: the last axis changes fastest. */
  readonly settings: readonly Setting[]
  readonly best: Setting | null
  /** How many times as fast the best is as the fastest `serial` setting; null without one. */
  readonly speedupOverSerial: number | null
  readonly summary: string
}
