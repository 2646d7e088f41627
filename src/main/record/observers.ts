import type { Finding } from '../../core/run/summary.ts'

/** One repetition of a run that is still recording. */
export interface Published {
  readonly run: number
  readonly repetition: number
  readonly commandCount: number
}

/** Who watches, and may stop, a recording, a tuning or a calibration. */
export interface Observers {
  /** The job stops on this. A run gets the status `cancelled`. */
  readonly signal?: AbortSignal
  /** `fraction` is absent when the end is not known. `runId` is the run that is being recorded. */
  readonly onProgress?: (progress: { message: string; fraction?: number; runId?: number }) => void
  /** What the workload or program prints. */
  readonly onOutput?: (text: string) => void
  /** `openRun` now gives more of it. */
  readonly onPublished?: (published: Published) => void
  /** A repetition has completed, and `openRun` gives all of it. It is finished once this resolves. */
  readonly onRead?: (published: Published) => Promise<void>
  /** Whether a capture is paused: at the start of each repetition, and at each change. */
  readonly onPaused?: (paused: boolean) => void
  /** A blocking call has made no progress for a while; null once it has again. */
  readonly onHang?: (finding: Finding | null) => void
}
