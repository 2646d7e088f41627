import type { DeviceInfo } from '../trace/header.ts'

/** `unread`: its recording is on disk, and could not be stored yet. */
export type RunStatus =
  'recording' | 'unread' | 'complete' | 'failed' | 'crashed' | 'timed-out' | 'cancelled' | 'interrupted'

export type ParameterValue = string | number | boolean

export interface Axis {
  readonly name: string
  readonly values: readonly ParameterValue[]
}

/** What each run of a tuning notes of it. The ranking is worked out from the runs. */
export interface TuningPlan {
  readonly id: string
  readonly axes: readonly Axis[]
  readonly scope?: string
}

export interface WorkloadOrigin {
  readonly type: 'workload'
  /** An absolute path, or a built-in name. */
  readonly workload: string
  readonly device?: string
  readonly params: Readonly<Record<string, ParameterValue>>
  /** Which `params` the user set; the rest were defaults. Version 1 did not note it. */
  readonly chosen?: readonly string[]
  readonly tuning?: TuningPlan
  readonly warmup: number
  readonly repeat: number
}

/** `auto` times every command while that is cheap, and only stretches of them beyond that. */
export const timingModes = ['auto', 'all'] as const
export type TimingMode = (typeof timingModes)[number]

export interface CaptureOrigin {
  readonly type: 'capture'
  readonly command: readonly string[]
  readonly cwd: string
  /** Variables that the user set for the program. Their values never go into an export. */
  readonly environment: Readonly<Record<string, string>>
  readonly repeat: number
  /** `auto` unless given. */
  readonly timing?: TimingMode
  /** The recording starts after this long, or if `paused`, when the user resumes it. */
  readonly delayS?: number
  readonly paused?: boolean
  /** The recording ends once it has been on for this long. The program goes on. */
  readonly durationS?: number
}

export interface FileOrigin {
  readonly type: 'file'
  readonly fileName: string
  readonly format: string
}

/** What made a run, and so how to run it again. */
export type Origin = WorkloadOrigin | CaptureOrigin | FileOrigin

/** A workload's comparison of its result with the host's. */
export interface Check {
  readonly name: string
  readonly passed: boolean
  /** The workload is wrong on purpose, so a mismatch does not fail the run. */
  readonly mayFail: boolean
  readonly detail?: string
}

export interface Repetition {
  /** From 0. A warm-up is kept only when the run ended in it. */
  readonly index: number
  readonly warmup: boolean
  /** It ran to its end. Only these count in a comparison. */
  readonly complete: boolean
  readonly commandCount: number
  /** Of the default scope, across devices. */
  readonly spanNs: number
  /** Host time of the measured region, else of the workload or program; null when unknown. */
  readonly wallNs: number | null
}

/** What a list of runs shows. */
export interface RunListing {
  readonly id: number
  readonly name: string
  readonly notes: string
  readonly status: RunStatus
  /** ISO 8601. */
  readonly createdAt: string
  readonly origin: Origin
  /** It came from a file, so its origin is shown and confirmed before any rerun. */
  readonly imported: boolean
  /** A sentence, if its status is `unread`. */
  readonly whyUnread: string | null
  /** The `commands` view of the library has all its rows. */
  readonly hasRows: boolean
  /** The repetition with the median span, or the one in which the run ended early. Null if there is none. */
  readonly shown: number | null
  /** The rest is of the shown repetition's default scope. */
  readonly commandCount: number
  readonly spanNs: number
  /** Null if other code judged the run, and this code has not yet. */
  readonly verdict: RunVerdict | null
  readonly deviceNames: readonly string[]
}

export type Verdict = 'overlapped' | 'partial' | 'serial' | 'not-applicable' | 'unknown'
/** `mixed` if the devices that worked have different verdicts. */
export type RunVerdict = Verdict | 'mixed'

/** Characters of output that a run keeps, from the end. */
export const keptOutputLength = 1 << 16

/** What a recording or a file says of a run besides its traces. */
export interface RunDetails {
  /** Why it did not complete, for the user. */
  readonly error?: string
  readonly checks?: readonly Check[]
  /** The text of the workload and its kernels, by file name. */
  readonly sources?: Readonly<Record<string, string>>
  /** The end of what it printed. */
  readonly output?: string
  readonly exitCode?: number
  /** Host name of the machine that recorded it. */
  readonly machine?: string
  /** Calibrations that came with an imported run. */
  readonly calibrations?: readonly Calibration[]
  /** Wall times of the same work with and without profiling, when the user asked to measure the profiler's effect. */
  readonly overhead?: { readonly profiledNs: readonly number[]; readonly unprofiledNs: readonly number[] }
}

export interface Run extends RunListing, RunDetails {
  readonly repetitions: readonly Repetition[]
}

export interface BandwidthPoint {
  readonly bytes: number
  /** Median START to END. */
  readonly durationNs: number
}

export interface DirectionCalibration {
  readonly pinned: readonly BandwidthPoint[]
  readonly pageable: readonly BandwidthPoint[]
  /** Bytes per nanosecond of large pinned transfers while the other direction runs too. */
  readonly duplexBandwidth: number
}

/** Overlap ratios, 0 to 1, that independent commands reached. */
export interface Concurrency {
  readonly transferWithKernel: number
  readonly pageableTransferWithKernel: number
  readonly kernelWithKernel: number
  readonly bothDirections: number
}

/** What `calibrate` measured, for one machine, device and driver. */
export interface Calibration {
  readonly machine: string
  readonly device: DeviceInfo
  readonly measuredAt: string
  readonly toDevice: DirectionCalibration
  readonly fromDevice: DirectionCalibration
  /** From enqueueing an empty kernel on an idle device to its START. */
  readonly launchLatencyNs: number
  /** Host time per tiny command. */
  readonly commandNs: { readonly profiled: number; readonly unprofiled: number }
  readonly twoQueues: Concurrency
  /** Null when the device has no out-of-order queues. */
  readonly outOfOrderQueue: Concurrency | null
}
