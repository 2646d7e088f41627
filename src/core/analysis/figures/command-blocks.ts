import type { Remember } from '../../byte-cache.ts'
import { rowsWhere } from '../../columns/order.ts'
import { Timing, isWork } from '../../trace/model.ts'
import { enterTimes } from '../../trace/pick.ts'
import { scan, type Rows, type TraceSource } from '../../trace/source.ts'
import { resultOf, type BlockPass } from './block-pass.ts'

export interface Interval {
  readonly startNs: number
  readonly endNs: number
}

/** When the commands `[first, end)` ran, so that a question about some time reads only the blocks that matter. */
export interface CommandBlock {
  readonly first: number
  readonly end: number
  /** Commands that lack times by accident. Those whose timing the recorder skipped are not among them. */
  readonly untimed: number
  readonly skipped: number
  /** First and last enqueue of the commands that lack times for either reason, or null. */
  readonly untimedEnqueues: Interval | null
  /** Of the timed commands. The first is above the last if there are none. */
  readonly firstStartNs: number
  readonly lastStartNs: number
  readonly lastEndNs: number
  /** First START to last END of the kernels and transfers, or null. */
  readonly work: Interval | null
}

/** JSON has no infinity. */
const never = Number.MAX_SAFE_INTEGER

/** The rows of a block that have no times, and when each was enqueued. */
export function untimedRows(source: TraceSource, { startNs, first, length }: Rows<'commands', 'startNs'>) {
  const { call } = source.load('commands', ['call'], first, first + length)
  const rows = rowsWhere(length, (row) => !(startNs[row] >= 0))
  const calls = new Int32Array(rows.length).map((_, i) => call[rows[i]])
  return { rows, enqueuedNs: enterTimes(source, calls) }
}

function describeBlock(source: TraceSource, block: Rows<'commands', 'kind' | 'timing' | 'startNs' | 'endNs'>) {
  const { kind, timing, startNs, endNs, first, length } = block
  let [firstStartNs, lastStartNs, lastEndNs, workStartNs, workEndNs] = [never, -1, -1, never, -1]
  let [untimed, skipped] = [0, 0]
  for (let row = 0; row < length; row++) {
    const start = startNs[row]
    const end = endNs[row]
    if (timing[row] === Timing.skipped) skipped++
    else if (!(start >= 0)) untimed++
    if (start < firstStartNs) firstStartNs = start
    if (start > lastStartNs) lastStartNs = start
    if (end > lastEndNs) lastEndNs = end
    if (!isWork(kind[row])) continue
    if (start < workStartNs) workStartNs = start
    if (end > workEndNs) workEndNs = end
  }
  const work = workEndNs < 0 ? null : { startNs: workStartNs, endNs: workEndNs }
  const untimedEnqueues = untimed + skipped > 0 ? boundsOf(untimedRows(source, block).enqueuedNs) : null
  return { first, end: first + length, untimed, skipped, untimedEnqueues, firstStartNs, lastStartNs, lastEndNs, work }
}

function boundsOf(times: Float64Array): Interval | null {
  let [startNs, endNs] = [Infinity, -Infinity]
  for (let i = 0; i < times.length; i++) {
    if (times[i] < startNs) startNs = times[i]
    if (times[i] > endNs) endNs = times[i]
  }
  return startNs <= endNs ? { startNs, endNs } : null
}

export const commandBlocksPass: BlockPass<CommandBlock[]> = {
  name: 'command-blocks',
  *read(source) {
    const blocks: CommandBlock[] = []
    for (const rows of scan(source, 'commands', ['kind', 'timing', 'startNs', 'endNs'])) {
      blocks.push(describeBlock(source, rows))
      yield
    }
    return blocks
  },
}

export const commandBlocks = (source: TraceSource, remember: Remember): CommandBlock[] =>
  resultOf({ source, remember }, commandBlocksPass)

/** Whether something that lasts from `startNs` to `endNs` inclusive may lie in the range. */
export const touches = (bounds: Interval | null, range: Interval): boolean =>
  bounds !== null && bounds.startNs < range.endNs && bounds.endNs >= range.startNs
