import type { Missing } from '../trace/gaps.ts'
import type { Job } from './job.ts'
import type { Calibration, RunStatus, Verdict } from './model.ts'

export type RuleName =
  | 'single-queue'
  | 'buffer-reuse'
  | 'blocking-call'
  | 'pageable-memory'
  | 'needless-wait'
  | 'late-flush'
  | 'host-bound'
  | 'driver-serialized'
  | 'small-transfers'
  | 'round-trip'
  | 'launch-bound'
  | 'needed-readback'
  | 'repeated-build'
  | 'repeated-allocation'
  | 'memory-leak'
  | 'small-launch'
  | 'buffer-race'
  | 'host-memory-race'
  | 'mapped-buffer-use'
  | 'missing-flush'
  | 'polling-only'
  | 'blocking-write-only'
  | 'shared-kernel'
  | 'event-leak'
  | 'use-after-release'
  | 'aliased-arguments'
  | 'used-after-fork'
  | 'hang'
  | 'unfinished-work'
  | 'api-error'
  | 'bad-timestamps'

export type Severity = 'error' | 'warning' | 'note'

/** A call's site, and its function or its command's name as a string. */
export interface CallOrigin {
  readonly site: number
  readonly name: number
}

export interface Finding {
  readonly rule: RuleName
  readonly severity: Severity
  readonly message: string
  readonly fix: string
  /** How often the problem occurs. `commands` holds the evidence of the first few. */
  readonly count: number
  readonly commands: readonly number[]
  readonly costNs: number
  /** The call that it is about, where no command is its evidence. `check` needs it, and it is never printed. */
  readonly origin?: CallOrigin
  /** It reports no fault, but that its rule could not examine everything. */
  readonly unchecked?: true
}

/** One device's figures in one scope. docs/timeline.md defines them. */
export interface Figures {
  readonly name: string
  /** The name to show; see `deviceLabel`. */
  readonly label: string
  /** Index in `trace.devices`. */
  readonly device: number
  /** Where the span begins. */
  readonly startNs: number
  readonly spanNs: number
  readonly computeNs: number
  readonly transferNs: number
  readonly toDeviceNs: number
  readonly fromDeviceNs: number
  readonly withinDeviceNs: number
  readonly overlapNs: number
  readonly idleNs: number
  /** For a region that repeats: the part of `idleNs` in which the device ran commands that are not the region's. */
  readonly otherWorkNs?: number
  readonly kernelOverlapNs: number
  readonly duplexNs: number
  /** Time in which it and another device both worked. Absent with one device, and where that was not measured. */
  readonly togetherNs?: number
  /** Time in which commands of one in-order queue seem to run together. */
  readonly impossibleNs: number
  readonly overlapRatio: number
  readonly verdict: Verdict
  readonly untimedCommands: number
  /** What the trace lacks for a verdict. The other figures are then of what it holds, and `idleNs` may have been busy. */
  readonly missing: Missing | null
  /** Part of the span in which the recording was paused. It is neither busy nor idle. */
  readonly pausedNs?: number
  /** Present when some commands were not timed. The totals are then estimates, which may be this far off. */
  readonly estimated?: { readonly computeErrorNs: number; readonly transferErrorNs: number }
}

/** Where a device's span went. The parts and any `pausedNs` add up to the span exactly, and all but the first three to its idle time. */
export interface Breakdown {
  readonly computeOnlyNs: number
  readonly bothNs: number
  readonly transferOnlyNs: number
  /** Before the first kernel, and wherever programs were compiled or objects first created. */
  readonly setUpNs: number
  /** After the last kernel. */
  readonly tearDownNs: number
  /** The thread that enqueues next was still held in a call. */
  readonly hostBlockedNs: number
  /** That thread was busy in its own code or in other calls. */
  readonly hostBusyNs: number
  readonly unsubmittedNs: number
  /** The next command waited for one on another device, or outside the scope. */
  readonly dependencyNs: number
  /** The next command was ready, and the driver had not started it. */
  readonly launchNs: number
  /** The recorder held the thread that enqueues next, or the driver did to time a command. */
  readonly recorderNs: number
  /** The run lacks the data to tell. */
  readonly unexplainedNs: number
}

export interface DeviceSummary extends Figures {
  readonly hideableNs: number | null
  /** The part of compute that is probably a CPU driver compiling kernels inside their first launch. */
  readonly compilingNs: number
  /** The part of transfer that is maps and unmaps before a whole run's first kernel or after its last. */
  readonly mappingNs: number
  readonly breakdown: Breakdown
}

/** The answer for one trace in one scope: plain JSON, cached in the library. */
export interface Summary extends Partial<Job> {
  readonly scope: string
  readonly commandCount: number
  /** How many of them were read for the causes of lost time, if those are scaled up from a sample. */
  readonly sampledCommands?: number
  /** The answer in at most three sentences. */
  readonly headline: string
  /** Sentences for which the headline had no room. */
  readonly remarks?: readonly string[]
  readonly devices: readonly DeviceSummary[]
  readonly findings: readonly Finding[]
}

/** What analysis needs to know besides the trace. */
export interface Circumstances {
  /** How this repetition ended. */
  readonly status: RunStatus
  /** By index in `trace.devices`. */
  readonly calibrations: readonly (Calibration | undefined)[]
}

/** Of a run that has no repetition. */
export const nothingRecorded: Summary = {
  scope: 'run',
  commandCount: 0,
  headline: 'Nothing was recorded.',
  devices: [],
  findings: [],
}
