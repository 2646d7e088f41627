import { statSync } from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import { InputError } from '../../../core/errors.ts'
import type { Run } from '../../../core/run/model.ts'
import { rankList } from '../../../core/trace/ranks.ts'
import { plural } from '../../../core/units.ts'
import { importFile, type ImportOptions } from '../../library/formats/import.ts'
import { fileRefusal } from '../../library/formats/refusal.ts'
import { LibraryError } from '../../library/store/connection.ts'
import type { Library } from '../../library/store/library.ts'
import { RepetitionReader } from '../recording/repetition.ts'
import { outcomeOfJob, readJobFolder, type RankRecording } from './job-folder.ts'
import { whyNothingWasRecorded } from './outcome.ts'

const turnMs = 100

function notesOn(recordings: readonly RankRecording[], leftOut: number): string[] {
  const using = new Set(recordings.filter(({ usedOpenCl }) => usedOpenCl).map(({ rank }) => rank))
  const silent = recordings.flatMap(({ rank }) => (rank === undefined || using.has(rank) ? [] : rank))
  return [
    silent.length > 0 && `No OpenCL call was seen in ${rankList(silent)}.`,
    leftOut > 0 &&
      `This is the newest job in the folder. ${plural(leftOut, 'recording of another job was', 'recordings of other jobs were')} left out.`,
  ].filter((note) => note !== false)
}

/** Adds the whole job as one run, or nothing. The folder is only read. */
async function importJob(library: Library, folder: string, { name, signal, onProgress }: ImportOptions): Promise<Run> {
  const { recordings, leftOut } = readJobFolder(folder)
  const [first] = recordings
  const { origin, startedAt: createdAt } = first
  const draft = library.beginRun({ name: name || first.name, origin, createdAt, imported: true })
  try {
    const reader = new RepetitionReader(draft, { path: first.path, repetition: 0, warmup: false })
    const { ingest } = reader
    for (const { path } of recordings.slice(1)) ingest.addFolder(path)
    ingest.builder.notes.push(...notesOn(recordings, leftOut))
    const outcome = outcomeOfJob(recordings)
    let turnAtMs = 0
    for (const _ of ingest.read(outcome.status !== 'complete', true)) {
      if (performance.now() < turnAtMs) continue
      onProgress?.(ingest.shareRead)
      await setImmediate(undefined, { signal })
      turnAtMs = performance.now() + turnMs
    }
    const { status, error, callCount } = await reader.store(outcome)
    const nothing = whyNothingWasRecorded(recordings.some(({ usedOpenCl }) => usedOpenCl))
    if (callCount === 0) throw new InputError([error, nothing].filter(Boolean).join(' '))
    signal?.throwIfAborted()
    draft.finish(status, { error, machine: first.host })
  } catch (error) {
    draft.discard()
    throw error
  }
  onProgress?.(1)
  return library.run(draft.id)
}

/** A file of any format, or a folder that `capture --into` filled. */
export async function importPath(library: Library, path: string, options: ImportOptions = {}): Promise<Run> {
  let isFolder = false
  try {
    isFolder = statSync(path).isDirectory()
    if (isFolder) return await importJob(library, path, options)
  } catch (error) {
    if (isFolder) throw error instanceof LibraryError ? error : fileRefusal('read', path, error)
  }
  return importFile(library, path, options)
}
