import { Ingest } from '../ingest/ingest.ts'
import type { Library } from '../../library/store/library.ts'
import { spoolsIn } from './spool.ts'

/** Stores what killed processes had recorded, as `interrupted` runs. Nearly free when there is nothing to do. */
export function recoverRuns(library: Library): void {
  library.tidy((draft) => {
    for (const { path, repetition, warmup } of spoolsIn(draft.folder)) {
      if (repetition !== draft.repetitionCount) continue
      const trace = new Ingest(path).drain().trace()
      if (trace.calls.length > 0) draft.addRepetition({ trace, warmup, complete: false })
    }
    draft.finish('interrupted', { error: 'Queuescope was stopped before the recording ended. What it held is kept.' })
  })
}
