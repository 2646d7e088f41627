import { Repeat } from 'lucide-react'
import type { Comparison } from '../../core/compare/model.ts'
import { repeatOffer } from '../../core/compare/repeat.ts'
import type { RunListing } from '../../core/run/model.ts'
import { record } from '../record/recording.ts'
import { useLibrary } from '../state/library.ts'
import { compareRuns } from '../state/navigate.ts'
import { notifyOf } from '../state/notices.ts'

/** Stops at a run that is stopped or fails, which then stays on screen. */
async function repeatAll(runs: readonly RunListing[], repeat: number): Promise<void> {
  const repeated: number[] = []
  for (const { origin, name } of runs) {
    if (origin.type === 'file') return
    const id = await record({ origin: { ...origin, repeat }, name })
    const run = useLibrary.getState().runs.find((listed) => listed.id === id)
    if (run?.status !== 'complete') return
    repeated.push(run.id)
  }
  compareRuns(repeated)
}

export function RepeatOffer({
  comparisons,
  runs,
}: {
  comparisons: readonly Comparison[]
  runs: readonly RunListing[]
}) {
  const offer = repeatOffer(comparisons, runs)
  if (!offer) return null
  if ('obstacle' in offer) return <span>{offer.obstacle}</span>
  return (
    <button onClick={() => repeatAll(runs, offer.repetitions).catch(notifyOf)}>
      <Repeat size={14} />
      Repeat each {offer.repetitions} times
    </button>
  )
}
