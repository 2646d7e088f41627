import type { Excerpt, Position } from '../../trace/ids.ts'
import type { Graph } from '../graph/model.ts'
import type { ForgottenAccesses } from './forgotten.ts'

/** Rows of a segment's trace. */
export interface OwnRows {
  readonly firstCommand: number
  readonly endCommand: number
  readonly firstCall: number
  readonly endCall: number
}

/**
 * A part of a run, as a trace of its own with its graph. Its commands and calls are, in the run's order:
 *
 * 1. carried rows: older ones that still matter, such as each queue's last command, each buffer's last writer and
 *    readers, and events that are waited for later. Their wait lists are empty, but the graph has their edges;
 * 2. the span, in which no row is missing: a few thousand rows of context, the segment's own rows, and a look ahead;
 * 3. later rows that something here refers to.
 *
 * Every row of the run is the own row of exactly one segment, so an analysis counts those alone. `trace.raw` is empty.
 */
export interface Segment {
  readonly trace: Excerpt
  readonly graph: Graph
  readonly own: OwnRows
  readonly span: { readonly from: Position; readonly to: Position }
  readonly isFirst: boolean
  readonly isLast: boolean
  readonly leftOut: LeftOut
}

/** What earlier segments could not carry within their quotas. */
export interface LeftOut {
  readonly accesses: readonly ForgottenAccesses[]
  /** Some maps that were still open. */
  readonly maps: boolean
  /** Some commands that were never seen to finish. */
  readonly unfinished: boolean
}

/** Is given every segment in order, and must keep none: a segment takes some hundred bytes a command. */
export interface SegmentAnalysis<Result> {
  add(segment: Segment): void
  result(): Result
}

export const ownsCommand = ({ own }: Segment, command: number): boolean =>
  command >= own.firstCommand && command < own.endCommand
export const ownsCall = ({ own }: Segment, call: number): boolean => call >= own.firstCall && call < own.endCall
