import { Worker } from 'node:worker_threads'
import type { Run } from '../../../core/run/model.ts'
import type { Scope } from '../../../core/trace/scope.ts'
import { entryPath } from '../../paths.ts'
import type { Library } from '../store/library.ts'
import { comparedScope, scopeIn } from './stored.ts'
import { openRun } from '../open.ts'

/** A smaller run is analysed before a thread has started. */
const fewestCommands = 100_000

export interface Wanted {
  readonly run: number
  readonly repetition: number
  readonly scope: Scope
}

/** Leaves the summary in the library. */
export function analyse(library: Library, { run, repetition, scope }: Wanted): void {
  openRun(library, library.run(run), repetition).summary(scope)
}

/** Analyses, two at a time, the large runs that a comparison would otherwise analyse in turn. */
export async function analyseInPairs(library: Library, runs: readonly Run[], scope?: string): Promise<void> {
  const name = comparedScope(library, runs, scope)
  const waiting = runs.flatMap((run) => {
    if (run.shown === null) return []
    const open = openRun(library, run)
    if (open.source.lengths.commands < fewestCommands) return []
    const wanted = { run: run.id, repetition: run.shown, scope: scopeIn(run, open, name) }
    return open.hasSummary(wanted.scope) ? [] : [wanted]
  })
  for (let i = 0; i + 1 < waiting.length; i += 2) {
    const worker = new Worker(entryPath('analyser'), { workerData: { path: library.path, wanted: waiting[i] } })
    // What the thread could not do is left to the comparison, which explains any failure.
    const ended = new Promise((resolve) => worker.on('error', resolve).on('exit', resolve))
    analyse(library, waiting[i + 1])
    await ended
  }
}
