import { create } from 'zustand'
import type { RecordingNews } from '../../protocol/record.ts'
import type { CaptureOrigin, WorkloadOrigin } from '../../core/run/model.ts'
import { captureName } from '../../core/run/capture-name.ts'
import { runJob } from '../bridge/jobs.ts'
import { ask } from '../bridge/queries.ts'
import { fileNameOf } from '../library/transfer.ts'
import { showPanel, usePage } from '../state/layout.ts'
import { measuring, useMeasuring, waitSentence } from '../state/measuring.ts'
import { closeRun, compareRuns, showRun } from '../state/navigate.ts'
import { dismiss, dismissErrors, notify, notifyOf } from '../state/notices.ts'
import { onLeavingRun, useView } from '../state/view.ts'

export interface RecordingRequest {
  readonly origin: WorkloadOrigin | CaptureOrigin
  readonly name?: string
  readonly measureOverhead?: boolean
}

interface Recording extends RecordingNews {
  readonly name: string
  stop(): void
}

export const useRecording = create<{ recording: Recording | null }>(() => ({ recording: null }))

const isFollowing = () => useView.getState().run === null && usePage.getState().page === 'timeline'

let hangNotice = 0

function takeIn(news: RecordingNews = {}): void {
  useRecording.setState(({ recording }) => ({ recording: recording && { ...recording, ...news } }))
  if (news.live && isFollowing()) useView.setState({ trace: news.live })
  if (news.unknownParameters)
    notify(`The workload no longer has ${news.unknownParameters.join(' or ')}, so this run goes without.`)
  if (news.hang !== undefined) dismiss(hangNotice)
  if (news.hang && !isFollowing())
    hangNotice = notify(news.hang.message, { tone: 'error', action: { name: 'Show', run: follow } })
}

export function togglePause(): void {
  const { runId, paused } = useRecording.getState().recording ?? {}
  if (runId !== undefined) ask('record.setPaused', { run: runId, paused: !paused }).catch(notifyOf)
}

export function follow(): void {
  dismiss(hangNotice)
  closeRun('timeline')
  useView.setState({ trace: useRecording.getState().recording?.live ?? null })
}

/** The notice that offers to compare the shown run with the one that it repeats. */
let offer: number | undefined

onLeavingRun(() => offer !== undefined && dismiss(offer))

async function present(id: number, name: string, previous: number | undefined): Promise<void> {
  if (!isFollowing())
    return void notify(`${name} has ended.`, { action: { name: 'Open', run: () => void showRun(id) } })
  await showRun(id)
  const { run } = useView.getState()
  if (run?.status === 'failed' || run?.status === 'crashed' || run?.overhead) showPanel('output')
  else if (run?.status === 'complete' && previous !== undefined) {
    const action = { name: 'Compare', run: () => compareRuns([previous, id]) }
    offer = notify(`Recorded run #${id}. Compare it with #${previous}?`, { action })
  }
}

/** Records a run and shows it. `previous` is the run that it repeats. Gives the new run's id, if one was stored. */
export async function record(request: RecordingRequest, previous?: number): Promise<number | undefined> {
  const { active } = useMeasuring.getState()
  return active ? void notify(waitSentence(active)) : measuring('recording', () => recordNow(request, previous))
}

async function recordNow(request: RecordingRequest, previous?: number): Promise<number | undefined> {
  dismissErrors()
  const { origin } = request
  const name = request.name ?? (origin.type === 'workload' ? fileNameOf(origin.workload) : captureName(origin.command))
  const before = useView.getState().run
  const controller = new AbortController()
  useRecording.setState({ recording: { name, stop: () => controller.abort() } })
  follow()
  const id = await runJob('record.start', request, {
    title: `Recording ${name}`,
    signal: controller.signal,
    onProgress: ({ detail }) => takeIn(detail),
    onResult: (stored) => present(stored, name, previous),
  })
  dismiss(hangNotice)
  if (id === undefined && isFollowing()) await (before ? showRun(before.id) : closeRun())
  useRecording.setState({ recording: null })
  return id
}
