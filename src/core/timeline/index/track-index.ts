import QuickLRU from 'quick-lru'
import type { Track } from '../model.ts'
import { Bins, type SliceSink } from './bins.ts'
import {
  idsOnlyMark,
  leafMark,
  noTile,
  readBins,
  readIds,
  readSlices,
  tileBuckets,
  tileWords,
  type ReadTimes,
} from './tiles.ts'
import type { TrackRoot } from './track-writer.ts'
import { VarintReader } from './varint.ts'

/** The part of an index that is plain JSON. */
export interface IndexHead {
  readonly rootLevel: number
  readonly roots: readonly TrackRoot[]
  /** Tiles of lower levels were left out. */
  readonly leastLevel: number
}

/** Enough for the leaves of several screens of lanes. */
const leavesKept = 512

export class TrackIndex {
  readonly head: IndexHead
  readonly page: (page: number) => Uint8Array
  readonly #directory: Int32Array
  readonly #readTimes: ReadTimes | undefined
  /** By tile: the slices of leaves whose times had to be read. */
  readonly #leaves = new QuickLRU<number, Float64Array>({ maxSize: leavesKept })

  /** An index whose leaves all have their times needs no `readTimes`. */
  constructor(head: IndexHead, directory: Int32Array, page: (page: number) => Uint8Array, readTimes?: ReadTimes) {
    this.head = head
    this.page = page
    this.#directory = directory
    this.#readTimes = readTimes
  }

  /** Equals adding every slice of the track to bins that cover `[startNs, endNs)`. */
  bins(track: Track, startNs: number, endNs: number, wantedBucketNs: number): Bins {
    const { roots, rootLevel, leastLevel } = this.head
    const finestNs = roots[track].leastLevel < leastLevel ? 2 ** leastLevel / tileBuckets : 1
    const bucketNs = Math.max(wantedBucketNs, finestNs)
    const first = Math.floor(startNs / bucketNs)
    const bins = new Bins(first * bucketNs, bucketNs, Math.ceil(endNs / bucketNs) - first)
    const visit = (tile: number, tileNs: number, lengthNs: number): void => {
      const fromNs = Math.max(tileNs, bins.startNs)
      const toNs = Math.min(tileNs + lengthNs, bins.endNs)
      if (tile === noTile || fromNs >= toNs) return
      if (this.isLeaf(tile)) return this.readLeaf(track, tile, bins, fromNs, toNs)
      if (lengthNs / tileBuckets <= bucketNs) return this.readBins(tile, tileNs, lengthNs, bins)
      visit(this.child(tile, 0), tileNs, lengthNs / 2)
      visit(this.child(tile, 1), tileNs + lengthNs / 2, lengthNs / 2)
    }
    visit(roots[track].tile, 0, 2 ** rootLevel)
    return bins
  }

  /** Feeds `sink` whole leaves, from the one at `atNs` onwards or backwards, until `enough` says so. */
  scan(track: Track, atNs: number, direction: 1 | -1, sink: SliceSink, enough: () => boolean): void {
    const visit = (tile: number, tileNs: number, level: number): void => {
      const passed = direction > 0 ? tileNs + 2 ** level < atNs : tileNs > atNs
      if (tile === noTile || passed || level < this.head.leastLevel || enough()) return
      if (this.isLeaf(tile)) return this.readLeaf(track, tile, sink, 0, Infinity)
      for (const side of direction > 0 ? [0, 1] : [1, 0]) {
        visit(this.child(tile, side), tileNs + side * 2 ** (level - 1), level - 1)
      }
    }
    visit(this.head.roots[track].tile, 0, this.head.rootLevel)
  }

  child(tile: number, side: number): number {
    return this.#directory[tile * tileWords + 2 + side]
  }

  isLeaf(tile: number): boolean {
    return this.child(tile, 0) === leafMark
  }

  readBins(tile: number, startNs: number, lengthNs: number, bins: Bins): void {
    readBins(this.#reader(tile), startNs, lengthNs, bins)
  }

  readLeaf(track: Track, tile: number, sink: SliceSink, fromNs: number, toNs: number): void {
    if (this.child(tile, 1) !== idsOnlyMark) return readSlices(this.#reader(tile), sink, fromNs, toNs)
    let slices = this.#leaves.get(tile)
    if (!slices) {
      slices = readIds(this.#reader(tile), (ids) => this.#readTimes!(this.head.roots[track].table!, ids))
      this.#leaves.set(tile, slices)
    }
    for (let at = 0; at < slices.length && slices[at] < toNs; at += 4) {
      sink.add(slices[at], slices[at + 1], slices[at + 2], slices[at + 3], fromNs, toNs)
    }
  }

  #reader(tile: number): VarintReader {
    return new VarintReader(this.page(this.#directory[tile * tileWords]), this.#directory[tile * tileWords + 1])
  }
}
