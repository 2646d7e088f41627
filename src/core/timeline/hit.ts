import { firstAbove } from '../columns/order.ts'
import { axisHeight, lanePadding, type Band, type LaneBand } from './layout.ts'
import { bucketFor, labelOf, type Slice, type TimelineSource, type TimeRange, type Track } from './model.ts'
import { Scale, type Scene, type TrackData } from './paint/scene.ts'

/** How near the pointer must come to something thin, in pixels. */
const reach = 3

/** The short slices that share a bucket. */
export interface Crowd extends TimeRange {
  readonly track: Track
  readonly count: number
  /** By ink, 0 to 1. */
  readonly busy: readonly number[]
  readonly outlier: boolean
}

export interface Hit {
  readonly band: LaneBand
  /** In a crowd, its longest, placed at the start of the bucket; see `locate`. */
  readonly slice: Slice
  readonly tag: number
  readonly crowd?: Crowd
}

export function bandAt({ bands }: Scene, y: number): Band | undefined {
  return y < axisHeight ? undefined : bands.findLast((band) => y >= band.y && y < band.y + band.height)
}

function barHit(band: LaneBand, { bars, labels }: TrackData, bar: number): Hit {
  const label = labels[labelOf(bars.tag[bar])]
  const slice = { lane: band.key, id: bars.id[bar], startNs: bars.startNs[bar], endNs: bars.endNs[bar], label }
  return { band, slice, tag: bars.tag[bar] }
}

function bucketHit(band: LaneBand, data: TrackData, bucket: number): Hit {
  const { count, busy, longestNs, id, tag, outlierNs } = data.buckets!
  const startNs = data.startNs + bucket * data.bucketNs
  const label = data.labels[labelOf(tag[bucket])]
  const slice = { lane: band.key, id: id[bucket], startNs, endNs: startNs + longestNs[bucket], label }
  const crowd = {
    track: data.track,
    startNs,
    endNs: startNs + data.bucketNs,
    count: count[bucket],
    busy: busy.map((parts) => parts?.[bucket] ?? 0),
    outlier: longestNs[bucket] > outlierNs,
  }
  return { band, slice, tag: tag[bucket], crowd }
}

/** The bar under the pointer, or else the longest slice near it. */
export function hitAt(scene: Scene, x: number, y: number): Hit | null {
  const band = bandAt(scene, y)
  const scale = new Scale(scene.view, scene.width)
  if (!band?.lane || x < scale.left) return null
  const row = Math.floor((y - band.y - lanePadding) / band.rowHeight)
  const data = scene.tracks.get(band.tracks[Math.min(Math.max(row, 0), band.tracks.length - 1)])
  if (!data) return null
  const { bars, buckets, emphasized } = data
  const [fromNs, atNs, toNs] = [x - reach, x, x + reach].map((at) => scale.ns(at))
  const near: Hit[] = []
  for (let bar = firstAbove(bars.endNs, fromNs); bar < bars.id.length && bars.startNs[bar] < toNs; bar++) {
    if (scene.filtered && emphasized?.bars[bar] === 0) continue
    if (bars.startNs[bar] <= atNs && atNs < bars.endNs[bar]) return barHit(band, data, bar)
    near.push(barHit(band, data, bar))
  }
  const [first, last] = [fromNs, toNs].map((ns) => Math.floor((ns - data.startNs) / data.bucketNs))
  for (let bucket = first; buckets && bucket <= last; bucket++) {
    const hidden = scene.filtered && emphasized?.buckets[bucket] === 0
    if (buckets.count[bucket] > 0 && !hidden) near.push(bucketHit(band, data, bucket))
  }
  const lengthOf = ({ slice }: Hit) => slice.endNs - slice.startNs
  return near.reduce<Hit | null>((best, hit) => (best && lengthOf(best) >= lengthOf(hit) ? best : hit), null)
}

/** The time at x, or the edge of a bar if one is near. */
export function snappedTime(scene: Scene, x: number, y: number): number {
  const scale = new Scale(scene.view, scene.width)
  const hit = hitAt(scene, x, y)
  const edges = hit && !hit.crowd ? [hit.slice.startNs, hit.slice.endNs] : []
  return edges.find((ns) => Math.abs(scale.x(ns) - x) <= reach + 1) ?? Math.round(scale.ns(Math.max(x, scale.left)))
}

/** The exact times of a hit's slice, found by zooming in on its bucket until it is a bar. */
export async function locate(source: TimelineSource, { slice, crowd }: Hit): Promise<Slice> {
  if (!crowd) return slice
  let { startNs, endNs } = crowd
  while (endNs - startNs > 1) {
    const bucketNs = bucketFor((endNs - startNs) / 1024)
    const [data] = (await source.frame({ startNs, endNs, bucketNs, tracks: [crowd.track] })).tracks
    if (!data) break
    const { bars, buckets } = data
    const bar = bars.id.indexOf(slice.id)
    if (bar >= 0) return { ...slice, startNs: bars.startNs[bar], endNs: bars.endNs[bar] }
    const bucket = buckets?.id.findIndex((id, at) => id === slice.id && buckets.count[at] > 0) ?? -1
    if (bucket < 0 || data.bucketNs >= endNs - startNs) break
    startNs = data.startNs + bucket * data.bucketNs
    endNs = startNs + data.bucketNs
  }
  return { ...slice, startNs, endNs: startNs + slice.endNs - slice.startNs }
}
