import { withEstimates } from '../analysis/figures/estimates/estimated-source.ts'
import { PossibleTime } from '../analysis/figures/untimed.ts'
import type { RunReader } from '../run-reader.ts'
import type { TraceHeader } from '../trace/header.ts'
import { CommandFlag } from '../trace/model.ts'
import { scan } from '../trace/source.ts'
import type { Lane, LaneGroup, Unmeasured } from './model.ts'

/** A lane's stretches travel with the chart's layout, so their number is bounded. */
const mostStretches = 500

const bounded = (time: PossibleTime) => time.intervals(mostStretches)

/** By queue: when its runs of skipped commands ran. That is the one use of estimated times in a chart. */
function skippedTime(run: RunReader): Map<number, PossibleTime> {
  const { source } = withEstimates(run)
  const times = new Map<number, PossibleTime>()
  if (source === run.source) return times
  /** By queue: where the stretch that it is in has got to, or NaN after a timed command. */
  const reachedNs = new Float64Array(source.header.queues.length).fill(NaN)
  for (const { queue, flags, startNs, endNs, length } of scan(source, 'commands', [
    'queue',
    'flags',
    'startNs',
    'endNs',
  ])) {
    for (let row = 0; row < length; row++) {
      const own = queue[row]
      const skipped = flags[row] & CommandFlag.skipped && startNs[row] >= 0
      if (skipped && !times.has(own)) times.set(own, new PossibleTime())
      // A stretch lasts until the next timed command, since its own end is only an estimate.
      if (skipped) times.get(own)!.add(reachedNs[own] >= 0 ? reachedNs[own] : startNs[row], endNs[row])
      else if (reachedNs[own] >= 0 && startNs[row] >= 0) times.get(own)!.add(reachedNs[own], startNs[row])
      reachedNs[own] = skipped ? endNs[row] : NaN
    }
  }
  return times
}

function pausedTime({ pauses = [], endNs: axisEndNs }: TraceHeader): PossibleTime {
  const time = new PossibleTime()
  for (const { startNs, endNs, resumed } of pauses) time.add(startNs, resumed ? endNs : axisEndNs)
  return time
}

/** Marks in each lane the times at which it is empty only because nothing was measured. */
export function withUnmeasured(run: RunReader, groups: readonly LaneGroup[]): LaneGroup[] {
  const { header } = run.source
  const skipped = [...skippedTime(run)]
  const paused = bounded(pausedTime(header)).map((range): Unmeasured => ({ ...range, why: 'paused' }))
  const mark = (lane: Lane): Lane => {
    if (lane.memory) return lane
    const isQueue = lane.type === 'queue' && !lane.shared
    const isDevice = !isQueue && lane.type !== 'thread' && lane.type !== 'regions'
    const time = new PossibleTime()
    for (const [queue, own] of isQueue || isDevice ? skipped : []) {
      if ((isQueue ? queue : header.queues[queue].device) !== lane.owner) continue
      for (const { startNs, endNs } of bounded(own)) time.add(startNs, endNs)
    }
    const unmeasured = [...bounded(time).map((range): Unmeasured => ({ ...range, why: 'not timed' })), ...paused]
    return unmeasured.length > 0 ? { ...lane, unmeasured } : lane
  }
  return groups.map((group) => ({ ...group, lanes: group.lanes.map(mark) }))
}
