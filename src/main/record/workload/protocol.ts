import type { Check } from '../../../core/run/model.ts'
import type { DeviceListing, WorkloadDescription } from '../../../core/workload/model.ts'
import type { ParameterValues } from '../../../core/workload/parameters.ts'
import type { Located } from './built-ins.ts'

/** A pipe to the runner's watchdog. Closing it stops the runner; what the watchdog writes is why it stopped by itself. */
export const lifelineDescriptor = 4

/** Each may sit in a blocking call on a thread of Node's pool. */
export const maxThreads = 32

export interface RepetitionRequest {
  readonly params: ParameterValues
  readonly warmup: boolean
  /** Where the stream goes. Null runs the workload unprofiled. */
  readonly spoolFolder: string | null
}

export interface RepetitionResult {
  readonly wallNs?: number
  readonly error?: string
  readonly checks: readonly Check[]
}

export interface Opened {
  readonly description: WorkloadDescription
  readonly devices: readonly DeviceListing[]
}

export interface Requests {
  readonly devices: { input: null; output: DeviceListing[] }
  readonly describe: { input: Located; output: WorkloadDescription }
  /** Loads the workload that `repeat` runs, and picks its devices. */
  readonly open: { input: { located: Located; device?: string }; output: Opened }
  readonly repeat: { input: RepetitionRequest; output: RepetitionResult }
}

export interface Question {
  readonly name: keyof Requests
  readonly input: unknown
}

export interface SourceNote {
  readonly source: readonly [path: string, text: string]
}

export type Answer = { readonly answers: keyof Requests } & (
  { readonly output: unknown } | { readonly refusal: string }
)
