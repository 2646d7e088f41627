import { extentOf } from '../analysis/figures/figures.ts'
import { getJson, putJson, type ByteCache } from '../byte-cache.ts'
import { keepingRecent } from '../columns/recent.ts'
import { bytesOf } from '../columns/table.ts'
import type { RunReader } from '../run-reader.ts'
import { gapSentence } from '../trace/gaps.ts'
import { defaultScope } from '../trace/scope.ts'
import { deviceGroups } from './device-lanes.ts'
import { hostGroup } from './host-lanes.ts'
import { IndexWriter } from './index/index-writer.ts'
import { TrackIndex } from './index/track-index.ts'
import { Labels } from './labels.ts'
import { withMemoryLanes } from './memory-lanes.ts'
import { fittedScope } from './opening.ts'
import { sliceTimesOf } from './slice-times.ts'
import { Timeline, type TimelineHead } from './timeline.ts'
import { withUnmeasured } from './unmeasured.ts'

const keyOf = (part: string | number) => `timeline/${part}`

const pagesKept = 128

interface Written {
  readonly head: TimelineHead
  readonly directory: Int32Array
}

function writeIndex(run: RunReader, putPage: (page: number, bytes: Uint8Array) => void, leafSlices?: number): Written {
  const { header } = run.source
  const endNs = Math.max(header.endNs, 1)
  const labels = new Labels(header)
  const writer = new IndexWriter(endNs, putPage, leafSlices)
  const groups = withUnmeasured(run, [
    ...withMemoryLanes(run, deviceGroups(run, writer, labels)),
    hostGroup(run, writer, labels),
  ])
  const extent = extentOf(run.source, fittedScope(run, defaultScope(header)), run.remember)
  const focus = extent.endNs > extent.startNs ? extent : { startNs: 0, endNs }
  const { head: index, directory } = writer.finish()
  const shown = groups.filter(({ lanes }) => lanes.length > 0)
  // The top heading is the first thing read in the window's chart and in every picture of it.
  const gap = gapSentence(header)
  if (gap && shown.length > 0) shown[0] = { ...shown[0], note: gap }
  return {
    head: { info: { groups: shown, endNs, focus, idGaps: header.idGaps }, labels: labels.texts, index },
    directory,
  }
}

function timelineOf({ source }: RunReader, { head, directory }: Written, page: (page: number) => Uint8Array): Timeline {
  return new Timeline(head.info, head.labels, new TrackIndex(head.index, directory, page, sliceTimesOf(source)))
}

/** In memory. Tests lower `leafSlices` to get deep trees from small traces. */
export function buildTimeline(run: RunReader, leafSlices?: number): Timeline {
  const pages: Uint8Array[] = []
  const written = writeIndex(run, (page, bytes) => (pages[page] = bytes), leafSlices)
  return timelineOf(run, written, (page) => pages[page])
}

function store(cache: ByteCache, run: RunReader): void {
  const { head, directory } = writeIndex(run, (page, bytes) => cache.put(keyOf(page), bytes))
  cache.put(keyOf('directory'), bytesOf(directory))
  // Last, so that a build that is cut short leaves nothing that looks whole.
  putJson(cache, keyOf('head'), head)
}

function isWritable(cache: ByteCache): boolean {
  cache.put(keyOf('probe'), Uint8Array.of(1))
  return Boolean(cache.get(keyOf('probe')))
}

/**
 * Opens the timeline in `cache`, and reads pages as views need them. Builds it there first if it is missing.
 * Whatever the cache will not keep, or loses later, comes from a build in memory.
 */
export function cachedTimeline(cache: ByteCache, run: RunReader): Timeline {
  const storedHead = () => getJson<TimelineHead>(cache, keyOf('head'))
  let head = storedHead()
  if (!head && isWritable(cache)) {
    store(cache, run)
    head = storedHead()
  }
  const directory = cache.get(keyOf('directory'))
  if (!head || !directory) return buildTimeline(run)
  let rebuilt: Timeline | undefined
  const read = (page: number) => cache.get(keyOf(page)) ?? (rebuilt ??= buildTimeline(run)).index.page(page)
  return timelineOf(
    run,
    { head, directory: new Int32Array(new Uint8Array(directory).buffer) },
    keepingRecent(pagesKept, read),
  )
}
