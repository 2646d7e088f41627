// Each track is a binary tree of tiles. A tile of level n covers 2^n aligned nanoseconds. One that holds few enough
// slices is a leaf and lists them. Any other holds `Bins` of `tileBuckets` buckets, and has two children.
// So a query stops at the first tiles that are fine enough, and reads a number of bytes that follows its pixels.
// A slice that crosses tiles is in each of them.
// Times are most of a leaf's bytes. Where its slices lie close together in their table, it leaves their times out, and
// a reader takes them from the block or two that hold them.

import { cutBit, maxInks } from '../model.ts'
import type { Bins, SliceSink } from './bins.ts'
import type { VarintReader, VarintWriter } from './varint.ts'

export const tileBucketBits = 8
export const tileBuckets = 2 ** tileBucketBits

/** A tile is four numbers in the directory: its page, its offset there, and its children. */
export const tileWords = 4
/** In place of a child or root that has no slices. */
export const noTile = -1
/** In place of both children. */
export const leafMark = -2
/** In place of the right child of a leaf that has no times. */
export const idsOnlyMark = -3

/** The table that a track's ids index. */
export type SliceTable = 'commands' | 'calls'

export type ReadTimes = (table: SliceTable, ids: Uint32Array) => { startNs: Float64Array; endNs: Float64Array }

/** `slices` has four numbers for each: start, end, id, tag. */
export function writeSlices(writer: VarintWriter, slices: ArrayLike<number>, count: number): void {
  writer.reserve(count * 4 + 1)
  writer.write(count)
  let endNs = 0
  let id = 0
  for (let at = 0; at < count * 4; at += 4) {
    writer.write(slices[at] - endNs)
    endNs = slices[at + 1]
    writer.write(endNs - slices[at])
    writer.writeSigned(slices[at + 2] - id)
    id = slices[at + 2]
    writer.write(slices[at + 3])
  }
}

export function readSlices(reader: VarintReader, sink: SliceSink, fromNs: number, toNs: number): void {
  let endNs = 0
  let id = 0
  for (let left = reader.read(); left > 0; left--) {
    const startNs = endNs + reader.read()
    if (startNs >= toNs) return
    endNs = startNs + reader.read()
    id += reader.readSigned()
    sink.add(startNs, endNs, id, reader.read(), fromNs, toNs)
  }
}

/** A track's first slice in a leaf may have been cut by one outside it, so its start is kept. */
export function writeIds(writer: VarintWriter, slices: ArrayLike<number>, count: number): void {
  writer.reserve(count * 2 + 2)
  writer.write(count)
  writer.write(slices[0])
  let id = 0
  for (let at = 0; at < count * 4; at += 4) {
    writer.writeSigned(slices[at + 2] - id)
    id = slices[at + 2]
    writer.write(slices[at + 3])
  }
}

/** The slices that were given to `writeIds`. */
export function readIds(reader: VarintReader, timesOf: (ids: Uint32Array) => ReturnType<ReadTimes>): Float64Array {
  const ids = new Uint32Array(reader.read())
  const slices = new Float64Array(ids.length * 4)
  let cutAtNs = reader.read()
  for (let slice = 0, id = 0; slice < ids.length; slice++) {
    slices[slice * 4 + 2] = ids[slice] = id += reader.readSigned()
    slices[slice * 4 + 3] = reader.read()
  }
  const { startNs, endNs } = timesOf(ids)
  for (let slice = 0; slice < ids.length; slice++) {
    slices[slice * 4] = slices[slice * 4 + 3] & cutBit ? cutAtNs : startNs[slice]
    slices[slice * 4 + 1] = cutAtNs = endNs[slice]
  }
  return slices
}

const hasCount = 1 << maxInks

/** For each bucket, bits that say which of its numbers follow; then the bars. */
export function writeBins(writer: VarintWriter, { length, busy, count, longestNs, id, tag, bars }: Bins): void {
  writer.reserve(length * (maxInks + 5))
  let lastId = 0
  for (let bucket = 0; bucket < length; bucket++) {
    let present = count[bucket] > 0 ? hasCount : 0
    for (let ink = 0; ink < maxInks; ink++) if (busy[bucket * maxInks + ink] > 0) present |= 1 << ink
    writer.write(present)
    for (let ink = 0; ink < maxInks; ink++) if (present & (1 << ink)) writer.write(busy[bucket * maxInks + ink])
    if (count[bucket] === 0) continue
    writer.write(count[bucket])
    writer.write(longestNs[bucket])
    writer.writeSigned(id[bucket] - lastId)
    lastId = id[bucket]
    writer.write(tag[bucket])
  }
  writeSlices(writer, bars, bars.length / 4)
}

/** Adds a tile's bins to `bins`, whose buckets must be as wide or wider. */
export function readBins(reader: VarintReader, startNs: number, lengthNs: number, bins: Bins): void {
  const step = lengthNs / tileBuckets / bins.bucketNs
  const first = (startNs - bins.startNs) / bins.bucketNs
  let id = 0
  for (let source = 0; source < tileBuckets; source++) {
    const present = reader.read()
    if (present === 0) continue
    const bucket = Math.floor(first + source * step)
    const inside = bucket >= 0 && bucket < bins.length
    for (let ink = 0; ink < maxInks; ink++) {
      if (!(present & (1 << ink))) continue
      const busyNs = reader.read()
      if (inside) bins.busy[bucket * maxInks + ink] += busyNs
    }
    if (!(present & hasCount)) continue
    const count = reader.read()
    const longestNs = reader.read()
    id += reader.readSigned()
    const tag = reader.read()
    if (inside) bins.tally(bucket, count, longestNs, id, tag)
  }
  readSlices(reader, bins, Math.max(startNs, bins.startNs), Math.min(startNs + lengthNs, bins.endNs))
}
