import { once } from 'node:events'
import { existsSync, watch } from 'node:fs'
import { basename, dirname, resolve } from 'node:path'
import type { recordCalls, RecordingNews } from '../../../protocol/record.ts'
import type { Progress } from '../../../protocol/protocol.ts'
import { OutputTail } from '../../record/recording/output.ts'
import type { Observers } from '../../record/observers.ts'
import { describeWorkload, listBuiltIns, listDevices } from '../../record/workload/inspect.ts'
import type { Context, Handlers } from '../context.ts'

const shownOutputLength = 8000
/** A program may print far faster than a window can draw. */
const outputEveryMs = 200
/** The live chart is indexed anew each time, in memory. So it is redrawn less often as it grows, and then no more. */
const redrawMsPerCommand = 0.01
const followedUpTo = 10_000_000

function observersFor(context: Context<RecordingNews>): Observers {
  let redrawAtMs = 0
  let stage: Progress<never> = { message: 'Starting' }
  const output = new OutputTail(shownOutputLength)
  let outputTimer: NodeJS.Timeout | undefined
  const tell = (detail: RecordingNews) => context.progress({ ...stage, detail })
  return {
    signal: context.signal,
    onProgress({ runId, ...progress }) {
      stage = progress
      tell({ runId })
    },
    onPublished({ run, repetition, commandCount }) {
      if (commandCount > followedUpTo || performance.now() < redrawAtMs) return
      redrawAtMs = performance.now() + commandCount * redrawMsPerCommand
      tell({ live: { run, repetition, asOfMs: Date.now() } })
    },
    onHang: (hang) => tell({ hang }),
    onPaused: (paused) => tell({ paused }),
    onOutput(text) {
      output.add(text)
      outputTimer ??= setTimeout(() => {
        outputTimer = undefined
        tell({ output: output.text })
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
    const observers = observersFor(context)
    if (origin.type === 'capture') {
      const { captureProgram } = await import('../../record/capture/capture.ts')
      return (await captureProgram(context.library, origin, options, observers)).id
    }
    const { runWorkload } = await import('../../record/workload/run.ts')
    return (await runWorkload(context.library, origin, options, observers)).id
  },

  async setPaused({ run, paused }, { library }) {
    const { setPaused } = await import('../../record/capture/stretch.ts')
    setPaused(library, library.run(run), paused)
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
