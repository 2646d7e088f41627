import type { Run } from '../../../core/run/model.ts'
import type { Library } from '../store/library.ts'
import { withRunFile } from './read-file.ts'
import type { ReadOptions } from './source.ts'

export interface ImportOptions extends ReadOptions {
  readonly name?: string
}

/** The rest of the time goes to storing the run. */
const readingShare = 0.85

/** Adds the whole run, or nothing. A cancelled import rejects with the signal's reason. */
export async function importFile(library: Library, path: string, options: ImportOptions = {}): Promise<Run> {
  const { name, signal, onProgress } = options
  const reading = { signal, onProgress: (fraction: number) => onProgress?.(fraction * readingShare) }
  const id = await withRunFile(path, reading, async (file) => {
    const { notes, origin, createdAt } = file
    signal?.throwIfAborted()
    const draft = library.beginRun({ name: name || file.name, notes, origin, createdAt, imported: true })
    try {
      if ('stream' in file) await (await import('./qscope/import.ts')).storeQscope(draft, file)
      else for (const repetition of file.repetitions) draft.addRepetition(repetition)
      signal?.throwIfAborted()
      draft.finish(file.status, file.details)
    } catch (error) {
      draft.discard()
      throw error
    }
    return draft.id
  })
  onProgress?.(1)
  return library.run(id)
}
