/** Observers that press Stop once `when` holds for what a recording has published. */
export function stoppingWhen(library, when) {
  const stop = new AbortController()
  const onPublished = ({ run, repetition }) => when(library.loadTrace(run, repetition)) && stop.abort()
  return { signal: stop.signal, onPublished }
}
