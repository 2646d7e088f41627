import type { Device } from 'queuescope'

export const multiplier = 1664525
const increment = 1013904223

/** The host's `advance` of random.h: any number of rounds is one multiplication and one addition. */
export function advancer(rounds: number): (state: number) => number {
  let [times, plus] = [1, 0]
  for (let round = 0; round < rounds; round++) {
    times = Math.imul(times, multiplier)
    plus = (Math.imul(plus, multiplier) + increment) | 0
  }
  return (state) => (Math.imul(state, times) + plus) >>> 0
}

export const temper = (state: number): number => (state ^ (state >>> 15)) >>> 0

/**
 * The rounds that take `ratio` times as long as moving the 4-byte result, on a GPU whose link is in proportion to its
 * size (132 compute units to 50 GB/s). It comes from the device's size and not from a trial, so that every run on one
 * device does the same work and runs can be compared.
 */
export function roundsFor(device: Device, ratio: number): number {
  return Math.max(1, Math.round(ratio * (device.type === 'cpu' ? 2 : 8 * device.computeUnits)))
}
