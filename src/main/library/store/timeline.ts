import { cachedTimeline } from '../../../core/timeline/build.ts'
import type { Timeline } from '../../../core/timeline/timeline.ts'
import type { Library } from './library.ts'

/** A stored repetition's timeline. The first call builds its index into the library; later ones read a few pages. */
export function storedTimeline(library: Library, runId: number, repetition: number): Timeline {
  return cachedTimeline(library.cacheOf(runId, repetition), () => library.loadTrace(runId, repetition))
}
