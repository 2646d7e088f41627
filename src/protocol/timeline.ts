import { z } from 'zod'
import { maxSearchLength } from '../core/queries/search-terms.ts'
import type { Frame, Links, Slice, TimelineInfo, TimeRange } from '../core/timeline/model.ts'
import type { Scope } from '../core/trace/scope.ts'
import { query, scopeInput, traceInput } from './declare.ts'

const maxBuckets = 1 << 16
const maxTracks = 2048
export const maxMarkedCommands = 10_000

const id = z.int().nonnegative()
export const markedCommandsInput = z.array(id).max(maxMarkedCommands).readonly()
const ofTrace = z.object({ trace: traceInput })

const ofFrame = ofTrace.extend({
  request: z
    .object({
      startNs: z.number(),
      endNs: z.number(),
      bucketNs: z.number().refine((ns) => ns >= 1 && Number.isInteger(Math.log2(ns))),
      detailed: z.boolean().optional(),
      tracks: z.array(id).max(maxTracks).readonly(),
    })
    .refine(({ startNs, endNs, bucketNs }) => endNs > startNs && endNs - startNs <= bucketNs * maxBuckets),
})

// Only what reads nothing but the index is on the `timeline` lane. The rest goes where its columns are already loaded.
export const timelineCalls = {
  info: query('timeline', ofTrace.extend({ slowestRank: id.optional() })).returns<TimelineInfo>(),
  /** Whose lanes come first. Null unless the run is of a job. */
  slowestRank: query('analysis', ofTrace).returns<number | null>(),
  frame: query('timeline', ofFrame).returns<Frame>(),
  step: query(
    'timeline',
    ofTrace.extend({ request: z.object({ lane: z.string(), endNs: z.number(), id, direction: z.literal([1, -1]) }) }),
  ).returns<Slice | null>(),
  frameOfSearch: query('tables', ofFrame.extend({ search: z.string().max(maxSearchLength) })).returns<Frame>(),
  frameOfCommands: query('tables', ofFrame.extend({ commands: markedCommandsInput })).returns<Frame>(),
  frameOfCriticalPath: query('analysis', ofFrame.extend({ scope: scopeInput })).returns<Frame>(),
  links: query('tables', ofTrace.extend({ command: id })).returns<Links | null>(),
  /** An untimed command is found at its enqueue call. */
  places: query('tables', ofTrace.extend({ commands: markedCommandsInput })).returns<Slice[]>(),
  commandOfCall: query('tables', ofTrace.extend({ call: id })).returns<number | null>(),
  extent: query('tables', ofTrace.extend({ scope: scopeInput })).returns<TimeRange | null>(),
  scopeOfRegion: query('tables', ofTrace.extend({ region: id })).returns<Scope | null>(),
}
