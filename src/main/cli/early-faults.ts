import { mayBeSampled } from '../../core/analysis/attribution/block-sample.ts'
import type { Finding } from '../../core/run/summary.ts'
import { openRun } from '../library/open.ts'
import type { Library } from '../library/store/library.ts'
import type { Published } from '../record/observers.ts'
import { onSecondCore } from '../service/second-core.ts'

export type EarlyFaults = Promise<Finding[] | undefined>

/**
 * Where the summary is likely to read only a sample, the faults need a pass of their own. That needs nothing else, so it
 * runs on the second core while the repetition is being finished. Gives nothing for other runs, or if the thread failed.
 */
export async function findFaultsEarly(library: Library, { run, repetition }: Published): EarlyFaults {
  if (!mayBeSampled(openRun(library, library.run(run), repetition))) return
  return onSecondCore(library, 'verdict.faultsOfComplete', { trace: { run, repetition } })
}
