import type { Run, RunDetails, RunStatus } from '../../src/core/run/model.ts'
import type { NewRepetition, NewRun } from '../../src/main/library/store/draft.ts'
import type { Library } from '../../src/main/library/store/library.ts'

/** Stores traces that are in memory as an imported run. */
export function addRun(
  library: Library,
  run: NewRun & { status?: RunStatus },
  repetitions: Iterable<NewRepetition>,
  details?: RunDetails,
): Run {
  const draft = library.beginRun({ imported: true, ...run })
  for (const repetition of repetitions) draft.addRepetition(repetition)
  draft.finish(run.status ?? 'complete', details)
  return library.run(draft.id)
}
