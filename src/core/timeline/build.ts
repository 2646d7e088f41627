import { extentOf } from '../analysis/figures/figures.ts'
import type { ByteCache } from '../byte-cache.ts'
import { bytesOf } from '../columns/table.ts'
import { gapSentence } from '../trace/gaps.ts'
import type { Trace } from '../trace/model.ts'
import { defaultScope } from '../trace/scope.ts'
import { deviceGroups } from './device-lanes.ts'
import { hostGroup } from './host-lanes.ts'
import { IndexWriter } from './index/index-writer.ts'
import { TrackIndex } from './index/track-index.ts'
import { Labels } from './labels.ts'
import { openingScope } from './opening.ts'
import { Timeline, type TimelineHead } from './timeline.ts'

/** Raise the number when the lanes or their encoding change. */
const keyOf = (part: string | number) => `timeline/3/${part}`

const pagesKept = 128

function writeIndex(trace: Trace, putPage: (page: number, bytes: Uint8Array) => void, leafSlices?: number) {
  const endNs = Math.max(trace.endNs, 1)
  const labels = new Labels()
  const writer = new IndexWriter(endNs, putPage, leafSlices)
  const groups = [...deviceGroups(trace, writer, labels), hostGroup(trace, writer, labels)]
  const extent = extentOf(trace, openingScope(trace, defaultScope(trace)))
  const focus = extent.endNs > extent.startNs ? extent : { startNs: 0, endNs }
  const { head: index, directory } = writer.finish()
  const shown = groups.filter(({ lanes }) => lanes.length > 0)
  // The top heading is the first thing read in the window's chart and in every picture of it.
  const gap = gapSentence(trace)
  if (gap && shown.length > 0) shown[0] = { ...shown[0], note: gap }
  const info = { groups: shown, endNs, focus }
  return { head: { info, labels: labels.texts, index } satisfies TimelineHead, directory }
}

/** In memory. Tests lower `leafSlices` to get deep trees from small traces. */
export function buildTimeline(trace: Trace, leafSlices?: number): Timeline {
  const pages: Uint8Array[] = []
  const { head, directory } = writeIndex(trace, (page, bytes) => (pages[page] = bytes), leafSlices)
  return new Timeline(head.info, head.labels, new TrackIndex(head.index, directory, (page) => pages[page]))
}

function store(cache: ByteCache, trace: Trace): void {
  const { head, directory } = writeIndex(trace, (page, bytes) => cache.put(keyOf(page), bytes))
  cache.put(keyOf('directory'), bytesOf(directory))
  // Last, so that a build that is cut short leaves nothing that looks whole.
  cache.put(keyOf('head'), new TextEncoder().encode(JSON.stringify(head)))
}

function isWritable(cache: ByteCache): boolean {
  cache.put(keyOf('probe'), Uint8Array.of(1))
  return Boolean(cache.get(keyOf('probe')))
}

/**
 * Opens the timeline in `cache`, and reads pages as views need them. Builds it there first if it is missing.
 * Whatever the cache will not keep, or loses later, comes from a build in memory.
 */
export function cachedTimeline(cache: ByteCache, loadTrace: () => Trace): Timeline {
  if (!cache.get(keyOf('head')) && isWritable(cache)) store(cache, loadTrace())
  const [json, directory] = [cache.get(keyOf('head')), cache.get(keyOf('directory'))]
  if (!json || !directory) return buildTimeline(loadTrace())
  const head: TimelineHead = JSON.parse(new TextDecoder().decode(json))
  const pages = new Map<number, Uint8Array>()
  let rebuilt: Timeline | undefined
  const page = (number: number): Uint8Array => {
    const bytes =
      pages.get(number) ?? cache.get(keyOf(number)) ?? (rebuilt ??= buildTimeline(loadTrace())).index.page(number)
    pages.delete(number)
    pages.set(number, bytes)
    if (pages.size > pagesKept) pages.delete(pages.keys().next().value!)
    return bytes
  }
  const tiles = new Int32Array(new Uint8Array(directory).buffer)
  return new Timeline(head.info, head.labels, new TrackIndex(head.index, tiles, page))
}
