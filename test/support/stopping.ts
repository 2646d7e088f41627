import { wholeTrace } from '../../src/core/trace/source.ts'
/** Observers that press Stop once `when` holds for what a recording has published. */
export function stoppingWhen(library, when) {
  const stop = new AbortController()
  const onPublished = ({ run, repetition }) => when(wholeTrace(library.source(run, repetition))) && stop.abort()
  return { signal: stop.signal, onPublished }
}
