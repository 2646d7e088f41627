import type { Origin, RunDetails, RunStatus } from '../../../core/run/model.ts'
import type { Trace } from '../../../core/trace/model.ts'

export interface FileRepetition {
  readonly trace: Trace
  readonly warmup: boolean
  readonly complete: boolean
  readonly wallNs: number | null
}

/** What a file holds. */
export interface RunFile {
  readonly name: string
  readonly notes: string
  readonly status: Exclude<RunStatus, 'recording' | 'unread'>
  readonly createdAt?: string
  readonly origin: Origin
  readonly details: RunDetails
  readonly repetitions: readonly FileRepetition[]
}
