import type { Track } from '../model.ts'
import { Bins, type SliceSink } from './bins.ts'
import { leafMark, noTile, readBins, readSlices, tileBuckets, tileWords } from './tiles.ts'
import type { TrackRoot } from './track-writer.ts'
import { VarintReader } from './varint.ts'

/** The part of an index that is plain JSON. */
export interface IndexHead {
  readonly rootLevel: number
  readonly roots: readonly TrackRoot[]
  readonly pages: readonly { readonly level: number; readonly bytes: number }[]
  /** Pages of lower levels were left out. */
  readonly leastLevel: number
}

export class TrackIndex {
  readonly head: IndexHead
  readonly directory: Int32Array
  readonly page: (page: number) => Uint8Array

  constructor(head: IndexHead, directory: Int32Array, page: (page: number) => Uint8Array) {
    this.head = head
    this.directory = directory
    this.page = page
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
      if (this.#child(tile, 0) === leafMark) return readSlices(this.#reader(tile), bins, fromNs, toNs)
      if (lengthNs / tileBuckets <= bucketNs) return readBins(this.#reader(tile), tileNs, lengthNs, bins)
      visit(this.#child(tile, 0), tileNs, lengthNs / 2)
      visit(this.#child(tile, 1), tileNs + lengthNs / 2, lengthNs / 2)
    }
    visit(roots[track].tile, 0, 2 ** rootLevel)
    return bins
  }

  /** Feeds `sink` whole leaves, from the one at `atNs` onwards or backwards, until `enough` says so. */
  scan(track: Track, atNs: number, direction: 1 | -1, sink: SliceSink, enough: () => boolean): void {
    const visit = (tile: number, tileNs: number, level: number): void => {
      const passed = direction > 0 ? tileNs + 2 ** level < atNs : tileNs > atNs
      if (tile === noTile || passed || level < this.head.leastLevel || enough()) return
      if (this.#child(tile, 0) === leafMark) return readSlices(this.#reader(tile), sink, 0, Infinity)
      for (const side of direction > 0 ? [0, 1] : [1, 0]) {
        visit(this.#child(tile, side), tileNs + side * 2 ** (level - 1), level - 1)
      }
    }
    visit(this.head.roots[track].tile, 0, this.head.rootLevel)
  }

  #child(tile: number, side: number): number {
    return this.directory[tile * tileWords + 2 + side]
  }

  #reader(tile: number): VarintReader {
    return new VarintReader(this.page(this.directory[tile * tileWords]), this.directory[tile * tileWords + 1])
  }
}
