import { useQuery } from '../bridge/queries.ts'
import { useView } from '../state/view.ts'

/** The shown run's verdict and findings in the chosen scope. A recording in progress has none. */
export function useSummary() {
  const trace = useView((view) => (view.run ? view.trace : null))
  const scope = useView((view) => view.scope)
  return useQuery('verdict.summary', trace && { trace, scope })
}
