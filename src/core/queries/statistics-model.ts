import type { Limits } from '../analysis/usage/kernel-limits.ts'
import type { LaunchSize } from '../analysis/usage/launch-sizes.ts'

export const groupings = [
  'kernel',
  'transfer',
  'queue',
  'call',
  'site',
  'build',
  'memory',
  'iteration',
  'region',
  'rank',
] as const
export type Grouping = (typeof groupings)[number]

/** Bins of equal width on a logarithmic axis. Bin i is `[edgesNs[i], edgesNs[i + 1])`; the last holds its upper edge. */
export interface Histogram {
  readonly edgesNs: readonly number[]
  readonly counts: readonly number[]
}

/** Transfers of one size class. */
export interface SizePoint {
  /** Their mean size. */
  readonly bytes: number
  readonly count: number
  /** Bytes per nanosecond. */
  readonly bandwidth: number
}

/** What only some groupings tell. docs/statistics.md lists them by grouping. */
export interface GroupFacts {
  /** A kernel's costliest sizes, and how many launches had others. */
  readonly launches?: readonly LaunchSize[]
  readonly otherLaunches?: number
  readonly limits?: Limits | null
  /** The driver's compilation inside a first launch, which the durations leave out. */
  readonly compilingNs?: number
  /** Where the calls were made. */
  readonly site?: string | null
  readonly function?: string | null
  /** The OpenCL functions that a line calls, the costliest first. */
  readonly calls?: readonly string[]
  /** Of a line: the time in its calls, and that of the commands that they enqueued. */
  readonly hostNs?: number
  readonly deviceNs?: number
  /** Of a build. They are null if they were not recorded. */
  readonly options?: string | null
  readonly kernels?: readonly string[] | null
  readonly error?: string | null
  readonly log?: string | null
  /** Of the memory that one line allocates. */
  readonly type?: string
  readonly largestBytes?: number
  readonly peakBytes?: number | null
  readonly unreleasedBytes?: number | null
  readonly uploadedBytes?: number
  /** Of an iteration, or of all stretches of a region. */
  readonly commands?: number
  readonly iteration?: number
  /** The id of an iteration's first command. */
  readonly firstCommand?: number
  readonly startNs?: number
  readonly averaged?: boolean
  /** Of a rank, with its kernel or transfer that took longest in all. */
  readonly rank?: number
  readonly host?: string | null
  readonly estimated?: boolean
  readonly costliest?: string | null
  readonly costliestNs?: number | null
}

/** Durations of one kernel, transfer direction, queue, API function and so on. They are null when nothing was timed. */
export interface Group extends GroupFacts {
  readonly name: string
  /** For its colour: a `Direction`, which is `none` unless this is a group of transfers. */
  readonly direction: number
  /** Search text that finds its commands; null for calls. */
  readonly search: string | null
  /** Untimed ones included. */
  readonly count: number
  readonly untimed: number
  /**
   * The sum of durations, cut at a range's edges. Commands that ran together count twice, unlike in the figures.
   * The next four are of whole durations.
   */
  readonly totalNs: number
  /** Present if the total is an estimate, because the recorder timed only some of the commands. */
  readonly errorNs?: number
  /** Its part of all groups' totals; for memory, of their peaks. */
  readonly share: number
  readonly minNs: number | null
  readonly medianNs: number | null
  readonly maxNs: number | null
  /** The interquartile range. */
  readonly spreadNs: number | null
  /** The command that took longest, or that the longest call enqueued. */
  readonly longest: number | null
  /** Moved by its timed transfers, and cut as the total is; null when it has none of known size. */
  readonly bytes: number | null
  /** Bytes per nanosecond, over the transfers that moved data. */
  readonly bandwidth: number | null
  readonly histogram: Histogram
  /** Bandwidth against size, by ascending size. Only for groups of transfers. */
  readonly bySize: readonly SizePoint[]
}

/** A generated program, or another tool's trace, can give every command a name of its own. */
export const maxGroups = 2000

/** A group that has a total and no spread of durations. */
export const plainGroup = (name: string, count: number, totalNs: number, share: number): Group => ({
  name,
  direction: 0,
  search: null,
  count,
  untimed: 0,
  totalNs,
  share,
  minNs: null,
  medianNs: null,
  maxNs: null,
  spreadNs: null,
  longest: null,
  bytes: null,
  bandwidth: null,
  histogram: { edgesNs: [], counts: [] },
  bySize: [],
})

/** Plain JSON. */
export interface Statistics {
  readonly by: Grouping
  /** The costliest first. */
  readonly groups: readonly Group[]
  /** Smaller groups that were left out. */
  readonly omitted: number
  /** False when quartiles and histograms come from durations that were rounded by up to 0.8%. The rest is always exact. */
  readonly exact: boolean
}
