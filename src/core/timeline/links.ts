import { extentOf } from '../analysis/figures/figures.ts'
import { firstAbove } from '../columns/order.ts'
import type { RunReader } from '../run-reader.ts'
import { MemoryType, none } from '../trace/model.ts'
import { childRows, pickRows, valueAt } from '../trace/pick.ts'
import type { Scope } from '../trace/scope.ts'
import { blockRows, scan, type TraceSource } from '../trace/source.ts'
import { drawnEndNs, firstRangeId } from './host-lanes.ts'
import { commandLabel } from './labels.ts'
import { laneFinder } from './lane-owners.ts'
import type { Links, Slice, TimelineInfo } from './model.ts'

const maxArrows = 24
const maxSharersEachWay = 100
/** Sharers are looked for among this many commands on each side. */
const sharerReach = 10_000

/** Where these commands are drawn; null for one that is untimed. */
function commandSlices(source: TraceSource, info: TimelineInfo, ids: readonly number[]): (Slice | null)[] {
  const columns = ['kind', 'name', 'bytes', 'queue', 'startNs', 'endNs'] as const
  const { kind, name, bytes, queue, startNs, endNs } = pickRows(source, 'commands', columns, ids)
  const laneOf = laneFinder(info, source.header)
  return ids.map((id, row) => {
    if (!(startNs[row] >= 0)) return null
    const label = commandLabel(source.header.strings[name[row]], kind[row], bytes[row])
    return { lane: laneOf('queue', queue[row]), id, startNs: startNs[row], endNs: endNs[row], label }
  })
}

/** Where the calls that enqueued these commands are drawn; null for a command that has none. */
function enqueueSlices(source: TraceSource, info: TimelineInfo, commands: readonly number[]): (Slice | null)[] {
  const { header } = source
  const { call } = pickRows(source, 'commands', ['call'], commands)
  const { thread, name, enterNs, exitNs } = pickRows(source, 'calls', ['thread', 'name', 'enterNs', 'exitNs'], call)
  const laneOf = laneFinder(info, header)
  return Array.from(call, (id, row) => {
    if (id === none || !(enterNs[row] >= 0)) return null
    const times = { startNs: enterNs[row], endNs: drawnEndNs(header, enterNs[row], exitNs[row]) }
    return { lane: laneOf('thread', thread[row]), id, ...times, label: header.strings[name[row]] }
  })
}

/** Where to look for these commands. An untimed one is found at its enqueue call. */
export function placesOf(source: TraceSource, info: TimelineInfo, commands: readonly number[]): Slice[] {
  const ids = commands.filter((id) => id < source.lengths.commands)
  const slices = commandSlices(source, info, ids)
  const calls = enqueueSlices(
    source,
    info,
    ids.filter((_, row) => !slices[row]),
  ).values()
  return slices.flatMap((slice) => slice ?? calls.next().value ?? [])
}

/** For each block of `waits`, the oldest and the newest command that it names, so that a click reads few of them. */
function awaitedBounds({ source, remember }: RunReader): [oldest: number, newest: number][] {
  return remember('awaited-bounds', null, () =>
    Array.from(scan(source, 'waits', ['event']), ({ event }) => {
      let [oldest, newest] = [source.lengths.commands, -1]
      for (let wait = 0; wait < event.length; wait++) {
        if (event[wait] >= 0 && event[wait] < oldest) oldest = event[wait]
        if (event[wait] > newest) newest = event[wait]
      }
      return [oldest, newest]
    }),
  )
}

/** The command whose wait list holds this row of `waits`. */
function commandOfWait(source: TraceSource, wait: number): number {
  let [low, high] = [0, Math.ceil(source.lengths.commands / blockRows) - 1]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (valueAt(source, 'commands', 'waitsEnd', (middle + 1) * blockRows - 1) > wait) high = middle
    else low = middle + 1
  }
  const { waitsEnd, first } = source.load('commands', ['waitsEnd'], low * blockRows, (low + 1) * blockRows)
  return first + firstAbove(waitsEnd, wait)
}

