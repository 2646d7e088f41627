export const groupings = ['kernel', 'transfer', 'queue', 'call'] as const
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

/** Durations of one kernel, transfer direction, queue or API function. They are null when nothing in it was timed. */
export interface Group {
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
  /** Its part of all groups' totals. */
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

/** Plain JSON. */
export interface Statistics {
  readonly by: Grouping
  /** Largest total first. */
  readonly groups: readonly Group[]
  /** Smaller groups that were left out. */
  readonly omitted: number
  /** False when quartiles and histograms come from durations that were rounded by up to 0.8%. The rest is always exact. */
  readonly exact: boolean
}
