import { create } from 'zustand'
import type { Run } from '../../core/run/model.ts'
import { call } from '../bridge/calls.ts'
import { notifyOf } from '../state/notices.ts'
import { record, type RecordingRequest, useRecording } from './recording.ts'

/** Set while a workload is rerun whenever it is saved. */
export const useWatching = create<{ watched: AbortController | null }>(() => ({ watched: null }))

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
      // A save during a recording waits for its turn.
      if (useRecording.getState().recording) return onSave()
      previous = (await record(request, previous)) ?? previous
    }, settleMs)
  }

  useWatching.setState({ watched })
  call('record.watch', { workload: request.origin.workload }, { signal, onProgress: onSave }).catch((error) => {
    if (signal.aborted) return
    stopWatching()
    notifyOf(error)
  })
}
