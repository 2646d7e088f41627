import { onTestFinished } from 'vitest'
import { wholeTrace } from '../../src/core/trace/source.ts'

/** Observers that press Stop once `when` holds for what a recording has published. */
export function stoppingWhen(library, when) {
  const stop = new AbortController()
  const onPublished = ({ run, repetition }) => when(wholeTrace(library.source(run, repetition))) && stop.abort()
  return { signal: stop.signal, onPublished }
}

/**
 * Observers that press Stop at the first hang on a command, whose finding becomes the signal's reason. A build on a
 * loaded machine may be reported as a hang too, but has no command.
 */
export function stoppingAtHang() {
  const stop = new AbortController()
  onTestFinished(() => stop.abort())
  return { signal: stop.signal, onHang: (finding) => finding?.commands.length > 0 && stop.abort(finding) }
}
