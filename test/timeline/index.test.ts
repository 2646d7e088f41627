import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { shapedTrace } from '../../bench/support/shapes.ts'
import { figuresOf } from '../../src/core/analysis/figures/figures.ts'
import { cachedTimeline } from '../../src/core/timeline/build.ts'
import { Emphasis } from '../../src/core/timeline/emphasis.ts'
import { maxRows } from '../../src/core/timeline/index/index-writer.ts'
import { bucketFor, inkOf, lanesOf, maxInks } from '../../src/core/timeline/model.ts'
import { packTimeline, unpackTimeline } from '../../src/core/timeline/pack.ts'
import { commandInk } from '../../src/core/timeline/palette.ts'
import { anyTrace, laneNamed, timelineOf, traceOf } from './support.ts'
import { readerOf } from '../../src/core/run-reader.ts'
import { CommandSet } from '../../src/core/trace/command-set.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { placesOf } from '../../src/core/timeline/links.ts'

const anyView = fc.record({
  from: fc.double({ min: -0.1, max: 1, noNaN: true }),
  buckets: fc.integer({ min: 1, max: 600 }),
  level: fc.nat(12),
})
const anyLeaf = fc.integer({ min: 1, max: 8 })

function requestFor(trace, { from, buckets, level }, tracks) {
  const bucketNs = 2 ** level
  const startNs = Math.floor((from * trace.endNs) / bucketNs) * bucketNs
  return { startNs, endNs: startNs + buckets * bucketNs, bucketNs, tracks, detailed: true }
}

const wholeFrame = ({ info }, tracks, pixels = 500) => ({
  startNs: 0,
  endNs: info.endNs + 1,
  bucketNs: bucketFor(info.endNs / pixels),
  tracks,
})

const common = (a, b, c, d) => Math.max(Math.min(b, d) - Math.max(a, c), 0)

/** Time of one ink in each bucket, bars included. */
function busyByBucket({ bars, buckets, startNs, bucketNs }, length, ink) {
  return Array.from({ length }, (_, bucket) => {
    const from = startNs + bucket * bucketNs
    let busy = buckets?.detail.busyNs[bucket * maxInks + ink] ?? 0
    bars.tag.forEach((tag, bar) => {
      if (inkOf(tag) === ink) busy += common(bars.startNs[bar], bars.endNs[bar], from, from + bucketNs)
    })
    return busy
  })
}

/** The slow twin of the packing: the first row that is free. */
function slowRows({ commands }, queue) {
  const ids = [...commands.queue.keys()].filter((id) => commands.queue[id] === queue && commands.startNs[id] >= 0)
  const rows = []
  for (const id of ids.sort((a, b) => commands.startNs[a] - commands.startNs[b])) {
    const free = rows.find((row) => commands.endNs[row.at(-1)] <= commands.startNs[id])
    if (free) free.push(id)
    else rows.push([id])
  }
  return rows
}

