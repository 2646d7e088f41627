import { create } from 'zustand'
import type { CallName, DetailOf, InputOf, OutputOf } from '../../protocol/areas.ts'
import type { Progress } from '../../protocol/protocol.ts'
import { messageOf } from '../../core/errors.ts'
import { refreshLibrary } from '../state/library.ts'
import { notify } from '../state/notices.ts'
import { call } from './calls.ts'

export interface Job {
  readonly key: number
  readonly title: string
  readonly progress: Progress | null
  readonly stopping: boolean
  stop(): void
}

export const useJobs = create<{ jobs: readonly Job[] }>(() => ({ jobs: [] }))

let lastKey = 0

interface JobOptions<Name extends CallName> {
  readonly title: string
  readonly onProgress?: (progress: Progress<DetailOf<Name>>) => void
  /** The progress bar stays until this is done. */
  readonly onResult?: (result: OutputOf<Name>) => Promise<void>
  readonly signal?: AbortSignal
}

/** Shows the job's progress with a Stop button. If it fails, the user is told and the result is undefined. */
export async function runJob<Name extends CallName>(
  name: Name,
  input: InputOf<Name>,
  { title, onProgress, onResult, signal: outer }: JobOptions<Name>,
): Promise<OutputOf<Name> | undefined> {
  const key = ++lastKey
  const controller = new AbortController()
  const signal = outer ? AbortSignal.any([outer, controller.signal]) : controller.signal
  const update = (change: Partial<Job>) =>
    useJobs.setState(({ jobs }) => ({ jobs: jobs.map((job) => (job.key === key ? { ...job, ...change } : job)) }))

  const job = { key, title, progress: null, stopping: false, stop: () => controller.abort() }
  useJobs.setState(({ jobs }) => ({ jobs: [...jobs, job] }))
  signal.addEventListener('abort', () => update({ stopping: true }))
  try {
    const result = await call(name, input, {
      signal,
      onProgress(progress) {
        update({ progress })
        onProgress?.(progress)
      },
    })
    await onResult?.(result)
    return result
  } catch (error) {
    if (!signal.aborted) notify(messageOf(error), { tone: 'error', title: `${title} failed` })
    return undefined
  } finally {
    await refreshLibrary()
    useJobs.setState(({ jobs }) => ({ jobs: jobs.filter((other) => other.key !== key) }))
  }
}
