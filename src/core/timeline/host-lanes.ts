import { groupRows, sortRows } from '../columns/order.ts'
import { CommandFlag, none, Role, type Trace } from '../trace/model.ts'
import type { IndexWriter } from './index/index-writer.ts'
import type { Labels } from './labels.ts'
import { inkNames, laneKey, tagOf, type Lane, type LaneGroup } from './model.ts'

const [blocked, enqueue, other, build] = inkNames.call.keys()

const inkOfRole = new Uint8Array(256).fill(other)
inkOfRole[Role.finish] = inkOfRole[Role.wait] = blocked
inkOfRole[Role.enqueue] = enqueue
inkOfRole[Role.build] = build

/** A call or region that never ended lasts to the end of the trace. */
export const orTraceEnd = (trace: Trace, endNs: number): number => (endNs >= 0 ? endNs : trace.endNs)

function callTracks(trace: Trace, calls: Uint32Array, labelOfString: Int32Array, index: IndexWriter, labels: Labels) {
  const { role, name, enterNs, exitNs, target } = trace.calls
  const { flags } = trace.commands
  return index.pack((add) => {
    for (let i = 0; i < calls.length; i++) {
      const call = calls[i]
      let ink = inkOfRole[role[call]]
      if (ink === enqueue && target[call] !== none && flags[target[call]] & CommandFlag.blocking) ink = blocked
      if (labelOfString[name[call]] < 0) labelOfString[name[call]] = labels.intern(trace.strings[name[call]])
      const endNs = Math.max(orTraceEnd(trace, exitNs[call]), enterNs[call])
      add(enterNs[call], endNs, call, tagOf(labelOfString[name[call]], ink))
    }
  })
}

function regionTracks(trace: Trace, ids: Uint32Array, index: IndexWriter, labels: Labels) {
  const { regions } = trace
  // Of regions that start together, the outer one takes the upper row.
  ids.sort((a, b) => regions[a].startNs - regions[b].startNs || regions[b].endNs - regions[a].endNs)
  return index.pack((add) => {
    for (const id of ids) {
      const { name, startNs, endNs } = regions[id]
      add(startNs, Math.max(orTraceEnd(trace, endNs), startNs), id, tagOf(labels.intern(name), 0))
    }
  })
}

/** For each thread, its regions above its calls. */
export function hostGroup(trace: Trace, index: IndexWriter, labels: Labels): LaneGroup {
  const { thread, enterNs, length } = trace.calls
  const { threads, regions, processes } = trace
  const callsOf = groupRows(length, threads.length, (call) => (enterNs[call] >= 0 ? thread[call] : -1))
  const regionsOf = groupRows(regions.length, threads.length, (id) =>
    regions[id].startNs >= 0 ? regions[id].thread : -1,
  )
  const labelOfString = new Int32Array(trace.strings.length).fill(-1)
  const lanes: Lane[] = []
  threads.forEach(({ name, process }, owner) => {
    if (regionsOf[owner].length > 0) {
      const tracks = regionTracks(trace, regionsOf[owner], index, labels)
      const note = threads.length > 1 ? name : ''
      lanes.push({ key: laneKey('regions', owner), name: 'Regions', note, type: 'regions', owner, ...tracks })
    }
    if (callsOf[owner].length > 0) {
      const tracks = callTracks(trace, sortRows(callsOf[owner], enterNs), labelOfString, index, labels)
      const note = processes.length > 1 ? `pid ${processes[process].pid}` : ''
      lanes.push({ key: laneKey('thread', owner), name, note, type: 'thread', owner, ...tracks })
    }
  })
  return { key: 'host', type: 'host', name: 'Host', note: '', lanes }
}
