import { create } from 'zustand'
import { defaultTuneTimeoutS, type Tuning } from '../../core/tune/model.ts'
import { defaultRepeat } from '../../core/workload/model.ts'
import { ask } from '../bridge/queries.ts'
import { showPage } from '../state/layout.ts'
import { useLibrary } from '../state/library.ts'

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

let wanted = ''

export async function showTuning(id: string): Promise<void> {
  wanted = id
  showPage('tune')
  const tuning = await ask('tuning.stored', { id })
  if (wanted === id) useTune.setState({ tuning })
}

useLibrary.subscribe(({ runs }) => {
  const { tuning } = useTune.getState()
  const ids = new Set(tuning?.settings.map(({ runId }) => runId))
  if (tuning && !runs.some(({ id }) => ids.has(id))) useTune.setState({ tuning: null })
})