describe('a frame', () => {
  test('equals a plain pass over every command of a row', async () => {
    await fc.assert(
      fc.property(anyTrace, anyLeaf, anyView, (trace, leaf, view) => {
        const { startNs, endNs, kind, direction } = trace.commands
        const timeline = timelineOf(trace, leaf)
        for (const lane of lanesOf(timeline.info).filter(({ type }) => type === 'queue')) {
          const rows = slowRows(trace, lane.owner)
          fc.pre(rows.length > 0 && rows.length < maxRows)
          const request = requestFor(trace, view, lane.rows)
          const { tracks } = timeline.frame(request)
          expect(tracks).toHaveLength(rows.length)
          rows.forEach((ids, row) => {
            const length = (id) => endNs[id] - startNs[id]
            const bars = ids.filter(
              (id) => length(id) >= request.bucketNs && endNs[id] > request.startNs && startNs[id] < request.endNs,
            )
            expect([...tracks[row].bars.id]).toEqual(bars)
            const expected = { count: [], longest: [], busy: [[], [], [], []] }
            for (let from = request.startNs; from < request.endNs; from += request.bucketNs) {
              const to = from + request.bucketNs
              const short = ids.filter((id) => length(id) < request.bucketNs && startNs[id] >= from && startNs[id] < to)
              expected.count.push(short.length)
              expected.longest.push(Math.max(-1, ...short.map(length)))
              expected.busy.forEach((busy) => busy.push(0))
              for (const id of ids) {
                expected.busy[commandInk(kind[id], direction[id])][expected.count.length - 1] += common(
                  startNs[id],
                  endNs[id],
                  from,
                  to,
                )
              }
            }
            const buckets = tracks[row].buckets?.detail
            expect({
              count: expected.count.map((_, at) => buckets?.count[at] ?? 0),
              longest: expected.count.map((_, at) => (buckets?.count[at] ? length(buckets.id[at]) : -1)),
              busy: [0, 1, 2, 3].map((ink) => busyByBucket(tracks[row], view.buckets, ink)),
            }).toEqual(expected)
          })
        }
      }),
    )
  })

  test('has in each bucket the overlap and compute that the figures give for that range', async () => {
    await fc.assert(
      fc.property(anyTrace, anyLeaf, anyView, (trace, leaf, wide) => {
        const timeline = timelineOf(trace, leaf)
        const [strip, compute] = ['Overlap', 'Compute'].map((name) => laneNamed(timeline, name))
        fc.pre(compute !== undefined)
        const view = { ...wide, buckets: 1 + (wide.buckets % 40) }
        const request = requestFor(trace, view, [strip.union, compute.union])
        const { tracks } = timeline.frame(request)
        const figures = Array.from({ length: view.buckets }, (_, bucket) => {
          const startNs = request.startNs + bucket * request.bucketNs
          return figuresOf(sourceOf(trace), { type: 'range', startNs, endNs: startNs + request.bucketNs })[0]
        })
        expect(busyByBucket(tracks[0], view.buckets, 0)).toEqual(figures.map(({ overlapNs }) => overlapNs))
        expect(busyByBucket(tracks[1], view.buckets, 0)).toEqual(figures.map(({ computeNs }) => computeNs))
      }),
    )
  })

  test('is exact to the nanosecond after ten hours', () => {
    const late = 36_000e9
    const commands = Array.from({ length: 50 }, (_, i) => ({
      queue: 0,
      kind: 'kernel',
      start: i && late + i * 7,
      length: 3,
    }))
    const timeline = timelineOf(traceOf(commands), 4)
    const tracks = laneNamed(timeline, 'queue 0').rows
    const { bars } = timeline.frame({ startNs: late + 69, endNs: late + 80, bucketNs: 1, tracks }).tracks[0]
    expect([...bars.startNs, ...bars.endNs].map((ns) => ns - late)).toEqual([70, 77, 73, 80])
  })

  test('keeps the busy time of a queue with more commands at once than rows', () => {
    const commands = Array.from({ length: 100 }, (_, i) => ({ queue: 1, kind: 'kernel', start: i, length: 1000 }))
    const timeline = timelineOf(traceOf(commands))
    const { rows, union } = laneNamed(timeline, 'queue 1')
    expect(rows).toHaveLength(maxRows)
    const [track] = timeline.frame({ startNs: 0, endNs: 2048, bucketNs: 2048, tracks: [union], detailed: true }).tracks
    expect(busyByBucket(track, 1, 0)).toEqual([1099])
  })

  test('marks exactly the bars and buckets of emphasized commands', async () => {
    await fc.assert(
      fc.property(anyTrace, anyView, fc.integer({ min: 1, max: 5 }), (trace, view, every) => {
        const { startNs, endNs, queue, length } = trace.commands
        const chosen = [...Array(length).keys()].filter((id) => id % every === 0)
        const timeline = timelineOf(trace)
        const lane = lanesOf(timeline.info).at(-1)
        const request = requestFor(trace, view, lane.rows)
        const short = chosen.filter((id) => queue[id] === lane.owner && endNs[id] - startNs[id] < request.bucketNs)
        const marked = new Set(short.map((id) => Math.floor((startNs[id] - request.startNs) / request.bucketNs)))
        const emphasis = new Emphasis(readerOf(trace), timeline.info, CommandSet.of(length, chosen))
        for (const { bars, buckets, emphasized } of emphasis.apply(timeline.frame(request)).tracks) {
          expect([...emphasized.bars]).toEqual([...bars.id].map((id) => Number(id % every === 0)))
          if (buckets)
            expect([...emphasized.buckets]).toEqual([...buckets.starts.keys()].map((at) => Number(marked.has(at))))
        }
      }),
    )
  })
})

test('stepping visits every command of a lane once, in either direction', async () => {
  await fc.assert(
    fc.property(anyTrace, anyLeaf, fc.constantFrom(1, -1), (trace, leaf, direction) => {
      const timeline = timelineOf(trace, leaf)
      const lane = lanesOf(timeline.info).at(-1)
      fc.pre(lane.rows.length < maxRows)
      const { endNs } = trace.commands
      const expected = slowRows(trace, lane.owner)
        .flat()
        .sort((a, b) => direction * (endNs[a] - endNs[b] || a - b))
      const visited = []
      let slice = { endNs: direction > 0 ? -1 : trace.endNs + 1, id: 0 }
      while ((slice = timeline.step({ lane: lane.key, endNs: slice.endNs, id: slice.id, direction })))
        visited.push(slice.id)
      expect(visited).toEqual(expected)
    }),
  )
})

