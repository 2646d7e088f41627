import { create } from 'zustand'
import { messageOf } from '../../core/errors.ts'
import type { RunListing } from '../../core/run/model.ts'
import { ask } from '../bridge/queries.ts'

interface LibraryState {
  /** Newest first. */
  readonly runs: readonly RunListing[]
  /** Null until the library has been read. */
  readonly version: number | null
  /** Why it cannot be read. */
  readonly error: string | null
}

const pollMs = 700

export const useLibrary = create<LibraryState>(() => ({ runs: [], version: null, error: null }))

export async function refreshLibrary(known: number | null = null): Promise<void> {
  try {
    const { version, runs } = await ask('library.list', { known })
    if (runs) useLibrary.setState({ runs, version, error: null })
  } catch (error) {
    useLibrary.setState({ error: messageOf(error), version: null })
  }
}

/** Command lines write to the same library. */
export async function followLibrary(): Promise<void> {
  await refreshLibrary(useLibrary.getState().version)
  setTimeout(followLibrary, pollMs)
}
