import { cutBit } from '../model.ts'
import { Bins } from './bins.ts'
import type { PageWriter } from './pages.ts'
import {
  idsOnlyMark,
  leafMark,
  noTile,
  tileBucketBits,
  tileBuckets,
  writeBins,
  writeIds,
  writeSlices,
  type SliceTable,
} from './tiles.ts'

export interface TrackRoot {
  readonly tile: number
  /** The level of its smallest tile. */
  readonly leastLevel: number
  /** Given if leaves may leave their times out. */
  readonly table?: SliceTable
}

/** What the writers of one index share. */
export interface TrackSettings {
  readonly pages: PageWriter
  readonly rootLevel: number
  readonly leafSlices: number
  /** Those of finished tiles, to be used again. */
  readonly spareBins: Bins[]
}

/** A leaf leaves its times out if its slices are at least one in so many rows of their table. */
const sparsestRows = 32

/** A finished left child, and its parent's bins so far. */
interface Half {
  readonly level: number
  readonly tile: number
  /** Null while they are empty. A run can have thousands of tracks, each with many levels. */
  readonly bins: Bins | null
}

/** Builds a track's tree in one pass, from left to right, holding only one leaf's slices at a time. */
export class TrackWriter {
  /** Where the last slice ended. */
  endNs = 0
  readonly #settings: TrackSettings
  readonly #table: SliceTable | undefined
  readonly #leafSlices: number
  #halves: Half[] = []
  /** Not yet in a tile. Four numbers for each: start, end, id, tag. */
  #slices = new Float64Array(16)
  #count = 0
  /** Where the next tile starts. */
  #cursorNs = 0
  #root = noTile
  #leastLevel: number

  constructor(settings: TrackSettings, table?: SliceTable) {
    this.#settings = settings
    this.#table = table
    this.#leastLevel = settings.rootLevel
    this.#leafSlices = settings.leafSlices
  }

  /** A second track that begins with the same slices. The two share the tiles that are finished. */
  fork(): TrackWriter {
    const fork = new TrackWriter(this.#settings, this.#table)
    fork.endNs = this.endNs
    fork.#halves = this.#halves.map((half) => ({ ...half, bins: half.bins?.copy() ?? null }))
    fork.#slices = this.#slices.slice()
    fork.#count = this.#count
    fork.#cursorNs = this.#cursorNs
    fork.#leastLevel = this.#leastLevel
    return fork
  }

  /**
   * Slices come in order of start, and their times are whole numbers inside the root tile. What earlier ones cover of a
   * slice is cut off, so busy time is that of the union.
   */
  add(startNs: number, endNs: number, id: number, tag: number): void {
    if (startNs < this.endNs) {
      if (endNs <= this.endNs) return
      startNs = this.endNs
      tag |= cutBit
    }
    this.endNs = endNs
    const at = this.#count++ * 4
    if (at === this.#slices.length) this.#grow()
    const slices = this.#slices
    slices[at] = startNs
    slices[at + 1] = endNs
    slices[at + 2] = id
    slices[at + 3] = tag
    if (this.#count > this.#leafSlices) this.#makeRoom(startNs)
  }

  finish(): TrackRoot {
    while (this.#cursorNs < 2 ** this.#settings.rootLevel) this.#writeLeaf(this.#highestLevel())
    return { tile: this.#root, leastLevel: this.#leastLevel, table: this.#table }
  }

  #grow(): void {
    const grown = new Float64Array(this.#slices.length * 2 + 4)
    grown.set(this.#slices)
    this.#slices = grown
  }

  /** Writes the largest tiles that no later slice can start in. */
  #makeRoom(newestNs: number): void {
    while (this.#count > this.#leafSlices && newestNs - this.#cursorNs >= tileBuckets) {
      let level = this.#highestLevel()
      while (this.#cursorNs + 2 ** level > newestNs) level--
      this.#writeLeaf(level)
    }
  }

  #highestLevel(): number {
    return this.#halves.at(-1)?.level ?? this.#settings.rootLevel
  }

  #writeLeaf(level: number): void {
    const slices = this.#slices
    const fromNs = this.#cursorNs
    const toNs = (this.#cursorNs += 2 ** level)
    let count = 0
    while (count < this.#count && slices[count * 4] < toNs) count++
    this.#leastLevel = Math.min(this.#leastLevel, level)
    this.#attach(level, fromNs, count > 0 ? this.#addLeaf(level, count) : noTile, (bins) => {
      for (let at = 0; at < count * 4; at += 4) {
        bins.add(slices[at], slices[at + 1], slices[at + 2], slices[at + 3], fromNs, toNs)
      }
    })
    const done = count > 0 && slices[count * 4 - 3] > toNs ? count - 1 : count
    slices.copyWithin(0, done * 4, this.#count * 4)
    this.#count -= done
  }

  #addLeaf(level: number, count: number): number {
    const slices = this.#slices
    let [firstId, lastId] = [Infinity, 0]
    for (let at = 2; at < count * 4; at += 4) {
      if (slices[at] < firstId) firstId = slices[at]
      if (slices[at] > lastId) lastId = slices[at]
    }
    // Reading a block for the sake of a few slices would cost more time than it saves space.
    const idsOnly = this.#table && count * 8 >= this.#leafSlices && lastId - firstId < count * sparsestRows
    return this.#settings.pages.addTile(level, leafMark, idsOnly ? idsOnlyMark : leafMark, (writer) =>
      (idsOnly ? writeIds : writeSlices)(writer, slices, count),
    )
  }

  /** Hands a finished tile to its parent, which is finished in turn if this is its right half. */
  #attach(level: number, startNs: number, tile: number, addTo: (parent: Bins) => void): void {
    if (level === this.#settings.rootLevel) {
      this.#root = tile
      return
    }
    const left = level === this.#highestLevel() ? this.#halves.pop()! : null
    const parentNs = left ? startNs - 2 ** level : startNs
    let bins = left?.bins ?? null
    if (tile !== noTile) addTo((bins ??= this.#emptyBins(parentNs, level + 1)))
    if (!left) {
      this.#halves.push({ level, tile, bins })
      return
    }
    const parent = bins ? this.#settings.pages.addTile(level + 1, left.tile, tile, (to) => writeBins(to, bins)) : noTile
    this.#attach(level + 1, parentNs, parent, (grandparent) => grandparent.absorb(bins!))
    if (bins) this.#settings.spareBins.push(bins)
  }

  #emptyBins(startNs: number, level: number): Bins {
    const bucketNs = 2 ** (level - tileBucketBits)
    return this.#settings.spareBins.pop()?.reset(startNs, bucketNs) ?? new Bins(startNs, bucketNs, tileBuckets)
  }
}
