import { create } from 'zustand'
import type { Alignment } from '../../core/compare/alignment.ts'
import { useView } from '../state/view.ts'

/** How the Compare page shows its runs, and so how they are exported. */
interface Choices {
  /** `run` or a region's name. Without it each run has its default scope. */
  readonly scope?: string
  readonly alignment: Alignment
}

const initial: Choices = { scope: undefined, alignment: { type: 'start' } }

export const useCompareChoices = create<Choices>(() => initial)

// A run that joins may lack the chosen region.
useView.subscribe(({ compared }, before) => {
  if (compared.some((run) => !before.compared.includes(run))) useCompareChoices.setState(initial)
})
