import { cachedTimeline, type ByteCache } from '../../core/timeline/build.ts'
import type { Timeline } from '../../core/timeline/timeline.ts'
import type { Library } from './library.ts'

/** A stored repetition's timeline. The first call builds its index into the library; later ones read a few pages. */
export function storedTimeline(library: Library, runId: number, repetition: number): Timeline {
  const cache: ByteCache = {
    get: (key) => library.getCache(runId, repetition, key),
    put: (key, bytes) => library.putCache(runId, repetition, key, bytes),
  }
  return cachedTimeline(cache, () => library.loadTrace(runId, repetition))
}
