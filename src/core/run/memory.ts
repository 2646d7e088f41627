/** A value over time, as parallel arrays. Each value holds from its time until the next. */
export interface Curve {
  readonly timesNs: readonly number[]
  readonly bytes: readonly number[]
}

export interface LargeAllocation {
  readonly name: string
  readonly bytes: number
  /** The line that made it. */
  readonly site: string | null
}

/** What a program allocated for one device, over the whole run. Plain JSON. */
export interface DeviceMemory {
  /** Its index. */
  readonly device: number
  readonly label: string
  /** These are null if the run does not say what was released. */
  readonly peakBytes: number | null
  readonly peakNs: number | null
  readonly unreleasedBytes: number | null
  readonly unreleasedCount: number | null
  readonly curve: Curve | null
  readonly allocations: number
  readonly allocatedBytes: number
  /** Copied in by CL_MEM_COPY_HOST_PTR, which no command shows. */
  readonly uploadedBytes: number
  /** The largest first. */
  readonly largest: readonly LargeAllocation[]
}
