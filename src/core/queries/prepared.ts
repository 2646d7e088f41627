import { condensedActivity, type PageSummary, pagesOf } from '../analysis/figures/activity-pages.ts'
import { activityOf, workByDevice } from '../analysis/figures/activity.ts'
import { figuresGiven, type Interval, untimedByDevice } from '../analysis/figures/figures.ts'
import type { Figures } from '../run/summary.ts'
import { doubtIn, type Windows, windowsOf } from '../analysis/figures/untimed.ts'
import { rowsWhere } from '../columns/order.ts'
import { bytesOf } from '../columns/table.ts'
import { type Grouping, groupings, type Statistics } from './statistics-model.ts'
import { quickStatisticsOf } from './statistics.ts'
import type { ByteCache } from '../byte-cache.ts'
import type { Trace } from '../trace/model.ts'
import { defaultScope, type Scope, wholeRun } from '../trace/scope.ts'

// What a large run keeps in the library, so that its statistics and a range's figures need none of its columns.

const indexKey = 'activity/index'
const pageKey = (device: number, page: number) => `activity/${device}/${page}`
const untimedKey = (device: number) => `activity/${device}/untimed`
const statisticsKey = (scope: Scope, by: Grouping) => `statistics/${JSON.stringify([scope, by])}`

const encoded = (value: unknown) => new TextEncoder().encode(JSON.stringify(value))
const decoded = <Value>(bytes?: Uint8Array | null) =>
  bytes ? (JSON.parse(new TextDecoder().decode(bytes)) as Value) : undefined

/** Five columns of one length: when each was enqueued, then its `Windows`. */
function packUntimed(trace: Trace, untimed: Uint32Array): Uint8Array {
  const { from, to, kind, queue } = windowsOf(trace, untimed)
  const enqueuedNs = Float64Array.from(untimed, (command) => trace.calls.enterNs[trace.commands.call[command]])
  const packed = new Float64Array(5 * untimed.length)
  for (const [i, column] of [enqueuedNs, from, to, kind, queue].entries()) packed.set(column, i * untimed.length)
  return bytesOf(packed)
}

/** Of the untimed commands that were enqueued in the range. */
function windowsIn(bytes: Uint8Array | undefined | null, { startNs, endNs }: Interval): Windows {
  // The copy aligns the numbers.
  const packed = new Float64Array(new Uint8Array(bytes ?? []).buffer)
  const count = packed.length / 5
  const rows = rowsWhere(count, (row) => packed[row] >= startNs && packed[row] < endNs)
  const [from, to, kind, queue] = [1, 2, 3, 4].map((column) =>
    new Float64Array(rows.length).map((_, i) => packed[column * count + rows[i]]),
  )
  return { from, to, kind, queue }
}

/** Does nothing the second time. */
export function prepareAnswers(cache: ByteCache, trace: Trace): void {
  if (cache.get(indexKey)) return
  const scope = defaultScope(trace)
  for (const by of groupings) cache.put(statisticsKey(scope, by), encoded(quickStatisticsOf(trace, scope, by)))

  // A disk that fills up on the way drops some.
  let whole = true
  const put = (key: string, bytes: Uint8Array) => {
    cache.put(key, bytes)
    whole &&= Boolean(cache.get(key))
  }
  untimedByDevice(trace, wholeRun).forEach((untimed, device) => {
    if (untimed.length > 0) put(untimedKey(device), packUntimed(trace, untimed))
  })
  const index = workByDevice(trace).map((work, device) =>
    Array.from(pagesOf(activityOf(trace, work)), ({ bytes, ...summary }, page) => {
      put(pageKey(device, page), bytes)
      return summary
    }),
  )
  if (whole) cache.put(indexKey, encoded(index))
}

export const preparedStatistics = (cache: ByteCache, scope: Scope, by: Grouping): Statistics | undefined =>
  decoded(cache.get(statisticsKey(scope, by)))

export function preparedFigures(cache: ByteCache, trace: Trace, range: Interval): Figures[] | undefined {
  return decoded<PageSummary[][]>(cache.get(indexKey))?.map((pages, device) => {
    const windows = windowsIn(cache.get(untimedKey(device)), range)
    const read = (page: number) => cache.get(pageKey(device, page))!
    const activity = condensedActivity(pages, read, range, [windows.from, windows.to])
    return figuresGiven(trace, device, activity, doubtIn(trace, activity, windows), range)
  })
}
