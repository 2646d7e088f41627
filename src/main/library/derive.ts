import { setImmediate as nextTurn } from 'node:timers/promises'
import type { OpenRun } from '../../core/open-run.ts'
import { derivedNames, type DerivedName } from '../../core/run/derived.ts'
import type { Run } from '../../core/run/model.ts'
import { openRun } from './open.ts'
import { LibraryError } from './store/connection.ts'
import type { Library } from './store/library.ts'

export interface DeriveOptions {
  /** The last step to take. */
  readonly through?: DerivedName
  readonly onProgress?: (step: DerivedName, fraction: number) => void
  readonly signal?: AbortSignal
}

/** A long step yields the share that it has done. */
type Step = (library: Library, open: OpenRun | undefined) => Iterable<number> | void

const steps: Readonly<Record<DerivedName, Step>> = {
  timeline: (_, open) => void open?.timeline(),
  statistics: (_, open) => open && deriveStatistics(open),
  summary: (_, open) => void open?.summary(),
  // Also those of earlier runs, such as a tuning's, or one whose rows were interrupted.
  rows: (library) => library.writeCommandRows(),
}

/** Those that the summary and its report draw on, and that need no pass over the segments. */
function deriveStatistics(open: OpenRun): void {
  open.wall()
  open.timing()
  open.statistics(open.scope(undefined), 'kernel', false)
  if (open.loops().length > 0) open.slowIterations(0)
}

/**
 * Works out and stores what is derived from a run that has ended, so that its readers find it ready. A step that is done
 * costs nothing the next time, and whatever is missing is worked out when it is asked for.
 */
export async function derive(library: Library, run: Run | undefined, options: DeriveOptions = {}): Promise<void> {
  const { through = derivedNames.at(-1)!, onProgress, signal } = options
  const hasEnded = run && run.shown !== null && run.status !== 'recording' && run.status !== 'unread'
  try {
    const open = hasEnded ? openRun(library, run) : undefined
    for (const name of derivedNames.slice(0, derivedNames.indexOf(through) + 1)) {
      for (const fraction of steps[name](library, open) ?? [1]) {
        onProgress?.(name, fraction)
        await nextTurn(undefined, { signal })
      }
    }
  } catch (error) {
    // On a full or read-only disk the run is whole all the same.
    if (!(error instanceof LibraryError)) throw error
  }
}
