import { create } from 'zustand'
import { defaultTuneTimeoutS, type Tuning } from '../../core/tune/model.ts'
import { defaultRepeat } from '../../core/workload/model.ts'

interface TuneState {
  readonly workload: string
  readonly device?: string
  /** What the user has typed for a parameter: values between commas. */
  readonly lists: Readonly<Record<string, string>>
  readonly repeat: number
  readonly timeoutS: number
  readonly tuning: Tuning | null
}

/** Outside the page, so that the form and the result are still there after a look at a setting's timeline. */
export const useTune = create<TuneState>(() => ({
  workload: 'pipeline',
  lists: {},
  repeat: defaultRepeat,
  timeoutS: defaultTuneTimeoutS,
  tuning: null,
}))
