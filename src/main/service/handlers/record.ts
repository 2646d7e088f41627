import { once } from 'node:events'
import { existsSync, watch } from 'node:fs'
import { basename, dirname, resolve } from 'node:path'
import type { recordCalls, RecordingNews } from '../../../protocol/record.ts'
import type { Progress } from '../../../protocol/protocol.ts'
import type { CaptureOrigin, WorkloadOrigin } from '../../../core/run/model.ts'
import { plural } from '../../../core/units.ts'
import type { Observers } from '../../record/recording/recording.ts'
import { describeWorkload, listBuiltIns, listDevices } from '../../record/workload/inspect.ts'
import type { Context, Handlers } from '../context.ts'

const shownOutputLength = 8000
/** A program may print far faster than a window can draw. */
const outputEveryMs = 200

function observersFor(origin: WorkloadOrigin | CaptureOrigin, context: Context<RecordingNews>): Observers {
  const warmups = origin.type === 'workload' ? origin.warmup : 0
  let stage: Progress<never> = { message: 'Starting' }
  let output = ''
  let outputTimer: NodeJS.Timeout | undefined
  const tell = (detail: RecordingNews) => context.progress({ ...stage, detail })
  return {
    signal: context.signal,
    onProgress({ runId, repetition, warmup, commandCount }) {
      const steps = warmups + origin.repeat
      const step = warmup ? 'Warm-up' : `Repetition ${repetition + 1} of ${origin.repeat}`
      stage = {
        message: `${step}, ${plural(commandCount, 'command')}`,
        fraction: steps > 1 ? (repetition + (warmup ? 0 : warmups)) / steps : undefined,
      }
      tell({ runId })
    },
    onSnapshot: (trace) => tell({ live: context.setLiveTrace(trace) }),
    onHang: (hang) => tell({ hang }),
    onOutput(text) {
      output = (output + text).slice(-shownOutputLength)
      outputTimer ??= setTimeout(() => {
        outputTimer = undefined
        tell({ output })
      }, outputEveryMs)
    },
  }
}

/** Starting a process for each is slow, and neither changes while the app runs. A failure is not kept. */
function remembered<Value>(find: () => Promise<Value>): () => Promise<Value> {
  let known: Promise<Value> | undefined
  return () =>
    (known ??= find().catch((error: unknown) => {
      known = undefined
      throw error
    }))
}

const builtIns = remembered(listBuiltIns)

export const handlers: Handlers<typeof recordCalls> = {
  devices: remembered(listDevices),
  builtIns,
  describe: async ({ workload }) =>
    (await builtIns()).find((builtIn) => builtIn.workload === workload) ?? describeWorkload(workload),

  async start({ origin, ...options }, context) {
    const observers = observersFor(origin, context)
    if (origin.type === 'capture') {
      const { captureProgram } = await import('../../record/capture/capture.ts')
      return (await captureProgram(context.library, origin, options, observers)).id
    }
    const { runWorkload } = await import('../../record/workload/run.ts')
    return (await runWorkload(context.library, origin, options, observers)).id
  },

  async watch({ workload, sources }, { signal, progress }) {
    const { files } = await describeWorkload(workload)
    // Sources are the kernels that a run really built, which may lie in other folders.
    const watched = [...files, ...sources.map((name) => resolve(dirname(files[0]), name)).filter(existsSync)]
    // Many editors save by replacing the file, which only a watch on its folder outlives.
    for (const [folder, paths] of Map.groupBy(watched, (path) => dirname(path))) {
      const names = paths.map((path) => basename(path))
      watch(
        folder,
        { signal },
        (_, name) => name && names.includes(name) && progress({ message: name, detail: 'saved' }),
      )
    }
    progress({ message: 'Watching', detail: 'ready' })
    if (!signal.aborted) await once(signal, 'abort')
  },
}
