import { Worker } from 'node:worker_threads'
import type { Run } from '../../../core/run/model.ts'
import { mainPhaseName } from '../../../core/analysis/phases/phases.ts'
import type { Scope } from '../../../core/trace/scope.ts'
import { entryPath } from '../../paths.ts'
import type { Library } from '../store/library.ts'
import { havePhases, scopeIn } from './stored.ts'
import { openRun } from '../open.ts'

/** A smaller run is analysed before a thread has started, and two larger ones at once take too much memory. */
const [fewestCommands, mostCommands] = [100_000, 2_000_000]

export interface Wanted {
  readonly run: number
  readonly repetition: number
  readonly scopes: readonly Scope[]
}

/** Leaves the summaries in the library. They share one graph. */
export function analyse(library: Library, { run, repetition, scopes }: Wanted): void {
  const open = openRun(library, library.run(run), repetition)
  for (const scope of scopes) open.summary(scope)
}

/** Analyses, two at a time, the large runs that a comparison would otherwise analyse in turn. */
export async function analyseInPairs(library: Library, runs: readonly Run[], scope?: string): Promise<void> {
  const names = scope === undefined && havePhases(library, runs) ? [undefined, mainPhaseName] : [scope]
  const waiting = runs.flatMap((run) => {
    if (run.shown === null) return []
    const open = openRun(library, run)
    const { trace } = open
    if (trace.commands.length < fewestCommands || trace.commands.length > mostCommands) return []
    const scopes = names.map((name) => scopeIn(run, open, name)).filter((each) => !open.hasSummary(each))
    return scopes.length > 0 ? [{ run: run.id, repetition: run.shown, scopes }] : []
  })
  for (let i = 0; i + 1 < waiting.length; i += 2) {
    const worker = new Worker(entryPath('analyser'), { workerData: { path: library.path, wanted: waiting[i] } })
    // What the thread could not do is left to the comparison, which explains any failure.
    const ended = new Promise((resolve) => worker.on('error', resolve).on('exit', resolve))
    analyse(library, waiting[i + 1])
    await ended
  }
}
