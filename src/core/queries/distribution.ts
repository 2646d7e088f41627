import { quickselect } from 'simple-statistics'
import type { Histogram } from './statistics-model.ts'

const maxBins = 32
const goldenRatio = 0.6180339887498949

/**
 * One place in the given stretch, of `stretches` equal ones that make up `[0, length)`. Where it lies in the stretch
 * varies, as a sample at a fixed step would see a single phase of a program's loop.
 */
export function jitteredPlace(stretch: number, stretches: number, length: number): number {
  const from = Math.floor((stretch * length) / stretches)
  const to = Math.floor(((stretch + 1) * length) / stretches)
  return from + Math.floor((to - from) * ((stretch * goldenRatio) % 1))
}

/** The lower quartile, median and upper quartile, interpolated linearly. Reorders `values`, which are not empty. */
export function quartilesOf(values: Float64Array): number[] {
  const last = values.length - 1
  let settled = -1
  const ranked = (rank: number) => {
    // Ranks ascend, so each selection leaves the next one only the values above it.
    if (rank > settled) quickselect(values as unknown as number[], rank, settled + 1, last)
    settled = Math.max(settled, rank)
    return values[rank]
  }
  return [0.25, 0.5, 0.75].map((fraction) => {
    const place = last * fraction
    const below = ranked(Math.floor(place))
    return below + (ranked(Math.ceil(place)) - below) * (place % 1)
  })
}

/** Of `count` durations between `minNs` and `maxNs`, given all of them or an even sample. */
export function histogramOf(sample: Float64Array, count: number, minNs: number, maxNs: number): Histogram {
  // A logarithmic axis has no zero, so zeros join the first bin.
  const lowNs = Math.max(minNs, 1)
  const bins = Math.max(1, Math.min(maxBins, Math.ceil(2 * Math.sqrt(count)), maxNs - lowNs))
  const logWidth = Math.log(Math.max(maxNs, lowNs) / lowNs) / bins
  const edgesNs = Array.from({ length: bins + 1 }, (_, edge) => lowNs * Math.exp(edge * logWidth))
  edgesNs[bins] = Math.max(maxNs, lowNs)

  const found = new Uint32Array(bins)
  for (let i = 0; i < sample.length; i++) {
    found[sample[i] > lowNs ? Math.min(bins - 1, Math.floor(Math.log(sample[i] / lowNs) / logWidth)) : 0]++
  }
  const counts = Array.from(found, (inBin) => Math.round((inBin * count) / sample.length))
  // A sample can miss the extremes, which are known.
  for (const bin of [0, bins - 1]) counts[bin] = Math.max(1, counts[bin])
  return { edgesNs, counts }
}
