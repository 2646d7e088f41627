import type { BandwidthPoint, Calibration } from '../../run/model.ts'

/** Without a calibration: a few microseconds of latency match this many bytes on any link of 10 GB/s or more. */
const usuallySmallBytes = 32 * 1024

export const bestBandwidth = (points: readonly BandwidthPoint[]): number =>
  points.reduce((best, { bytes, durationNs }) => (durationNs > 0 ? Math.max(best, bytes / durationNs) : best), 0)

/** The size up to which latency takes longer than the bytes do. */
export function smallBytesOf(calibration: Calibration | undefined): number {
  const points = calibration?.toDevice.pinned ?? []
  if (points.length < 2) return usuallySmallBytes
  return Math.min(...points.map(({ durationNs }) => durationNs)) * bestBandwidth(points)
}
