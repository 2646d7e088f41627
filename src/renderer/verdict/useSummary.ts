import { create } from 'zustand'
import type { Summary } from '../../core/run/summary.ts'
import { messageOf } from '../../core/errors.ts'
import { type Answer, ask } from '../bridge/queries.ts'
import { useView } from '../state/view.ts'

const unknown = { data: undefined, error: undefined }

/** The shown run's verdict and findings in the chosen scope. A recording in progress has none. */
export const useSummary = create<Answer<Summary>>(() => ({ ...unknown, loading: false }))

let asking = new AbortController()

// Asked once for all who show it, and before React has drawn anything.
useView.subscribe(({ run, trace, scope }, before) => {
  if (trace === before.trace && scope === before.scope) return
  asking.abort()
  const { signal } = (asking = new AbortController())
  useSummary.setState({ ...unknown, loading: Boolean(run && trace) })
  if (!run || !trace) return
  ask('verdict.summary', { trace, scope }, signal).then(
    (data) => useSummary.setState({ data, loading: false }),
    (error) => signal.aborted || useSummary.setState({ error: messageOf(error), loading: false }),
  )
})
