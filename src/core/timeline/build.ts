import { extentOf } from '../analysis/figures.ts'
import { bytesOf } from '../columns/table.ts'
import type { Trace } from '../trace/model.ts'
import { defaultScope } from '../trace/scope.ts'
import { deviceGroups } from './device-lanes.ts'
import { hostGroup } from './host-lanes.ts'
import { IndexWriter } from './index/index-writer.ts'
import { TrackIndex } from './index/track-index.ts'
import { Labels } from './labels.ts'
import { Timeline, type TimelineHead } from './timeline.ts'

export interface ByteCache {
  get(key: string): Uint8Array | undefined | null
  put(key: string, bytes: Uint8Array): void
}

/** Raise the number when the lanes or their encoding change. */
const keyOf = (part: string | number) => `timeline/1/${part}`

const pagesKept = 128

function writeIndex(trace: Trace, putPage: (page: number, bytes: Uint8Array) => void, leafSlices?: number) {
  const endNs = Math.max(trace.endNs, 1)
  const labels = new Labels()
  const writer = new IndexWriter(endNs, putPage, leafSlices)
  const groups = [...deviceGroups(trace, writer, labels), hostGroup(trace, writer, labels)]
  const extent = extentOf(trace, defaultScope(trace))
  const focus = extent.endNs > extent.startNs ? extent : { startNs: 0, endNs }
  const { head: index, directory } = writer.finish()
  const info = { groups: groups.filter(({ lanes }) => lanes.length > 0), endNs, focus }
  return { head: { info, labels: labels.texts, index } satisfies TimelineHead, directory }
}

/** In memory. Tests lower `leafSlices` to get deep trees from small traces. */
export function buildTimeline(trace: Trace, leafSlices?: number): Timeline {
  const pages: Uint8Array[] = []
  const { head, directory } = writeIndex(trace, (page, bytes) => (pages[page] = bytes), leafSlices)
  return new Timeline(head.info, head.labels, new TrackIndex(head.index, directory, (page) => pages[page]))
}

/** Opens the timeline in `cache`, and reads pages as views need them. Builds it there first if it is missing. */
export function cachedTimeline(cache: ByteCache, loadTrace: () => Trace): Timeline {
  const rebuild = () => {
    const { head, directory } = writeIndex(loadTrace(), (page, bytes) => cache.put(keyOf(page), bytes))
    cache.put(keyOf('directory'), bytesOf(directory))
    // Last, so that a build that is cut short leaves nothing that looks whole.
    cache.put(keyOf('head'), new TextEncoder().encode(JSON.stringify(head)))
  }
  const read = (part: string | number): Uint8Array => {
    const bytes = cache.get(keyOf(part))
    if (bytes) return bytes
    rebuild()
    return cache.get(keyOf(part))!
  }
  const head: TimelineHead = JSON.parse(new TextDecoder().decode(read('head')))
  const directory = new Int32Array(new Uint8Array(read('directory')).buffer)
  const pages = new Map<number, Uint8Array>()
  const page = (number: number): Uint8Array => {
    const bytes = pages.get(number) ?? read(number)
    pages.delete(number)
    pages.set(number, bytes)
    if (pages.size > pagesKept) pages.delete(pages.keys().next().value!)
    return bytes
  }
  return new Timeline(head.info, head.labels, new TrackIndex(head.index, directory, page))
}
