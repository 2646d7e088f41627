import { CommandFlag, isWork, none, Role } from '../../../trace/model.ts'
import { pickRows, valueAt } from '../../../trace/pick.ts'
import { scan, type TraceSource } from '../../../trace/source.ts'
import { symbolOf } from './lane.ts'
import { isLateWait } from './late-wait.ts'
import type { HostParts, Pattern } from './model.ts'

type Commands = { readonly index: number; readonly firstCommand: number; readonly endCommand: number }
type LaneOf = Pick<Pattern, 'lanesBy' | 'lane'>

/** The commands of one symbol. */
export interface WorkTally {
  count: number
  timed: number
  timedNs: number
  bytes: number
  /** The one that took longest, or else the first. */
  longest: number
  longestNs: number
}

/** What some iterations of a loop consist of, added up. */
export class Contents {
  iterations = 0
  /** By symbol. */
  readonly work = new Map<number, WorkTally>()
  /** In which any of the commands ran. */
  busyNs = 0
  /** Those that `host` covers. */
  calls = 0
  /** The calls from the end of the iteration before to the end of this one. */
  readonly host: { -readonly [Part in keyof HostParts]: number } = {
    waitNs: 0,
    buildNs: 0,
    allocationNs: 0,
    otherCallsNs: 0,
    ownCodeNs: 0,
  }
  readonly #source: TraceSource
  readonly #lane: LaneOf

  constructor(source: TraceSource, lane: LaneOf) {
    this.#source = source
    this.#lane = lane
  }

  add(iteration: Commands): this {
    this.iterations++
    this.#addCommands(iteration)
    if (this.#source.header.has.synchronization) this.#addCalls(iteration)
    return this
  }

  #addCommands({ firstCommand, endCommand }: Commands): void {
    const source = this.#source
    const columns = ['kind', 'name', 'bytes', 'queue', 'call', 'startNs', 'endNs'] as const
    for (const rows of scan(source, 'commands', columns, firstCommand, endCommand)) {
      const { kind, name, bytes, startNs, endNs } = rows
      const own = rowsOfLane(source, this.#lane, rows)
      for (const row of own) {
        const [symbol, command, ns] = [symbolOf(kind[row], name[row]), rows.first + row, endNs[row] - startNs[row]]
        const tally = this.work.get(symbol) ?? {
          count: 0,
          timed: 0,
          timedNs: 0,
          bytes: 0,
          longest: command,
          longestNs: -1,
        }
        this.work.set(symbol, tally)
        tally.count++
        tally.bytes += bytes[row] || 0
        if (!(ns >= 0)) continue
        tally.timed++
        tally.timedNs += ns
        if (ns > tally.longestNs) Object.assign(tally, { longest: command, longestNs: ns })
      }
      let untilNs = 0
      for (const row of own
        .filter((one) => isWork(kind[one]) && startNs[one] >= 0)
        .sort((a, b) => startNs[a] - startNs[b])) {
        this.busyNs += Math.max(endNs[row] - Math.max(startNs[row], untilNs), 0)
        untilNs = Math.max(untilNs, endNs[row])
      }
    }
  }

  #addCalls({ index, firstCommand, endCommand }: Commands): void {
    const source = this.#source
    const [first, last] = [firstCommand, endCommand - 1].map((command) => valueAt(source, 'commands', 'call', command))
    if (first === none || last === none) return
    const thread = valueAt(source, 'calls', 'thread', first)
    const [from, to] = [
      // The first iteration is timed from its own first command, so what the host did before is no part of it.
      index === 0 ? first : endOfIteration(source, thread, previousEnqueue(source, thread, first)),
      endOfIteration(source, thread, last),
    ]
    let untilNs = NaN
    for (const calls of scan(
      source,
      'calls',
      ['role', 'thread', 'target', 'enterNs', 'exitNs'],
      Math.min(from, first),
      to + 1,
    )) {
      const { role, target, enterNs, exitNs } = calls
      const { flags } = pickRows(
        source,
        'commands',
        ['flags'],
        target.map((command, row) => (role[row] === Role.enqueue ? command : none)),
      )
      for (let row = 0; row < calls.length; row++) {
        if (calls.thread[row] !== thread || !(exitNs[row] >= 0) || exitNs[row] <= untilNs) continue
        if (untilNs >= 0) {
          this.host.ownCodeNs += Math.max(enterNs[row] - untilNs, 0)
          const part = flags[row] & CommandFlag.blocking ? 'waitNs' : partOfRole[role[row]]
          if (role[row] !== Role.recorder) {
            this.calls++
            this.host[part ?? 'otherCallsNs'] += exitNs[row] - Math.max(enterNs[row], untilNs)
          }
        }
        untilNs = exitNs[row]
      }
    }
  }
}

const partOfRole: Readonly<Record<number, keyof HostParts | undefined>> = {
  [Role.finish]: 'waitNs',
  [Role.wait]: 'waitNs',
  [Role.poll]: 'waitNs',
  [Role.pollFinished]: 'waitNs',
  [Role.build]: 'buildNs',
  [Role.create]: 'allocationNs',
  [Role.release]: 'allocationNs',
  [Role.free]: 'allocationNs',
}

/** How far from an iteration's commands its calls are sought. */
const nearbyCalls = 4096

/** The thread's enqueue before `call`, or `call` itself if none is near. */
function previousEnqueue(source: TraceSource, own: number, call: number): number {
  const { role, thread, first } = source.load('calls', ['role', 'thread'], Math.max(call - nearbyCalls, 0), call)
  const row = role.findLastIndex((one, at) => one === Role.enqueue && thread[at] === own)
  return row < 0 ? call : first + row
}

/** The thread's last wait between this enqueue and its next, unless that comes late, or else the enqueue. */
function endOfIteration(source: TraceSource, own: number, enqueue: number): number {
  const columns = ['role', 'thread', 'enterNs', 'exitNs'] as const
  const { role, thread, enterNs, exitNs, first, length } = source.load('calls', columns, enqueue, enqueue + nearbyCalls)
  const target = valueAt(source, 'calls', 'target', enqueue)
  const blocks = target !== none && valueAt(source, 'commands', 'flags', target) & CommandFlag.blocking
  let end = 0
  for (let row = 1; row < length && !(thread[row] === own && role[row] === Role.enqueue); row++) {
    if (thread[row] !== own || partOfRole[role[row]] !== 'waitNs') continue
    const followsWait = end > 0 || blocks
    if (!followsWait || !isLateWait(exitNs[end], enterNs[row], exitNs[row])) end = row
  }
  return first + end
}

/** Those of some commands that belong to a lane. */
export function rowsOfLane(
  source: TraceSource,
  { lanesBy, lane }: LaneOf,
  rows: { queue: Uint32Array; call: Int32Array },
): number[] {
  const { threads, queues } = source.header
  const { thread } = pickRows(source, 'calls', ['thread'], rows.call)
  const laneOf = (row: number) => {
    const { process } = queues[rows.queue[row]]
    return lanesBy === 'process' ? process : rows.call[row] === none ? threads.length + process : thread[row]
  }
  return [...rows.call.keys()].filter((row) => laneOf(row) === lane)
}
