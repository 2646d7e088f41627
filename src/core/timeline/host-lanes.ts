import { outlineOf } from '../analysis/phases/find-phases.ts'
import { inOrderOfStart, type IntervalSink, type Intervals } from '../columns/time-order.ts'
import type { RunReader } from '../run-reader.ts'
import type { TraceHeader } from '../trace/header.ts'
import { CommandFlag, none, Role } from '../trace/model.ts'
import { inOrderOfRank } from '../trace/ranks.ts'
import { pickRows } from '../trace/pick.ts'
import { scan, type TraceSource } from '../trace/source.ts'
import { plural } from '../units.ts'
import { LaneWriter, type IndexWriter } from './index/index-writer.ts'
import type { Labels } from './labels.ts'
import { threadsWithLanes } from './lane-owners.ts'
import { inkNames, laneKey, sharedLaneKey, tagOf, type Lane, type LaneGroup, type TimeRange } from './model.ts'

const [blocked, enqueue, other, build] = inkNames.call.keys()

const inkOfRole = new Uint8Array(256).fill(other)
inkOfRole[Role.finish] = inkOfRole[Role.wait] = blocked
inkOfRole[Role.enqueue] = enqueue
inkOfRole[Role.build] = build

/** Where a call or a region is drawn to. One that never ended lasts to the end of the trace. */
export const drawnEndNs = (header: TraceHeader, startNs: number, endNs: number): number =>
  Math.max(endNs >= 0 ? Math.min(endNs, header.endNs) : header.endNs, startNs)

function callBlocks(source: TraceSource) {
  return Array.from(scan(source, 'calls', ['enterNs']), ({ enterNs, first, length }) => {
    let [firstStartNs, lastStartNs] = [Number.MAX_VALUE, -1]
    for (let row = 0; row < length; row++) {
      if (enterNs[row] < firstStartNs) firstStartNs = enterNs[row]
      if (enterNs[row] > lastStartNs) lastStartNs = enterNs[row]
    }
    return { first, end: first + length, firstStartNs, lastStartNs }
  })
}

/** By lane. `laneOf` gives each thread's. */
function writeCalls(source: TraceSource, laneOf: Uint32Array, index: IndexWriter, labels: Labels) {
  const { header } = source
  const writers = Array<LaneWriter | null>(header.threads.length + 1).fill(null)
  const read = ({ first, end }: { first: number; end: number }, sink: IntervalSink) => {
    const columns = ['role', 'name', 'thread', 'enterNs', 'exitNs', 'target'] as const
    const { role, name, thread, enterNs, exitNs, target, length } = source.load('calls', columns, first, end)
    const enqueued = new Int32Array(length)
    for (let row = 0; row < length; row++) enqueued[row] = role[row] === Role.enqueue ? target[row] : none
    const { flags } = pickRows(source, 'commands', ['flags'], enqueued)
    for (let row = 0; row < length; row++) {
      if (!(enterNs[row] >= 0 && enterNs[row] <= header.endNs)) continue
      const tag = tagOf(labels.ofCall(name[row]), flags[row] & CommandFlag.blocking ? blocked : inkOfRole[role[row]])
      sink.add(enterNs[row], drawnEndNs(header, enterNs[row], exitNs[row]), first + row, laneOf[thread[row]], tag)
    }
  }
  const visit = ({ startNs, endNs, id, owner, tag }: Intervals, order: Uint32Array) => {
    for (let i = 0; i < order.length; i++) {
      const row = order[i]
      ;(writers[owner[row]] ??= new LaneWriter(index, 'calls')).add(startNs[row], endNs[row], id[row], tag[row])
    }
  }
  inOrderOfStart(callBlocks(source), read, visit)
  return writers
}

/** A slice's id is this plus its row of `ranges`. Lower ids are the header's regions and the phases. */
export const firstRangeId = 2 ** 30

