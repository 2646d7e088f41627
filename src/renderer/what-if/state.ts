import { create } from 'zustand'
import type { ChangeName } from '../../core/analysis/predict/model.ts'
import { useQuery } from '../bridge/queries.ts'
import { onLeavingRun, useView } from '../state/view.ts'

/** `replay` is the unchanged run. Without a choice, or with one that does not apply, the best change is shown. */
export const useChoice = create<{ choice: ChangeName | 'replay' | null }>(() => ({ choice: null }))

onLeavingRun(() => useChoice.setState({ choice: null }))

/** Of the shown run in its scope. */
export function usePrediction(wanted = true) {
  const trace = useView((view) => view.trace)
  const scope = useView((view) => view.scope)
  return useQuery('predict.prediction', wanted && trace ? { trace, scope } : null)
}
