import { firstAbove } from '../columns/order.ts'
import { axisHeight, lanePadding, type Band, type LaneBand } from './layout.ts'
import {
  bucketFor,
  labelOf,
  maxInks,
  Starts,
  type Slice,
  type TimelineSource,
  type TimeRange,
  type Track,
} from './model.ts'
import { Scale, tracksByNumber, type Scene, type TrackData } from './paint/scene.ts'
import { lengthOf } from './viewport.ts'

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

function bucketHit(band: LaneBand, data: TrackData, bucket: number, starts: number | undefined): Hit {
  const { count, busyNs, longestNs, id, tag } = data.buckets!.detail!
  const startNs = data.startNs + bucket * data.bucketNs
  const label = data.labels[labelOf(tag[bucket])]
  const slice = { lane: band.key, id: id[bucket], startNs, endNs: startNs + longestNs[bucket], label }
  const busy = Array.from(busyNs.subarray(bucket * maxInks, (bucket + 1) * maxInks), (ns) => ns / data.bucketNs)
  const endNs = startNs + data.bucketNs
  const crowd = { track: data.track, startNs, endNs, count: count[bucket], busy, outlier: starts === Starts.outlier }
  return { band, slice, tag: tag[bucket], crowd }
}

/** The row at a point, and the times within reach of it. */
function aimAt(scene: Scene, x: number, y: number) {
  const band = bandAt(scene, y)
  const scale = new Scale(scene.view, scene.width)
  if (!band?.lane || x < scale.left) return null
  const row = Math.floor((y - band.y - lanePadding) / band.rowHeight)
  const data = scene.tracks.get(band.tracks[Math.min(Math.max(row, 0), band.tracks.length - 1)])
  return data && { band, data, atNs: scale.ns(x), startNs: scale.ns(x - reach), endNs: scale.ns(x + reach) }
}

type Aim = NonNullable<ReturnType<typeof aimAt>>

function barsNear({ band, data, startNs, endNs }: Aim, filtered = false): Hit[] {
  const { bars, emphasized } = data
  const near: Hit[] = []
  for (let bar = firstAbove(bars.endNs, startNs); bars.startNs[bar] < endNs; bar++) {
    if (!filtered || emphasized?.bars[bar] !== 0) near.push(barHit(band, data, bar))
  }
  return near
}

async function crowdsNear(source: TimelineSource, { band, data, startNs, endNs }: Aim, filtered = false) {
  const { track, bucketNs, buckets, emphasized } = data
  const placeOf = (ns: number) => Math.floor((ns - data.startNs) / bucketNs)
  if (!buckets?.starts.subarray(Math.max(placeOf(startNs), 0), Math.max(placeOf(endNs) + 1, 0)).some(Boolean)) return []
  const frame = await source.frame({ startNs, endNs, bucketNs, tracks: [track], detailed: true })
  const close = tracksByNumber(frame).get(track)
  if (!close?.buckets) return []
  return [...close.buckets.starts].flatMap((starts, bucket) => {
    const shown = placeOf(close.startNs) + bucket
    const hidden = starts === Starts.nothing || (filtered && emphasized?.buckets[shown] === 0)
    // Only the wider frame knows what stands out.
    return hidden ? [] : [bucketHit(band, close, bucket, buckets.starts[shown])]
  })
}

/** The bar under the pointer, or else the longest slice near it. */
export async function hitAt(source: TimelineSource, scene: Scene, x: number, y: number): Promise<Hit | null> {
  const aim = aimAt(scene, x, y)
  if (!aim) return null
  const bars = barsNear(aim, scene.filtered)
  const under = bars.find(({ slice }) => slice.startNs <= aim.atNs && aim.atNs < slice.endNs)
  if (under) return under
  const near = [...bars, ...(await crowdsNear(source, aim, scene.filtered))]
  return near.reduce<Hit | null>(
    (best, hit) => (best && lengthOf(best.slice) >= lengthOf(hit.slice) ? best : hit),
    null,
  )
}

/** The time at x, or the edge of a bar if one is near. */
export function snappedTime(scene: Scene, x: number, y: number): number {
  const scale = new Scale(scene.view, scene.width)
  const aim = aimAt(scene, x, y)
  const edges = (aim ? barsNear(aim, scene.filtered) : []).flatMap(({ slice }) => [slice.startNs, slice.endNs])
  const offBy = (ns: number) => Math.abs(scale.x(ns) - x)
  const [nearest] = edges.filter((ns) => offBy(ns) <= reach).sort((a, b) => offBy(a) - offBy(b))
  return nearest ?? Math.round(scale.ns(Math.max(x, scale.left)))
}

/** The exact times of a hit's slice, found by zooming in on its bucket until it is a bar. */
export async function locate(source: TimelineSource, { slice, crowd }: Hit): Promise<Slice> {
  if (!crowd) return slice
  let { startNs, endNs } = crowd
  while (endNs - startNs > 1) {
    const bucketNs = bucketFor((endNs - startNs) / 1024)
    const [data] = (await source.frame({ startNs, endNs, bucketNs, tracks: [crowd.track], detailed: true })).tracks
    if (!data) break
    const { bars, buckets } = data
    const bar = bars.id.indexOf(slice.id)
    if (bar >= 0) return { ...slice, startNs: bars.startNs[bar], endNs: bars.endNs[bar] }
    const bucket = buckets?.detail?.id.findIndex((id, at) => id === slice.id && buckets.starts[at] > 0) ?? -1
    if (bucket < 0 || data.bucketNs >= endNs - startNs) break
    startNs = data.startNs + bucket * data.bucketNs
    endNs = startNs + data.bucketNs
  }
  return { ...slice, startNs, endNs: startNs + slice.endNs - slice.startNs }
}
