import { create } from 'zustand'
import { messageOf } from '../../core/errors.ts'
import type { Summary } from '../../core/run/summary.ts'
import { type Answer, ask } from '../bridge/queries.ts'
import { activeScope, useView } from '../state/view.ts'
import { useSummary } from '../verdict/useSummary.ts'

/** A range changes at every frame while it is dragged. */
const settleMs = 200
const unknown = { data: undefined, error: undefined }

/** Null unless a range of a stored run is selected. */
const useRangeSummary = create<{ answer: Answer<Summary> | null }>(() => ({ answer: null }))
const answer = (value: Answer<Summary> | null) => useRangeSummary.setState({ answer: value })

let asking = new AbortController()

useView.subscribe((view, before) => {
  const { run, trace, range } = view
  if (trace === before.trace && range === before.range) return
  asking.abort()
  const { signal } = (asking = new AbortController())
  if (!run || !trace || !range) return answer(null)
  answer({ ...unknown, loading: true })
  setTimeout(() => {
    if (signal.aborted) return
    ask('verdict.summary', { trace, scope: activeScope(view) }, signal).then(
      (data) => answer({ ...unknown, data, loading: false }),
      (error) => signal.aborted || answer({ ...unknown, error: messageOf(error), loading: false }),
    )
  }, settleMs)
})

/** The summary whose findings are shown: that of the selected range, or else of the scope. */
export function useFindings(): Answer<Summary> {
  const ofScope = useSummary()
  return useRangeSummary((state) => state.answer) ?? ofScope
}
