import { resultOf } from '../analysis/figures/block-pass.ts'
import type { Interval } from '../analysis/figures/command-blocks.ts'
import { withEstimates } from '../analysis/figures/estimates/estimated-source.ts'
import { mostStretches, skippedTimePass } from '../analysis/figures/estimates/skipped-time.ts'
import { boundedUnion } from '../analysis/figures/possible-time.ts'
import type { RunReader } from '../run-reader.ts'
import type { TraceHeader } from '../trace/header.ts'
import type { Lane, LaneGroup, Unmeasured } from './model.ts'

const pausedTime = ({ pauses = [], endNs: axisEndNs }: TraceHeader): Interval[] =>
  pauses.map(({ startNs, endNs, resumed }) => ({ startNs, endNs: resumed ? endNs : axisEndNs }))

const stretchesOf = (intervals: readonly Interval[], why: Unmeasured['why']): Unmeasured[] =>
  boundedUnion(intervals, mostStretches).map((range) => ({ ...range, why }))

/** Marks in each lane the times at which it is empty only because nothing was measured. */
export function withUnmeasured(run: RunReader, groups: readonly LaneGroup[]): LaneGroup[] {
  const { header } = run.source
  // This is the one use of estimated times in a chart.
  const estimated = withEstimates(run)
  const skipped = estimated === run ? [] : resultOf(estimated, skippedTimePass)
  const paused = stretchesOf(pausedTime(header), 'paused')
  const mark = (lane: Lane): Lane => {
    if (lane.memory) return lane
    const isQueue = lane.type === 'queue' && !lane.shared
    const isDevice = !isQueue && lane.type !== 'thread' && lane.type !== 'regions'
    const notTimed = (isQueue || isDevice ? skipped : [])
      .filter(([queue]) => (isQueue ? queue : header.queues[queue].device) === lane.owner)
      .flatMap(([, own]) => own)
    const unmeasured = [...stretchesOf(notTimed, 'not timed'), ...paused]
    return unmeasured.length > 0 ? { ...lane, unmeasured } : lane
  }
  return groups.map((group) => ({ ...group, lanes: group.lanes.map(mark) }))
}
