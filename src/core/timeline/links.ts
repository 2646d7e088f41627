import { extentOf } from '../analysis/figures.ts'
import { firstAbove } from '../columns/order.ts'
import { firstOf } from '../columns/table.ts'
import { MemoryType, none, type Trace } from '../trace/model.ts'
import type { Scope } from '../trace/scope.ts'
import { orTraceEnd } from './host-lanes.ts'
import { commandLabel } from './labels.ts'
import { laneKey, type Links, type Slice } from './model.ts'

const maxArrows = 24
const maxSharersEachWay = 100

/** Where a command is drawn, or null if it is untimed. */
export function commandSlice(trace: Trace, id: number): Slice | null {
  const { queue, startNs, endNs } = trace.commands
  if (!(startNs[id] >= 0)) return null
  const lane = laneKey('queue', queue[id])
  return { lane, id, startNs: startNs[id], endNs: endNs[id], label: commandLabel(trace, id) }
}

export function callSlice(trace: Trace, id: number): Slice | null {
  const { thread, name, enterNs, exitNs } = trace.calls
  if (!(enterNs[id] >= 0)) return null
  const endNs = orTraceEnd(trace, exitNs[id])
  return { lane: laneKey('thread', thread[id]), id, startNs: enterNs[id], endNs, label: trace.strings[name[id]] }
}

function waitersOf({ commands, waits }: Trace, command: number): number[] {
  const waiters = new Set<number>()
  for (let wait = 0; waiters.size < maxArrows; wait++) {
    wait = waits.event.indexOf(command, wait)
    if (wait < 0) break
    waiters.add(firstAbove(commands.waitsEnd, wait))
  }
  return [...waiters]
}

/** Two sub-buffers of one buffer share nothing unless their bytes meet. */
function sharersOf({ commands, accesses, memories }: Trace, command: number): number[] {
  const { accessesEnd } = commands
  const { memory, length } = accesses
  const { type, root, offset, size } = memories
  const [first, end] = [firstOf(accessesEnd, command), accessesEnd[command]]
  const shared = new Uint8Array(memories.length)
  for (const own of new Set(memory.subarray(first, end))) {
    if (type[own] === MemoryType.host) continue
    for (let other = 0; other < shared.length; other++) {
      if (root[other] !== root[own]) continue
      const apart = offset[other] >= offset[own] + size[own] || offset[own] >= offset[other] + size[other]
      if (!apart) shared[other] = 1
    }
  }
  const nearest = (from: number, step: number) => {
    const users = new Set<number>()
    for (let access = from; access >= 0 && access < length; access += step) {
      if (shared[memory[access]] && users.add(firstAbove(accessesEnd, access)).size === maxSharersEachWay) break
    }
    return [...users]
  }
  return [...nearest(first - 1, -1), ...nearest(end, 1)]
}

export function linksOf(trace: Trace, command: number): Links {
  const { waitsEnd, call } = trace.commands
  const slices = (commands: Iterable<number>) => [...commands].flatMap((id) => commandSlice(trace, id) ?? [])
  const awaited = new Set(trace.waits.event.subarray(firstOf(waitsEnd, command), waitsEnd[command]))
  return {
    command,
    slice: commandSlice(trace, command),
    call: call[command] === none ? null : callSlice(trace, call[command]),
    before: slices(awaited)
      .sort((a, b) => b.endNs - a.endNs)
      .slice(0, maxArrows),
    after: slices(waitersOf(trace, command)).sort((a, b) => a.startNs - b.startNs),
    sharers: slices(sharersOf(trace, command)),
  }
}

/** A region by its name, or, where others share that name, as the range in which its own commands ran. */
export function scopeOfRegion(trace: Trace, id: number): Scope | null {
  const region = trace.regions[id]
  if (!region) return null
  const { name } = region
  if (trace.regions.every((other) => other === region || other.name !== name)) return { type: 'region', name }
  const extent = extentOf({ ...trace, regions: [region] }, { type: 'region', name })
  const { startNs, endNs } = extent.endNs > extent.startNs ? extent : region
  return { type: 'range', startNs, endNs }
}
