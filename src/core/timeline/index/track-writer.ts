import { cutBit } from '../model.ts'
import { Bins } from './bins.ts'
import type { PageWriter } from './pages.ts'
import { leafMark, noTile, tileBucketBits, tileBuckets, writeBins, writeSlices } from './tiles.ts'

export interface TrackRoot {
  readonly tile: number
  /** The level of its smallest tile. */
  readonly leastLevel: number
}

/** A finished left child, and its parent's bins so far. */
interface Half {
  readonly level: number
  readonly tile: number
  readonly bins: Bins
}

/** Builds a track's tree in one pass, from left to right, holding only one leaf's slices at a time. */
export class TrackWriter {
  /** Where the last slice ended. */
  endNs = 0
  readonly #pages: PageWriter
  readonly #rootLevel: number
  readonly #lastNs: number
  readonly #leafSlices: number
  readonly #halves: Half[] = []
  readonly #binsOfLevel: Bins[] = []
  /** Not yet in a tile. Four numbers for each: start, end, id, tag. */
  #slices = new Float64Array(64)
  #count = 0
  /** Where the next tile starts. */
  #cursorNs = 0
  #root = noTile
  #leastLevel: number

  constructor(pages: PageWriter, rootLevel: number, leafSlices: number) {
    this.#pages = pages
    this.#rootLevel = this.#leastLevel = rootLevel
    this.#lastNs = 2 ** rootLevel - 1
    this.#leafSlices = leafSlices
  }

  /** Slices come in order of start. What earlier ones cover of a slice is cut off, so busy time is that of the union. */
  add(startNs: number, endNs: number, id: number, tag: number): void {
    // The encoding holds only whole numbers inside the root tile.
    startNs = Math.min(Math.round(startNs), this.#lastNs)
    endNs = Math.min(Math.round(endNs), this.#lastNs)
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
    while (this.#cursorNs < 2 ** this.#rootLevel) this.#writeLeaf(this.#highestLevel())
    return { tile: this.#root, leastLevel: this.#leastLevel }
  }

  #grow(): void {
    const grown = new Float64Array(this.#slices.length * 2)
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
    return this.#halves.at(-1)?.level ?? this.#rootLevel
  }

  #writeLeaf(level: number): void {
    const slices = this.#slices
    const fromNs = this.#cursorNs
    const toNs = (this.#cursorNs += 2 ** level)
    let count = 0
    while (count < this.#count && slices[count * 4] < toNs) count++
    const write = (): number =>
      this.#pages.addTile(level, leafMark, leafMark, (writer) => writeSlices(writer, slices, count))
    this.#leastLevel = Math.min(this.#leastLevel, level)
    this.#attach(level, fromNs, count > 0 ? write() : noTile, (bins) => {
      for (let at = 0; at < count * 4; at += 4) {
        bins.add(slices[at], slices[at + 1], slices[at + 2], slices[at + 3], fromNs, toNs)
      }
    })
    const done = count > 0 && slices[count * 4 - 3] > toNs ? count - 1 : count
    slices.copyWithin(0, done * 4, this.#count * 4)
    this.#count -= done
  }

  /** Hands a finished tile to its parent, which is finished in turn if this is its right half. */
  #attach(level: number, startNs: number, tile: number, addTo: (parent: Bins) => void): void {
    if (level === this.#rootLevel) {
      this.#root = tile
    } else if (level < this.#highestLevel()) {
      const bins = (this.#binsOfLevel[level] ??= new Bins(0, 2 ** (level + 1 - tileBucketBits), tileBuckets))
      addTo(bins.reset(startNs))
      this.#halves.push({ level, tile, bins })
    } else {
      const { tile: left, bins } = this.#halves.pop()!
      addTo(bins)
      const parent = this.#pages.addTile(level + 1, left, tile, (writer) => writeBins(writer, bins))
      this.#attach(level + 1, bins.startNs, parent, (grandparent) => grandparent.absorb(bins))
    }
  }
}
