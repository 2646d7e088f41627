import { create } from 'zustand'
import type { Progress } from '../../protocol/protocol.ts'
import type { Run } from '../../core/run/model.ts'
import { call } from '../bridge/calls.ts'
import { useLibrary } from '../state/library.ts'
import { useMeasuring } from '../state/measuring.ts'
import { notifyOf } from '../state/notices.ts'
import { record, type RecordingRequest } from './recording.ts'

/** Set while a workload is rerun whenever it is saved. */
export const useWatching = create<{ watched: AbortController | null; ready: boolean }>(() => ({
  watched: null,
  ready: false,
}))

/** An editor's save is several changes, and "save all" is several saves. */
const settleMs = 250

export function stopWatching(): void {
  useWatching.getState().watched?.abort()
  useWatching.setState({ watched: null })
}

export function watch(run: Run, request: RecordingRequest): void {
  if (request.origin.type !== 'workload') return
  stopWatching()
  const watched = new AbortController()
  const { signal } = watched
  let previous = run.id
  let timer: ReturnType<typeof setTimeout> | undefined

  function onSave() {
    clearTimeout(timer)
    timer = setTimeout(async () => {
      if (signal.aborted) return
      // A save during a measurement waits for its turn.
      if (useMeasuring.getState().active) return onSave()
      const id = await record(request, previous)
      // A save that does not compile is nothing to compare the next one with.
      if (useLibrary.getState().runs.some((one) => one.id === id && one.status === 'complete')) previous = id!
    }, settleMs)
  }

  const input = { workload: request.origin.workload, sources: Object.keys(run.sources ?? {}) }
  const onProgress = ({ detail }: Progress) => (detail === 'saved' ? onSave() : useWatching.setState({ ready: true }))
  useWatching.setState({ watched, ready: false })
  call('record.watch', input, { signal, onProgress }).catch((error) => {
    if (signal.aborted) return
    stopWatching()
    notifyOf(error)
  })
}
