import { firstAbove } from '../columns/order.ts'
import { bytesOf } from '../columns/table.ts'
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
 * An activity that gives the same figures for this range as the whole one. The pages about each end of the range are
 * real, since they say where work begins and ends. Those between keep only their totals, as one step for each state.
 */
export function condensedActivity(
  pages: readonly PageSummary[],
  read: (page: number) => Uint8Array,
  range: Interval,
): Activity {
  const starts = Float64Array.from(pages, ({ startNs }) => startNs)
  const [first, last] = [range.startNs, range.endNs].map((ns) => firstAbove(starts, Math.round(ns)) - 1)
  const times: number[] = []
  const states: number[] = []
  for (let page = Math.max(first - 1, 0); page <= Math.min(last + 1, pages.length - 1); page++) {
    if (page > first + 1 && page < last - 1) {
      let time = pages[page].startNs
      for (const [state, ns] of pages[page].totals) {
        times.push(time)
        states.push(state)
        time += ns
      }
      continue
    }
    // The copy aligns the times.
    const bytes = new Uint8Array(read(page))
    const steps = bytes.length / bytesPerStep
    for (const time of new Float64Array(bytes.buffer, 0, steps)) times.push(time)
    for (const state of bytes.subarray(steps * 8)) states.push(state)
  }
  return { times: Float64Array.from(times), states: Uint8Array.from(states), ...range }
}
