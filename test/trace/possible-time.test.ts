import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { boundedUnion, PossibleTime } from '../../src/core/analysis/figures/possible-time.ts'

const pairs = fc.array(fc.tuple(fc.nat(12), fc.integer({ min: 1, max: 4 })), { maxLength: 80, size: 'max' })
const bounds = fc.integer({ min: 1, max: 10 })

function added(intervals, most) {
  const time = new PossibleTime(most)
  for (const { startNs, endNs } of intervals) time.add(startNs, endNs)
  return time.intervals()
}

/** Sees all intervals at once, and closes ever wider gaps until few enough parts are left. */
function slowly(intervals, most) {
  for (let closedNs = 0; ; closedNs++) {
    const parts = []
    for (const { startNs, endNs } of intervals.toSorted((a, b) => a.startNs - b.startNs)) {
      const last = parts.at(-1)
      if (last && startNs - last.endNs <= closedNs) last.endNs = Math.max(last.endNs, endNs)
      else parts.push({ startNs, endNs })
    }
    if (parts.length <= most) return parts
  }
}

test('closing gaps on the way gives what closing them at the end would', async () => {
  await fc.assert(
    fc.property(pairs, bounds, (steps, most) => {
      let nowNs = 0
      const intervals = steps.map(([gapNs, lengthNs]) => ({ startNs: (nowNs += gapNs), endNs: (nowNs += lengthNs) }))
      expect(added(intervals, most)).toEqual(slowly(intervals, most))
    }),
  )
})

test('in any order, the parts are few and apart, and cover all that was added', async () => {
  await fc.assert(
    fc.property(pairs, bounds, (places, most) => {
      const intervals = places.map(([at, lengthNs]) => ({ startNs: at * at, endNs: at * at + lengthNs }))
      const parts = added(intervals, most)
      const isCovered = (one) => parts.some(({ startNs, endNs }) => startNs <= one.startNs && endNs >= one.endNs)
      expect(parts.length).toBeLessThanOrEqual(most)
      expect(parts.filter(({ startNs }, i) => i > 0 && startNs <= parts[i - 1].endNs)).toEqual([])
      expect(intervals.filter((one) => !isCovered(one))).toEqual([])
    }),
  )
})

test('a union of several queues keeps the widest gaps of the whole, whichever queue comes first', async () => {
  const spread = fc.array(fc.tuple(fc.nat(500), fc.integer({ min: 1, max: 20 })), { maxLength: 80, size: 'max' })
  await fc.assert(
    fc.property(spread, bounds, (places, most) => {
      const intervals = places.map(([startNs, lengthNs]) => ({ startNs, endNs: startNs + lengthNs }))
      expect(boundedUnion(intervals, most)).toEqual(slowly(intervals, most))
    }),
  )
})