/** By lane, as `writeCalls`. */
function writeRanges(source: TraceSource, laneOf: Uint32Array, index: IndexWriter, labels: Labels) {
  const { header } = source
  const writers = new Map<number, LaneWriter>()
  const blocks = Array.from(scan(source, 'ranges', ['startNs']), ({ startNs, first, length }) => ({
    first,
    end: first + length,
    firstStartNs: startNs.reduce((a, b) => Math.min(a, b)),
    lastStartNs: startNs.reduce((a, b) => Math.max(a, b)),
  }))
  const read = ({ first, end }: { first: number; end: number }, sink: IntervalSink) => {
    const columns = ['name', 'thread', 'startNs', 'endNs'] as const
    const { name, thread, startNs, endNs, length } = source.load('ranges', columns, first, end)
    // Backwards, since of two that start together the outer one ended later, and takes the upper row.
    for (let row = length - 1; row >= 0; row--) {
      const [id, tag] = [firstRangeId + first + row, tagOf(labels.ofCall(name[row]), 0)]
      sink.add(startNs[row], drawnEndNs(header, startNs[row], endNs[row]), id, laneOf[thread[row]], tag)
    }
  }
  inOrderOfStart(blocks, read, ({ startNs, endNs, id, owner, tag }, order) => {
    for (const row of order) {
      if (!writers.has(owner[row])) writers.set(owner[row], new LaneWriter(index))
      writers.get(owner[row])!.add(startNs[row], endNs[row], id[row], tag[row])
    }
  })
  return writers
}

type Named = TimeRange & { readonly name: string; readonly id: number }

function regionTracks(header: TraceHeader, regions: readonly Named[], index: IndexWriter, labels: Labels) {
  const writer = new LaneWriter(index)
  // Of regions that start together, the outer one takes the upper row.
  for (const { name, id, ...times } of regions.toSorted((a, b) => a.startNs - b.startNs || b.endNs - a.endNs)) {
    const startNs = Math.min(Math.round(times.startNs), header.endNs)
    writer.add(startNs, Math.round(drawnEndNs(header, startNs, times.endNs)), id, tagOf(labels.intern(name), 0))
  }
  return writer.finish()
}

/** The run's phases, whose ids follow those of the regions; then for each thread, its regions above its calls. */
export function hostGroup(run: RunReader, index: IndexWriter, labels: Labels): LaneGroup {
  const { source } = run
  const { header } = source
  const { threads, regions, processes } = header
  const hasLane = threadsWithLanes(source)
  const laneOf = Uint32Array.from(hasLane, (has, thread) => (has ? thread : threads.length))
  const calls = writeCalls(source, laneOf, index, labels)
  const ranges = writeRanges(source, laneOf, index, labels)
  const timedRegions = regions
    .map((region, id) => ({ ...region, id }))
    .filter(({ startNs, rangeCount }) => startNs >= 0 && rangeCount === undefined)
  const regionsOf = Map.groupBy(timedRegions, ({ thread }) => laneOf[thread])
  const lanes: Lane[] = []

  const phases = outlineOf(run.source, run.remember).parts.map((phase, at) => ({ ...phase, id: regions.length + at }))
  if (phases.length > 0) {
    const tracks = regionTracks(header, phases, index, labels)
    lanes.push({ key: 'regions phases', name: 'Phases', note: '', type: 'regions', owner: 0, ...tracks })
  }
  const threadOrder = inOrderOfRank(threads.map(({ process }) => processes[process]))
  // The lane after the threads' own is the one that many share.
  const laneOrder = [...threadOrder, threads.length]
  laneOrder.forEach((lane) => {
    const writer = calls[lane]
    if (!writer && !regionsOf.has(lane) && !ranges.has(lane)) return
    const thread = threads.at(lane)
    const name = thread?.name ?? plural(threads.length - hasLane.reduce((sum, has) => sum + has, 0), 'thread')
    const identity = (type: Lane['type']) =>
      thread
        ? { type, key: laneKey(type, lane), owner: lane }
        : { type, key: sharedLaneKey(type, 0), owner: 0, shared: true as const }
    if (regionsOf.has(lane) || ranges.has(lane)) {
      const tracks = ranges.get(lane)?.finish() ?? regionTracks(header, regionsOf.get(lane)!, index, labels)
      lanes.push({ ...identity('regions'), name: 'Regions', note: threads.length > 1 ? name : '', ...tracks })
    }
    const owner = thread && processes.length > 1 ? processes[thread.process] : undefined
    const note = owner?.rank === undefined ? (owner ? `pid ${owner.pid}` : '') : `rank ${owner.rank}`
    if (writer) lanes.push({ ...identity('thread'), name, note, ...writer.finish() })
  })
  return { key: 'host', type: 'host', name: 'Host', note: '', lanes }
}
