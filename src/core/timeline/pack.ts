import { bytesOf } from '../columns/table.ts'
import { tileBuckets } from './index/tiles.ts'
import { TrackIndex, type IndexHead } from './index/track-index.ts'
import { Timeline, type TimelineHead } from './timeline.ts'

// The bytes are: the lengths of the head and of the directory (u32 each), the directory, the head, and the pages.

const keptBytes = ({ pages, leastLevel }: IndexHead): number[] =>
  pages.map(({ level, bytes }) => (level >= leastLevel ? bytes : 0))

const total = (sizes: readonly number[]) => sizes.reduce((sum, size) => sum + size, 0)

/** The whole timeline in one piece. The finest levels are left out until it fits, or only the coarsest is left. */
export function packTimeline({ info, labels, index }: Timeline, maxBytes: number): Uint8Array {
  const directory = bytesOf(index.directory)
  const encode = (head: IndexHead) => {
    const summarized = head.pages.some(({ level }) => level < head.leastLevel)
    const summarizedNs = summarized ? 2 ** head.leastLevel / tileBuckets : undefined
    const whole: TimelineHead = { info: { ...info, summarizedNs }, labels, index: head }
    return new TextEncoder().encode(JSON.stringify(whole))
  }
  let head = index.head
  const room = maxBytes - directory.length - encode(head).length - 64
  while (total(keptBytes(head)) > room && head.leastLevel < head.rootLevel) {
    head = { ...head, leastLevel: head.leastLevel + 1 }
  }
  const json = encode(head)
  const pages = keptBytes(head).flatMap((bytes, page) => (bytes > 0 ? [index.page(page)] : []))
  const parts = [bytesOf(Uint32Array.of(json.length, directory.length)), directory, json, ...pages]
  const packed = new Uint8Array(total(parts.map((part) => part.length)))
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
  const pages = keptBytes(index).map(take)
  return new Timeline(info, labels, new TrackIndex(index, directory, (page) => pages[page]))
}
