import type { Run } from '../../core/run/model.ts'
import { comparedScope, scopeIn } from '../library/compare/stored.ts'
import { openRun } from '../library/open.ts'
import type { Library } from '../library/store/library.ts'
import { isLarge, onSecondCore } from './second-core.ts'

/** Analyses, two at a time, the large runs that a comparison would otherwise analyse in turn. */
export async function analyseInPairs(library: Library, runs: readonly Run[], asked?: string): Promise<void> {
  const name = comparedScope(library, runs, asked)
  const waiting = runs.filter(isLarge).flatMap((run) => {
    const open = openRun(library, run)
    const scope = scopeIn(run, open, name)
    return open.hasSummary(scope) ? [] : [{ open, scope, trace: { run: run.id, repetition: run.shown! } }]
  })
  for (let i = 0; i + 1 < waiting.length; i += 2) {
    const { trace, scope } = waiting[i]
    const other = onSecondCore(library, 'verdict.summary', { trace, scope })
    try {
      waiting[i + 1].open.summary(waiting[i + 1].scope)
    } finally {
      await other
    }
  }
}
