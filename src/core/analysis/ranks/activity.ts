import { isWork, Timing } from '../../trace/model.ts'
import { hostsOfRanks, recordedRanks } from '../../trace/ranks.ts'
import { scan, type TraceSource } from '../../trace/source.ts'
import { untimedRows } from '../figures/command-blocks.ts'
import type { Interval } from '../figures/figures.ts'
import { rankPlacesOfQueues } from './work.ts'

/** A cell in which the recorder left commands untimed. */
export const untimedCell = -1

export interface RankRow {
  readonly rank: number
  readonly host: string | null
  /** For each column, the percentage of its time that the rank's kernels and transfers took, or `untimedCell`. */
  readonly busy: readonly number[]
  /** For each column, a command that ran in it, or -1. */
  readonly commands: readonly number[]
}

/** Ranks against time, in columns of equal length. */
export interface RankActivity extends Interval {
  readonly rows: readonly RankRow[]
}

const mostColumns = 240
/** The result is JSON, and is sent to the window. */
const mostCells = 1 << 16

export function rankActivityOf(source: TraceSource, { startNs: fromNs, endNs: toNs }: Interval): RankActivity {
  const { header } = source
  const ranks = toNs > fromNs ? recordedRanks(header) : []
  const columns = Math.max(Math.min(mostColumns, Math.floor(mostCells / ranks.length)), 32)
  const placeOf = rankPlacesOfQueues(header, ranks)
  const perNs = columns / (toNs - fromNs)
  const busy = new Float64Array(ranks.length * columns)
  const commands = new Int32Array(busy.length).fill(-1)
  const untimed = new Uint8Array(busy.length)
  for (const block of ranks.length > 0
    ? scan(source, 'commands', ['kind', 'queue', 'timing', 'startNs', 'endNs'])
    : []) {
    const { kind, queue, timing, startNs, endNs, first, length } = block
    for (let row = 0; row < length; row++) {
      const base = placeOf[queue[row]] * columns
      if (base < 0 || !isWork(kind[row]) || !(startNs[row] < toNs && endNs[row] >= fromNs)) continue
      const from = Math.max((startNs[row] - fromNs) * perNs, 0)
      const to = Math.min((endNs[row] - fromNs) * perNs, columns)
      for (let column = Math.floor(from); column < to; column++) {
        busy[base + column] += Math.min(to, column + 1) - Math.max(from, column)
        if (commands[base + column] < 0) commands[base + column] = first + row
      }
    }
    if (!timing.includes(Timing.skipped)) continue
    const { rows, enqueuedNs } = untimedRows(source, block)
    rows.forEach((row, i) => {
      const [place, column] = [placeOf[queue[row]], Math.floor((enqueuedNs[i] - fromNs) * perNs)]
      if (place >= 0 && column >= 0 && column < columns) untimed[place * columns + column] = 1
    })
  }
  const hosts = hostsOfRanks(header)
  const percentOf = (cell: number) =>
    untimed[cell] ? untimedCell : Math.min(Math.max(Math.round(100 * busy[cell]), Number(commands[cell] >= 0)), 100)
  const rows = ranks.map((rank, place) => ({
    rank,
    host: hosts.get(rank)!,
    busy: Array.from({ length: columns }, (_, column) => percentOf(place * columns + column)),
    commands: [...commands.subarray(place * columns, (place + 1) * columns)],
  }))
  return { startNs: fromNs, endNs: toNs, rows }
}
