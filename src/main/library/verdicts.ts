import { overviewOf } from '../../core/analysis/overview.ts'
import { InputError } from '../../core/errors.ts'
import type { RunListing } from '../../core/run/model.ts'
import { openRun } from './open.ts'
import type { Library } from './store/library.ts'

/** Gives a run that other code judged the verdict of this code, and stores that if it can. */
export function judgeAgain(library: Library, listing: RunListing): RunListing {
  if (listing.verdict !== null) return listing
  try {
    const run = library.run(listing.id)
    const { source, remember } = openRun(library, run)
    const overview = overviewOf(source, remember)
    library.saveOverview(run.id, run.shown!, overview)
    return { ...listing, ...overview }
  } catch (error) {
    // A run that is damaged, or has just been deleted, must not hide the others.
    if (error instanceof InputError) return listing
    throw error
  }
}

/** What one list may spend on verdicts, in commands. It is about a tenth of a second. */
const allowance = 300_000
const costOfOpening = 3000

/** Judges as many again, from the first on, as keeps a list quick. The others keep a null verdict. */
export function withFreshVerdicts(library: Library, runs: readonly RunListing[]): RunListing[] {
  let left = allowance
  return runs.map((run) => {
    if (run.verdict !== null || run.commandCount + costOfOpening > left) return run
    left -= run.commandCount + costOfOpening
    return judgeAgain(library, run)
  })
}
