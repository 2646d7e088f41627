import { firstAbove } from '../../columns/order.ts'
import { bytesOf } from '../../columns/table.ts'
import { type Activity, timeByState } from './activity.ts'
import type { Interval } from './figures.ts'

// A stored activity from which a range's figures cost a few pages, however long the range and the run are.

export interface PageSummary {
  readonly startNs: number
  /** The time that the page spends in each state that occurs in it. */
  readonly totals: readonly (readonly [state: number, ns: number])[]
}

export interface Page extends PageSummary {
  /** The times, then the states. */
  readonly bytes: Uint8Array
}

const bytesPerStep = 9

export function* pagesOf(activity: Activity, steps = 1 << 14): Generator<Page> {
  const { times, states } = activity
  for (let first = 0; first < times.length; first += steps) {
    const end = Math.min(first + steps, times.length)
    const bytes = new Uint8Array((end - first) * bytesPerStep)
    bytes.set(bytesOf(times.subarray(first, end)))
    bytes.set(states.subarray(first, end), (end - first) * 8)
    const totals = [...timeByState(activity, times[first], times[end] ?? Infinity).entries()]
    yield { startNs: times[first], totals: totals.filter(([, ns]) => ns > 0), bytes }
  }
}

/**
 * An activity that gives the same figures for this range as the whole one, and the same totals between any two of
 * `moments`. The pages that hold those are real, as are the ones about each end of the range, since they say where work
 * begins and ends. The others keep only their totals, as one step for each state.
 */
export function condensedActivity(
  pages: readonly PageSummary[],
  read: (page: number) => Uint8Array,
  range: Interval,
  moments: readonly Float64Array[] = [],
): Activity {
  const starts = Float64Array.from(pages, ({ startNs }) => startNs)
  const pageAt = (ns: number) => firstAbove(starts, ns) - 1
  const ends = [range.startNs, range.endNs].map((ns) => pageAt(Math.round(ns)))
  // The last page ends with the step to idle, which its totals lack.
  const real = new Set([...ends.flatMap((page) => [page - 1, page, page + 1]), pages.length - 1])
  for (const times of moments) for (const ns of times) real.add(pageAt(ns))

  const parts = pages.map(({ startNs, totals }, page) => (real.has(page) ? read(page) : { startNs, totals }))
  const stepsOf = (part: (typeof parts)[number]) => ('totals' in part ? part.totals.length : part.length / bytesPerStep)
  const times = new Float64Array(parts.reduce((steps, part) => steps + stepsOf(part), 0))
  const states = new Uint8Array(times.length)
  let step = 0
  for (const part of parts) {
    if ('totals' in part) {
      let time = part.startNs
      for (const [state, ns] of part.totals) {
        times[step] = time
        states[step++] = state
        time += ns
      }
      continue
    }
    bytesOf(times).set(part.subarray(0, stepsOf(part) * 8), step * 8)
    states.set(part.subarray(stepsOf(part) * 8), step)
    step += stepsOf(part)
  }
  return { times, states, ...range }
}
