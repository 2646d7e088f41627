import { bytesOf } from '../columns/table.ts'
import { Bins } from './index/bins.ts'
import { leafMark, noTile, tileBuckets, tileWords, writeBins, writeSlices } from './index/tiles.ts'
import { TrackIndex, type IndexHead } from './index/track-index.ts'
import { VarintWriter } from './index/varint.ts'
import { maxInks, type TimeRange, type Track } from './model.ts'
import { Timeline, type TimelineHead } from './timeline.ts'

// The bytes are: the lengths of the head and of the directory (u32 each), the directory, the head, and one page.

/** A tile that is still to be copied, and the place in the new directory, if any, that points at it. */
interface Wanted {
  readonly track: Track
  readonly tile: number
  readonly startNs: number
  readonly pointer: number | null
}

/** Writes the part of a tile that touches `within`. A leaf gets its times, since its reader will have no blocks. */
function copyTile(
  index: TrackIndex,
  { track, tile, startNs }: Wanted,
  level: number,
  within: TimeRange,
  to: VarintWriter,
) {
  const slices: number[] = []
  const keep = (fromNs: number, toNs: number, id: number, tag: number) => {
    if (fromNs < within.endNs && (toNs > within.startNs || fromNs >= within.startNs)) slices.push(fromNs, toNs, id, tag)
  }
  if (index.isLeaf(tile)) {
    index.readLeaf(track, tile, { add: keep }, 0, Infinity)
    return writeSlices(to, slices, slices.length / 4)
  }
  const bins = new Bins(startNs, 2 ** level / tileBuckets, tileBuckets)
  index.readBins(tile, startNs, 2 ** level, bins)
  const { bars, bucketNs } = bins
  for (let at = 0; at < bars.length; at += 4) keep(bars[at], bars[at + 1], bars[at + 2], bars[at + 3])
  bars.splice(0, bars.length, ...slices)
  for (let bucket = 0; bucket < tileBuckets; bucket++) {
    if (startNs + (bucket + 1) * bucketNs > within.startNs && startNs + bucket * bucketNs < within.endNs) continue
    bins.count[bucket] = 0
    bins.busy.fill(0, bucket * maxInks, (bucket + 1) * maxInks)
  }
  writeBins(to, bins)
}

/** Copies level after level, from the roots down, for as long as a whole level fits. The roots are always copied. */
function copyIndex(index: TrackIndex, tracks: ReadonlySet<Track>, within: TimeRange, maxBytes: number) {
  const { rootLevel } = index.head
  const page = new VarintWriter()
  const directory: number[] = []
  const rootTiles = index.head.roots.map(() => noTile)
  let wanted = index.head.roots.flatMap(({ tile }, track): Wanted[] =>
    tile !== noTile && tracks.has(track) ? [{ track, tile, startNs: 0, pointer: null }] : [],
  )
  let level = rootLevel
  for (; wanted.length > 0; level--) {
    const before = { bytes: page.length, words: directory.length }
    const children: Wanted[] = []
    const fits = () => level === rootLevel || page.length + directory.length * 4 <= maxBytes
    for (const one of wanted) {
      const { track, tile, startNs, pointer } = one
      const mark = index.isLeaf(tile) ? leafMark : noTile
      const at = directory.push(0, page.length, mark, mark) - tileWords
      if (pointer === null) rootTiles[track] = at / tileWords
      else directory[pointer] = at / tileWords
      copyTile(index, one, level, within, page)
      if (!fits()) break
      for (const side of mark === leafMark ? [] : [0, 1]) {
        const [child, childNs] = [index.child(tile, side), startNs + side * 2 ** (level - 1)]
        if (child === noTile || childNs >= within.endNs || childNs + 2 ** (level - 1) <= within.startNs) continue
        children.push({ track, tile: child, startNs: childNs, pointer: at + 2 + side })
      }
    }
    if (!fits()) {
      page.length = before.bytes
      directory.length = before.words
      break
    }
    wanted = children
  }
  const summarized = new Set(wanted.map(({ track }) => track))
  const leastLevel = summarized.size > 0 ? level + 1 : 0
  const roots = rootTiles.map((tile, track) => ({ tile, leastLevel: summarized.has(track) ? 0 : leastLevel }))
  const head: IndexHead = { rootLevel, roots, leastLevel }
  return { head, directory: bytesOf(Int32Array.from(directory)), page: page.bytes.subarray(0, page.length) }
}

/**
 * The timeline in one piece that needs no trace, with nothing outside its `range` if it has one. The finest levels are
 * left out until it fits, or only the coarsest is left. It costs time in proportion to `maxBytes`.
 */
export function packTimeline({ info, labels, index }: Timeline, maxBytes: number): Uint8Array {
  const encode = (head: IndexHead) => {
    const summarizedNs = head.leastLevel > 0 ? 2 ** head.leastLevel / tileBuckets : undefined
    const whole: TimelineHead = { info: { ...info, summarizedNs }, labels, index: head }
    return new TextEncoder().encode(JSON.stringify(whole))
  }
  const tracks = new Set(
    info.groups.flatMap(({ lanes }) => lanes.flatMap(({ rows, union }) => (rows.length > 0 ? [...rows, union] : []))),
  )
  const within = info.range ?? { startNs: 0, endNs: Infinity }
  const { head, directory, page } = copyIndex(index, tracks, within, maxBytes - encode(index.head).length - 64)
  const json = encode(head)
  const parts = [bytesOf(Uint32Array.of(json.length, directory.length)), directory, json, page]
  const packed = new Uint8Array(parts.reduce((bytes, part) => bytes + part.length, 0))
  let at = 0
  for (const part of parts) {
    packed.set(part, at)
    at += part.length
  }
  return packed
}

export function unpackTimeline(packed: Uint8Array): Timeline {
  let at = 0
  const take = (bytes: number) => packed.subarray(at, (at += bytes))
  const [headBytes, directoryBytes] = new Uint32Array(new Uint8Array(take(8)).buffer)
  const directory = new Int32Array(new Uint8Array(take(directoryBytes)).buffer)
  const { info, labels, index }: TimelineHead = JSON.parse(new TextDecoder().decode(take(headBytes)))
  const page = packed.subarray(at)
  return new Timeline(info, labels, new TrackIndex(index, directory, () => page))
}
