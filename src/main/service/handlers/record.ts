import { once } from 'node:events'
import { homedir } from 'node:os'
import type { recordCalls, RecordingNews } from '../../../protocol/record.ts'
import type { Progress } from '../../../protocol/protocol.ts'
import { OutputTail } from '../../record/recording/output.ts'
import type { Observers } from '../../record/observers.ts'
import { describeWorkload, listBuiltIns, listDevices } from '../../record/workload/inspect.ts'
import { watchWorkload } from '../../record/workload/watch.ts'
import type { Context, Handlers } from '../context.ts'
import { runnableAt } from '../runnable.ts'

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

/** No shell reads the paths that are typed in the window. */
const withHome = (path: string) => path.replace(/^~(?=\/|$)/, homedir)

const builtIns = remembered(listBuiltIns)

export const handlers: Handlers<typeof recordCalls> = {
  devices: remembered(listDevices),
  builtIns,
  describe: async ({ workload }) =>
    (await builtIns()).find((builtIn) => builtIn.workload === workload) ?? describeWorkload(workload),
  runnable: ({ path }) => runnableAt(path),

  async start({ origin, ...options }, context) {
    const observers = observersFor(context)
    if (origin.type === 'capture') {
      const { captureProgram } = await import('../../record/capture/capture.ts')
      const command = origin.command.with(0, withHome(origin.command[0]))
      const expanded = { ...origin, command, cwd: withHome(origin.cwd) }
      return (await captureProgram(context.library, expanded, options, observers)).id
    }
    const { runWorkload } = await import('../../record/workload/run.ts')
    const onUnknownParameters = (unknownParameters: readonly string[]) =>
      context.progress({ message: 'Starting', detail: { unknownParameters } })
    return (await runWorkload(context.library, origin, { ...options, onUnknownParameters }, observers)).id
  },

  async setPaused({ run, paused }, { library }) {
    const { setPaused } = await import('../../record/capture/stretch.ts')
    setPaused(library, library.run(run), paused)
  },

  async watch({ workload, sources }, { signal, progress }) {
    watchWorkload(workload, sources, signal, () => progress({ message: 'Saved', detail: 'saved' }))
    progress({ message: 'Watching', detail: 'ready' })
    if (!signal.aborted) await once(signal, 'abort')
  },
}
