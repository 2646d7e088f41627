// Shares the analysis of a large new run between this thread and another.
import { mayBeSampled } from '../../core/analysis/attribution/block-sample.ts'
import { outlineOf } from '../../core/analysis/phases/find-phases.ts'
import type { Run } from '../../core/run/model.ts'
import type { Finding } from '../../core/run/summary.ts'
import { openRun } from '../library/open.ts'
import type { Library } from '../library/store/library.ts'
import type { Published } from '../record/observers.ts'
import { isLarge, onSecondCore } from '../service/second-core.ts'
import { statusLine } from './progress.ts'

export type EarlyFaults = Promise<Finding[] | undefined>

/**
 * Where the summary is likely to read only a sample, the faults need a pass of their own. That needs nothing else, so it
 * runs on the second core while the repetition is being finished. Gives nothing for other runs, or if the thread failed.
 */
export async function findFaultsEarly(library: Library, { run, repetition }: Published): EarlyFaults {
  if (!mayBeSampled(openRun(library, library.run(run), repetition))) return
  return onSecondCore(library, 'verdict.faultsOfComplete', { trace: { run, repetition } })
}

/** Building a timeline takes about a megabyte for each queue. With more than these, it waits for the summary. */
const mostQueuesAtOnce = 256

/**
 * A large run is analysed in two rounds, each on two threads: the loops beside the rest of the phases, which all else
 * needs, and then the summary beside what comes before it in the list of derived things.
 */
export async function analyseOnTwoCores(library: Library, run: Run, earlyFaults?: EarlyFaults): Promise<void> {
  if (!isLarge(run)) return
  const { show, print } = statusLine()
  show('The run is stored. Analysing it (Ctrl-C leaves that for later)')
  const open = openRun(library, run)
  let other: Promise<unknown> = onSecondCore(library, 'loops.list', { trace: { run: run.id, repetition: run.shown! } })
  try {
    outlineOf(open.source, open.remember)
    await other
    if (open.header.queues.length <= mostQueuesAtOnce)
      other = onSecondCore(library, 'library.derive', { run: run.id, through: 'statistics' })
    const faults = await earlyFaults
    if (faults) open.faults(faults)
    open.summary()
  } finally {
    await other
    print('')
  }
}
