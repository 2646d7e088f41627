import { quantile } from 'simple-statistics'
import type { Bins } from './index/bins.ts'
import type { IndexHead, TrackIndex } from './index/track-index.ts'
import {
  fullBucket,
  labelOf,
  lanesOf,
  maxInks,
  Starts,
  type Bars,
  type Buckets,
  type Frame,
  type FrameRequest,
  type Slice,
  type StepRequest,
  type Lane,
  type TimelineInfo,
  type TimelineSource,
  type TimeRange,
  type Track,
} from './model.ts'

/** The part of a timeline that is plain JSON. */
export interface TimelineHead {
  readonly info: TimelineInfo
  readonly labels: readonly string[]
  readonly index: IndexHead
}

/** Several times the longest slice of nine buckets in ten. Where few buckets are crowded, nothing is hidden. */
function outlierLimit({ count, longestNs, length }: Bins): number {
  const sample: number[] = []
  let crowded = 0
  for (let bucket = 0; bucket < length; bucket++) {
    if (count[bucket] > 1 && (crowded++ < 32 || crowded % 8 === 0)) sample.push(longestNs[bucket])
  }
  return sample.length < 16 ? Infinity : 6 * Math.max(quantile(sample, 0.9), 1)
}

function bucketsOf(bins: Bins, detailed = false): Buckets | null {
  const { length, bucketNs, busy: busyNs, count, longestNs, id, tag } = bins
  const busy = Array<Uint8Array | null>(maxInks).fill(null)
  const starts = new Uint8Array(length)
  const outlierNs = outlierLimit(bins)
  let empty = true
  for (let bucket = 0; bucket < length; bucket++) {
    for (let ink = 0; ink < maxInks; ink++) {
      const part = busyNs[bucket * maxInks + ink] / bucketNs
      if (part > 0) (busy[ink] ??= new Uint8Array(length))[bucket] = Math.max(Math.round(part * fullBucket), 1)
    }
    if (count[bucket] === 0) continue
    starts[bucket] = longestNs[bucket] > outlierNs ? Starts.outlier : Starts.slices
    empty = false
  }
  if (empty && !busy.some(Boolean)) return null
  return detailed ? { busy, starts, detail: { busyNs, count, longestNs, id, tag } } : { busy, starts }
}

function barsOf({ bars }: Bins): Bars {
  const column = <Column extends Float64Array | Uint32Array>(values: Column, field: number): Column => {
    for (let bar = 0; bar < values.length; bar++) values[bar] = bars[bar * 4 + field]
    return values
  }
  const count = bars.length / 4
  return {
    startNs: column(new Float64Array(count), 0),
    endNs: column(new Float64Array(count), 1),
    id: column(new Uint32Array(count), 2),
    tag: column(new Uint32Array(count), 3),
  }
}

/** A trace's lanes and their index. */
export class Timeline {
  readonly info: TimelineInfo
  readonly labels: readonly string[]
  readonly index: TrackIndex

  constructor(info: TimelineInfo, labels: readonly string[], index: TrackIndex) {
    this.info = info
    this.labels = labels
    this.index = index
  }

  /** Costs time and memory in proportion to tracks times buckets, whatever the size of the run. */
  frame(request: FrameRequest): Frame {
    const { startNs, endNs } = request
    const labels: Record<number, string> = {}
    const noteLabels = (tags: Uint32Array) => {
      for (let i = 0; i < tags.length; i++) {
        if (i === 0 || tags[i] !== tags[i - 1]) labels[labelOf(tags[i])] = this.labels[labelOf(tags[i])]
      }
    }
    const known = request.tracks.filter((track) => track < this.index.head.roots.length)
    const tracks = known.map((track) => {
      const bins = this.index.bins(track, startNs, endNs, request.bucketNs)
      const [bars, buckets] = [barsOf(bins), bucketsOf(bins, request.detailed)]
      noteLabels(bars.tag)
      if (buckets?.detail) noteLabels(buckets.detail.tag)
      return { track, startNs: bins.startNs, bucketNs: bins.bucketNs, bars, buckets }
    })
    return { startNs, endNs, bucketNs: request.bucketNs, tracks, labels }
  }

  /** With only the lanes and rows that are in use in a range. Packing it leaves out all that lies outside. */
  within(range: TimeRange): Timeline {
    const isUsed = (track: Track) => {
      let [used, passed] = [false, false]
      const add = (startNs: number, endNs: number) => {
        passed ||= startNs >= range.endNs
        used ||= !passed && (startNs >= range.startNs || endNs > range.startNs)
      }
      this.index.scan(track, range.startNs, 1, { add }, () => used || passed)
      return used
    }
    const usedRows = ({ rows, union, unmeasured = [] }: Lane) => {
      const used = rows.filter(isUsed)
      const isUnmeasured = unmeasured.some(({ startNs, endNs }) => startNs < range.endNs && endNs > range.startNs)
      return used.length === 0 && isUnmeasured ? [union] : used
    }
    const groups = this.info.groups.map((group) => ({
      ...group,
      lanes: group.lanes
        .map((lane) => ({ ...lane, rows: usedRows(lane) }))
        .filter(({ rows, memory }) => rows.length > 0 || memory),
    }))
    const { startNs, endNs } = range
    const info = {
      ...this.info,
      groups: groups.filter(({ lanes }) => lanes.some(({ rows }) => rows.length > 0)),
      range: { startNs, endNs },
    }
    return new Timeline(info, this.labels, this.index)
  }

  step(request: StepRequest): Slice | null {
    const { lane, direction } = request
    const beyond = (endNs: number, id: number, mark: { endNs: number; id: number }) =>
      direction * (endNs - mark.endNs || id - mark.id) > 0
    let best: Slice | null = null
    for (const track of lanesOf(this.info).find(({ key }) => key === lane)?.rows ?? []) {
      let found = false
      const add = (startNs: number, endNs: number, id: number, tag: number) => {
        if (!beyond(endNs, id, request)) return
        found = true
        if (!best || !beyond(endNs, id, best)) best = { lane, id, startNs, endNs, label: this.labels[labelOf(tag)] }
      }
      this.index.scan(track, request.endNs, direction, { add }, () => found)
    }
    return best
  }
}

export function localSource(timeline: Timeline): TimelineSource {
  return { frame: async (request) => timeline.frame(request), step: async (request) => timeline.step(request) }
}
