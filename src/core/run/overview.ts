import type { RunVerdict } from './model.ts'

/** What a list of runs shows of a repetition's default scope. */
export interface Overview {
  readonly commandCount: number
  readonly spanNs: number
  readonly verdict: RunVerdict
}
