import type { Origin, RunDetails, RunStatus } from '../../../core/run/model.ts'
import type { Trace } from '../../../core/trace/model.ts'

export interface RepetitionFacts {
  readonly warmup: boolean
  readonly complete: boolean
  readonly wallNs: number | null
}

/** What a file says of a run besides its repetitions. */
export interface RunFacts {
  readonly name: string
  readonly notes: string
  readonly status: Exclude<RunStatus, 'recording' | 'unread'>
  readonly createdAt?: string
  readonly origin: Origin
  readonly details: RunDetails
}

/** A file that has been read into memory. */
export interface RunFile extends RunFacts {
  readonly repetitions: readonly (RepetitionFacts & { readonly trace: Trace })[]
}
