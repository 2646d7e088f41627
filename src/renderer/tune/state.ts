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
  /** The id of a stored tuning that is being read. */
  readonly opening: string | null
}

/** Outside the page, so that the form and the result are still there after a look at a setting's timeline. */
export const useTune = create<TuneState>(() => ({
  workload: 'pipeline',
  lists: {},
  repeat: defaultRepeat,
  timeoutS: defaultTuneTimeoutS,
  tuning: null,
  opening: null,
}))

export async function showTuning(id: string): Promise<void> {
  useTune.setState({ opening: id })
  showPage('tune')
  const isWanted = () => useTune.getState().opening === id
  try {
    const tuning = await ask('tuning.stored', { id })
    if (isWanted()) useTune.setState({ tuning })
  } finally {
    if (isWanted()) useTune.setState({ opening: null })
  }
}

useLibrary.subscribe(({ runs }) => {
  const { tuning } = useTune.getState()
  const ids = new Set(tuning?.settings.map(({ runId }) => runId))
  if (tuning && !runs.some(({ id }) => ids.has(id))) useTune.setState({ tuning: null })
})
