// These answer a click, so they read rows of a stored trace rather than whole columns wherever they can.
import { extentOf } from '../analysis/figures/figures.ts'
import { firstAbove } from '../columns/order.ts'
import { rowsOf } from '../columns/table.ts'
import { childRows, pickRows, valueAt } from '../queries/pick.ts'
import { MemoryType, none, type Trace } from '../trace/model.ts'
import type { Scope } from '../trace/scope.ts'
import { orTraceEnd } from './host-lanes.ts'
import { commandLabel } from './labels.ts'
import { laneKey, type Links, type Slice } from './model.ts'

const maxArrows = 24
const maxSharersEachWay = 100
/** Sharers are looked for among this many commands on each side. */
const sharerReach = 10_000

/** Where these commands are drawn; null for one that is untimed. */
function commandSlices({ commands, strings }: Trace, ids: readonly number[]): (Slice | null)[] {
  const picked = pickRows(commands, ['kind', 'name', 'bytes', 'queue', 'startNs', 'endNs'], ids)
  return ids.map((id, row) => {
    const [startNs, endNs] = [picked.startNs[row], picked.endNs[row]]
    const label = commandLabel({ commands: picked, strings }, row)
    return startNs >= 0 ? { lane: laneKey('queue', picked.queue[row]), id, startNs, endNs, label } : null
  })
}

function enqueueSlice(trace: Trace, command: number): Slice | null {
  const id = valueAt(trace.commands, 'call', command)
  if (id === none) return null
  const { thread, name, enterNs, exitNs } = pickRows(trace.calls, ['thread', 'name', 'enterNs', 'exitNs'], [id])
  const times = { startNs: enterNs[0], endNs: orTraceEnd(trace, exitNs[0]) }
  return times.startNs >= 0 ? { lane: laneKey('thread', thread[0]), id, ...times, label: trace.strings[name[0]] } : null
}

/** Where to look for these commands. An untimed one is found at its enqueue call. */
export function placesOf(trace: Trace, commands: readonly number[]): Slice[] {
  const ids = commands.filter((id) => id < trace.commands.length)
  return commandSlices(trace, ids).flatMap((slice, row) => slice ?? enqueueSlice(trace, ids[row]) ?? [])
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
  const first = Math.max(command - sharerReach, 0)
  const ends = rowsOf(commands, 'accessesEnd', first, command + sharerReach + 1)
  const [firstAccess] = childRows(commands, 'accessesEnd', first)
  const used = rowsOf(accesses, 'memory', firstAccess, ends.at(-1)!)
  const usedBy = (user: number) =>
    used.subarray(user === first ? 0 : ends[user - first - 1] - firstAccess, ends[user - first] - firstAccess)

  const nearby = [...new Set(used)]
  const { type, root, offset, size } = pickRows(memories, ['type', 'root', 'offset', 'size'], nearby)
  const own = Array.from(usedBy(command), (memory) => nearby.indexOf(memory)).filter(
    (at) => type[at] !== MemoryType.host,
  )
  const meet = (a: number, b: number) =>
    root[a] === root[b] && !(offset[a] >= offset[b] + size[b] || offset[b] >= offset[a] + size[a])
  const shared = new Set(nearby.filter((_, other) => own.some((at) => meet(at, other))))

  return [-1, 1].flatMap((step) => {
    const users: number[] = []
    for (let user = command + step; ends[user - first] >= 0 && users.length < maxSharersEachWay; user += step) {
      if (usedBy(user).some((memory) => shared.has(memory))) users.push(user)
    }
    return users
  })
}

export function linksOf(trace: Trace, command: number): Links {
  const slices = (ids: readonly number[]) => commandSlices(trace, ids).filter((slice) => slice !== null)
  const waits = rowsOf(trace.waits, 'event', ...childRows(trace.commands, 'waitsEnd', command))
  const awaited = slices([...new Set(waits)].filter((event) => event >= 0))
  return {
    command,
    slice: commandSlices(trace, [command])[0],
    call: enqueueSlice(trace, command),
    before: awaited.sort((a, b) => b.endNs - a.endNs).slice(0, maxArrows),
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
