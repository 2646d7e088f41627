import { resultOf } from '../analysis/figures/block-pass.ts'
import type { Interval } from '../analysis/figures/command-blocks.ts'
import { withEstimates } from '../analysis/figures/estimates/estimated-source.ts'
import { mostStretches, skippedTimePass } from '../analysis/figures/estimates/skipped-time.ts'
import { PossibleTime } from '../analysis/figures/possible-time.ts'
import type { RunReader } from '../run-reader.ts'
import type { TraceHeader } from '../trace/header.ts'
import type { Lane, LaneGroup, Unmeasured } from './model.ts'

function pausedTime({ pauses = [], endNs: axisEndNs }: TraceHeader): readonly Interval[] {
  const time = new PossibleTime(mostStretches)
  for (const { startNs, endNs, resumed } of pauses) time.add(startNs, resumed ? endNs : axisEndNs)
  return time.intervals()
}

/** Marks in each lane the times at which it is empty only because nothing was measured. */
export function withUnmeasured(run: RunReader, groups: readonly LaneGroup[]): LaneGroup[] {
  const { header } = run.source
  // This is the one use of estimated times in a chart.
  const estimated = withEstimates(run)
  const skipped = estimated === run ? [] : resultOf(estimated, skippedTimePass)
  const paused = pausedTime(header).map((range): Unmeasured => ({ ...range, why: 'paused' }))
  const mark = (lane: Lane): Lane => {
    if (lane.memory) return lane
    const isQueue = lane.type === 'queue' && !lane.shared
    const isDevice = !isQueue && lane.type !== 'thread' && lane.type !== 'regions'
    const time = new PossibleTime(mostStretches)
    for (const [queue, own] of isQueue || isDevice ? skipped : []) {
      if ((isQueue ? queue : header.queues[queue].device) !== lane.owner) continue
      for (const { startNs, endNs } of own) time.add(startNs, endNs)
    }
    const unmeasured = [...time.intervals().map((range): Unmeasured => ({ ...range, why: 'not timed' })), ...paused]
    return unmeasured.length > 0 ? { ...lane, unmeasured } : lane
  }
  return groups.map((group) => ({ ...group, lanes: group.lanes.map(mark) }))
}
