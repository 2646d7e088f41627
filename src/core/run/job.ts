import type { Verdict } from './model.ts'
import type { DeviceSummary } from './summary.ts'

/** One rank in one scope. docs/clusters.md defines its figures. */
export interface RankSummary {
  readonly rank: number
  readonly host: string | null
  /** That of its busiest device. */
  readonly verdict: Verdict
  /** Its kernels and transfers. */
  readonly commandCount: number
  /** From the first START to the last END on its devices. */
  readonly startNs: number
  readonly spanNs: number
  /** The durations of its kernels and transfers, added up. */
  readonly workNs: number
  /** The recorder timed only some of them. */
  readonly estimated: boolean
  readonly devices: readonly DeviceSummary[]
}

/** How the slowest rank compares with the median one. */
export interface Balance {
  /** It ends last, or the ranks end together and it has the most work. */
  readonly by: 'end' | 'work'
  /** The difference is too small to matter. */
  readonly even: boolean
  readonly excessNs: number
  /** Of the ranks' spans, or of their work. */
  readonly medianNs: number
  /** The kernel, transfer or wait in which it is furthest above the median. */
  readonly where: { readonly type: 'work' | 'wait'; readonly name: string; readonly excessNs: number } | null
}

/** What the summary of a run with ranks has besides. */
export interface Job {
  readonly ranks: readonly RankSummary[]
  /** Null if no rank has timed work in the scope. */
  readonly slowestRank: number | null
  /** Null unless two have. */
  readonly balance: Balance | null
}

/** Where there is room for only a few devices, those of the slowest rank stand for a job. */
export function leadingDevices<Device extends { device: number }>(
  job: Partial<Job> | undefined,
  devices: readonly Device[],
): readonly Device[] {
  const leading = job?.ranks?.find(({ rank }) => rank === job.slowestRank) ?? job?.ranks?.[0]
  return leading ? devices.filter((one) => leading.devices.some(({ device }) => device === one.device)) : devices
}
