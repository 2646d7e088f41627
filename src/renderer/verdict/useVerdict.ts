import { useEffect, useState } from 'react'
import type { Job } from '../../core/run/job.ts'
import type { Glance } from '../../protocol/verdict.ts'
import { type Answer, useQuery } from '../bridge/queries.ts'
import { useFindings } from '../findings/useFindings.ts'
import { activeScope, hasRanks, useView } from '../state/view.ts'

/** True once `key` has been the same, and not null, for this long. */
function useSettled(key: unknown, ms: number): boolean {
  const [settled, setSettled] = useState<unknown>()
  useEffect(() => {
    const timer = setTimeout(() => setSettled(key), ms)
    return () => clearTimeout(timer)
  }, [key, ms])
  return key !== null && settled === key
}

/**
 * The scope's summary where there is one. A range and a recording have only figures, and so has a run whose analysis
 * is taking long, until `explaining` ends. A job always waits for its summary, which picks the rank to speak of.
 */
export function useVerdict(): Answer<Glance & Partial<Job>> & { readonly explaining: boolean } {
  const run = useView((view) => view.run)
  const trace = useView((view) => view.trace)
  const scope = useView((view) => view.scope)
  const range = useView((view) => view.range)
  const isJob = useView(hasRanks)
  const summary = useFindings()

  const explaining = useSettled(summary.loading && !isJob ? summary : null, 1500) && range === null
  const glancing = (range !== null && !isJob) || run === null || explaining
  const input = glancing && trace ? { trace, scope: activeScope({ range, scope }) } : null
  const glance = useQuery('verdict.glance', input, { keep: !explaining })
  return { ...(glancing ? glance : summary), explaining }
}