function waitersOf(run: RunReader, command: number): number[] {
  const waiters = new Set<number>()
  awaitedBounds(run).forEach(([oldest, newest], block) => {
    if (command < oldest || command > newest || waiters.size >= maxArrows) return
    const { event, first } = run.source.load('waits', ['event'], block * blockRows, (block + 1) * blockRows)
    for (let at = event.indexOf(command); at >= 0 && waiters.size < maxArrows; at = event.indexOf(command, at + 1)) {
      waiters.add(commandOfWait(run.source, first + at))
    }
  })
  return [...waiters]
}

/** Two sub-buffers of one buffer share nothing unless their bytes meet. */
function sharersOf(source: TraceSource, command: number): number[] {
  const first = Math.max(command - sharerReach, 0)
  const ends = source.load('commands', ['accessesEnd'], first, command + sharerReach + 1).accessesEnd
  const [firstAccess] = childRows(source, 'accessesEnd', first)
  const used = source.load('accesses', ['memory'], firstAccess, ends.at(-1)!).memory
  const usedBy = (user: number) =>
    used.subarray(user === first ? 0 : ends[user - first - 1] - firstAccess, ends[user - first] - firstAccess)

  const nearby = [...new Set(used)]
  const { type, root, offset, size } = pickRows(source, 'memories', ['type', 'root', 'offset', 'size'], nearby)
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

export function linksOf(run: RunReader, info: TimelineInfo, command: number): Links {
  const { source } = run
  const slices = (ids: readonly number[]) => commandSlices(source, info, ids).filter((slice) => slice !== null)
  const waits = source.load('waits', ['event'], ...childRows(source, 'waitsEnd', command)).event
  const awaited = slices([...new Set(waits)].filter((event) => event >= 0))
  return {
    command,
    slice: commandSlices(source, info, [command])[0],
    call: enqueueSlices(source, info, [command])[0],
    before: awaited.sort((a, b) => b.endNs - a.endNs).slice(0, maxArrows),
    after: slices(waitersOf(run, command)).sort((a, b) => a.startNs - b.startNs),
    sharers: slices(sharersOf(source, command)),
  }
}

/**
 * What a slice of a regions lane stands for: a phase, or a region by its name. Where other regions share that name, it
 * is the range in which the region's own commands ran.
 */
export function scopeOfRegion(run: RunReader, id: number): Scope | null {
  if (id >= firstRangeId) return scopeOfRange(run, id - firstRangeId)
  const { regions } = run.source.header
  const region = regions.at(id)
  if (!region) return run.phases().parts.at(id - regions.length) ?? null
  const { name } = region
  if (regions.every((other) => other === region || other.name !== name)) return { type: 'region', name }
  const extent = extentOf(run.source, { ...region, type: 'phase' }, run.remember)
  const { startNs, endNs } = extent.endNs > extent.startNs ? extent : region
  return { type: 'range', startNs, endNs }
}

/** Null for a mark. */
function scopeOfRange({ source, remember }: RunReader, row: number): Scope | null {
  if (row >= source.lengths.ranges || valueAt(source, 'ranges', 'mark', row)) return null
  const { header } = source
  const columns = ['name', 'startNs', 'endNs', 'firstCommand', 'endCommand'] as const
  const [string, startNs, endNs, firstCommand, endCommand] = columns.map((name) => valueAt(source, 'ranges', name, row))
  const name = header.strings[string]
  if (header.regions.some((region) => region.name === name && region.rangeCount === 1)) return { type: 'region', name }
  const own = { startNs, endNs: drawnEndNs(header, startNs, endNs) }
  const extent = extentOf(source, { type: 'phase', name, ...own, firstCommand, endCommand }, remember)
  return { type: 'range', ...(extent.endNs > extent.startNs ? extent : own) }
}
