import { z } from 'zod'
import { timingModes } from '../core/run/model.ts'
import type { Finding } from '../core/run/summary.ts'
import type { DeviceListing, WorkloadDescription } from '../core/workload/model.ts'
import { job, pathInput, query } from './declare.ts'
import type { TraceRef } from './protocol.ts'

/** What a recording reports as it goes: one of these at a time. */
export interface RecordingNews {
  readonly runId?: number
  readonly live?: TraceRef
  /** Null once the program has moved on. */
  readonly hang?: Finding | null
  /** The end of all that it has printed. */
  readonly output?: string
  /** Those of a rerun that the workload no longer has. */
  readonly unknownParameters?: readonly string[]
  /** Only of a capture. */
  readonly paused?: boolean
}

export type Runnable = { readonly workload: string } | { readonly command: readonly string[]; readonly cwd: string }

const repeat = z.int().positive()
const seconds = z.number().positive()

const recordable = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('workload'),
    workload: pathInput,
    device: z.string().optional(),
    params: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
    chosen: z.array(z.string()).readonly().optional(),
    warmup: z.int().nonnegative(),
    repeat,
  }),
  z.object({
    type: z.literal('capture'),
    command: z.array(z.string()).min(1).readonly(),
    cwd: pathInput,
    environment: z.record(z.string(), z.string()),
    repeat,
    timing: z.enum(timingModes).optional(),
    delayS: seconds.optional(),
    durationS: seconds.optional(),
    paused: z.boolean().optional(),
  }),
])

export const recordCalls = {
  devices: query('library', z.object({})).returns<readonly DeviceListing[]>(),
  builtIns: query('library', z.object({})).returns<readonly WorkloadDescription[]>(),
  /** Runs the module's top level, so only for a file that the user chose. */
  describe: query('library', z.object({ workload: pathInput })).returns<WorkloadDescription>(),
  /** What a dropped file or folder could be run as, if anything. It runs nothing. */
  runnable: query('library', z.object({ path: pathInput })).returns<Runnable | null>(),
  /** Gives the id of the stored run, however it ended. */
  start: job(
    z.object({ origin: recordable, name: z.string().optional(), measureOverhead: z.boolean().optional() }),
  ).returns<number, RecordingNews>(),
  setPaused: query('library', z.object({ run: z.int(), paused: z.boolean() })).returns<void>(),
  /** Reports progress each time a workload or one of its kernels is saved, until it is cancelled. */
  watch: query('library', z.object({ workload: pathInput, sources: z.array(pathInput) })).returns<
    void,
    'ready' | 'saved'
  >(),
}
