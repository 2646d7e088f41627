import { CommandFlag } from '../../../trace/model.ts'
import { scan, type Rows } from '../../../trace/source.ts'
import type { BlockPass } from '../block-pass.ts'
import type { Interval } from '../command-blocks.ts'
import { PossibleTime } from '../possible-time.ts'

/** A lane's stretches travel with the chart's layout, so their number is bounded. */
export const mostStretches = 500

/** For an estimated source: when each queue's runs of skipped commands ran. */
export const skippedTimePass: BlockPass<[queue: number, stretches: readonly Interval[]][]> = {
  name: 'skipped-time',
  *read(source) {
    const times: (PossibleTime | undefined)[] = []
    /** By queue: where the stretch that it is in has got to, or NaN after a timed command. */
    const reachedNs = new Float64Array(source.header.queues.length).fill(NaN)
    for (const rows of scan(source, 'commands', ['queue', 'flags', 'startNs', 'endNs'])) {
      addBlock(rows, times, reachedNs)
      yield
    }
    return times.flatMap((time, queue) => (time ? [[queue, time.intervals()]] : []))
  },
}

function addBlock(
  { queue, flags, startNs, endNs, length }: Rows<'commands', 'queue' | 'flags' | 'startNs' | 'endNs'>,
  times: (PossibleTime | undefined)[],
  reachedNs: Float64Array,
): void {
  for (let row = 0; row < length; row++) {
    const own = queue[row]
    const skipped = flags[row] & CommandFlag.skipped && startNs[row] >= 0
    // A stretch lasts until the next timed command, since its own end is only an estimate.
    if (skipped)
      (times[own] ??= new PossibleTime(mostStretches)).add(
        reachedNs[own] >= 0 ? reachedNs[own] : startNs[row],
        endNs[row],
      )
    else if (reachedNs[own] >= 0 && startNs[row] >= 0) times[own]!.add(reachedNs[own], startNs[row])
    reachedNs[own] = skipped ? endNs[row] : NaN
  }
}
