import type { Run } from '../../../core/run/model.ts'
import type { Library } from '../store/library.ts'
import { readRunFile } from './read-file.ts'
import type { ReadOptions } from './source.ts'

export interface ImportOptions extends ReadOptions {
  readonly name?: string
}

/** The rest of the time goes to storing the run. */
const readingShare = 0.85

/** Adds the whole run, or nothing. A cancelled import rejects with the signal's reason. */
export async function importFile(library: Library, path: string, options: ImportOptions = {}): Promise<Run> {
  const { name, signal, onProgress } = options
  const { repetitions, details, ...run } = await readRunFile(path, {
    signal,
    onProgress: (fraction) => onProgress?.(fraction * readingShare),
  })
  signal?.throwIfAborted()
  const added = library.addRun({ ...run, name: name || run.name }, repetitions, details)
  onProgress?.(1)
  return added
}