test('of thousands of queues, the busiest have lanes and the rest share one', () => {
  const once = Array.from({ length: 3000 }, (_, queue) => ({ queue, kind: 'kernel', start: 10 * queue, length: 5 }))
  const busy = once.slice(0, 40).map((command) => ({ ...command, queue: 7, start: 40_000 + command.start }))
  const trace = traceOf([...once, ...busy], { queues: 3000 })
  const timeline = timelineOf(trace)
  const lanes = lanesOf(timeline.info).filter(({ type }) => type === 'queue')
  expect(lanes.map(({ name }) => name)).toEqual(['queue 7', '2,999 queues'])
  const [{ bars }] = timeline.frame({ startNs: 0, endNs: 50_000, bucketNs: 4, tracks: lanes[1].rows }).tracks
  expect(bars.id).toHaveLength(2999)
  expect(placesOf(sourceOf(trace), timeline.info, [7, 100]).map(({ lane }) => lane)).toEqual([
    lanes[0].key,
    lanes[1].key,
  ])
})

describe('a stored timeline', () => {
  const trace = shapedTrace('dense', 150_000)
  const built = timelineOf(trace)
  const tracks = lanesOf(built.info).flatMap(({ rows }) => rows)
  const sizeOf = (pieces) => [...pieces].reduce((sum, bytes) => sum + bytes.length, 0)

  test('reads no column and few pages for a view of the whole run', () => {
    const stored = new Map()
    const read = []
    const get = (key) => (stored.has(key) ? read[read.push(stored.get(key)) - 1] : undefined)
    const cache = { get, put: (key, bytes) => stored.set(key, bytes) }
    cachedTimeline(cache, readerOf(trace))
    read.length = 0
    const opened = cachedTimeline(cache, { source: { load: () => expect.unreachable() } })
    expect(opened.frame(wholeFrame(built, tracks))).toEqual(built.frame(wholeFrame(built, tracks)))
    expect(sizeOf(read)).toBeLessThan(sizeOf(stored.values()) / 20)
  })

  test('is built again when a page is missing', () => {
    const stored = new Map()
    const cache = { get: (key) => stored.get(key), put: (key, bytes) => stored.set(key, bytes) }
    const opened = cachedTimeline(cache, readerOf(trace))
    stored.clear()
    expect(opened.frame(wholeFrame(built, tracks))).toEqual(built.frame(wholeFrame(built, tracks)))
  })

  test('works from memory when the cache keeps nothing', () => {
    const opened = cachedTimeline({ get: () => undefined, put: () => {} }, readerOf(trace))
    expect(opened.frame(wholeFrame(built, tracks))).toEqual(built.frame(wholeFrame(built, tracks)))
  })

  test('packs whole when it fits', () => {
    const opened = unpackTimeline(packTimeline(built, 1e8))
    const close = { startNs: 1e8, endNs: 1.001e8, bucketNs: 64, tracks }
    expect(opened.info.summarizedNs).toBeUndefined()
    expect(opened.frame(close)).toEqual(built.frame(close))
  })

  test('packs a range with all that touches it, and nothing else', () => {
    const range = { startNs: 97657 * 1024, endNs: 117187 * 1024 }
    const packed = packTimeline(built.within(range), 1e8)
    const opened = unpackTimeline(packed)
    const barsIn = (timeline, view) =>
      timeline.frame({ ...view, bucketNs: 1024, tracks }).tracks.map(({ bars }) => bars)
    expect(barsIn(opened, { startNs: 0.9e8, endNs: 1.3e8 })).toEqual(barsIn(built, range))
    expect(packed.length).toBeLessThan(100_000)
  })

  test('packs small by dropping detail, and says so', () => {
    const packed = packTimeline(built, 400_000)
    const opened = unpackTimeline(packed)
    expect(packed.length).toBeLessThanOrEqual(400_000)
    const close = { startNs: 1e8, endNs: 1.001e8, bucketNs: 64, tracks }
    const coarse = built.frame({ ...close, bucketNs: opened.info.summarizedNs })
    expect(opened.frame(close).tracks).toEqual(coarse.tracks)
    expect(opened.frame(wholeFrame(built, tracks))).toEqual(built.frame(wholeFrame(built, tracks)))
  })
})
