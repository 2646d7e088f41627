import { firstAbove } from '../../columns/order.ts'

const reach = 4

/** The last index below `length` of ascending `values` whose value is at most `limit`, or -1. Quick when it is `near`. */
export function lastAtMost(values: ArrayLike<number>, limit: number, near: number, length: number): number {
  const from = Math.max(near - reach, 0)
  const to = Math.min(near + reach, length)
  const isNear = from < to && values[from] <= limit && (to === length || values[to] > limit)
  return firstAbove(values, limit, isNear ? from : 0, isNear ? to : length) - 1
}
