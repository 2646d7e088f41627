import type { Remember } from '../../byte-cache.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { Kind, Timing, isWork } from '../../trace/model.ts'
import type { Scope } from '../../trace/scope.ts'
import { scan, type Rows, type TraceSource } from '../../trace/source.ts'
import { queueEndsOf } from './activity.ts'
import { commandBlocks, touches, untimedRows } from './command-blocks.ts'
import { PossibleTime } from './possible-time.ts'
import { scopeStretches } from './scope-stretches.ts'

// An untimed command ran after its enqueue, and between its timed neighbours on an in-order queue. From that follows the
// most that such commands could add to a device's figures.

/** One device's untimed commands in a scope, and when they can have run. */
export class UntimedCommands {
  count = 0
  readonly kernels = new PossibleTime()
  readonly transfers = new PossibleTime()
  /** The kernels and transfers among them are all on one in-order queue, so none ran beside another. */
  takeTurns = true
  #queue = -1

  add({ queues }: TraceHeader, kind: number, queue: number, fromNs: number, toNs: number): void {
    this.count++
    if (!isWork(kind)) return
    if (this.#queue < 0) this.#queue = queue
    this.takeTurns &&= queue === this.#queue && queues[queue].order === 'in-order'
    ;(kind === Kind.kernel ? this.kernels : this.transfers).add(fromNs, toNs)
  }
}

/** What the untimed commands of a block need to know of the other blocks. */
interface UntimedBlock {
  readonly first: number
  readonly end: number
  /** For each of their in-order queues, the last END before the block and the first START after it. */
  readonly neighbours: [queue: number, endBeforeNs: number, startAfterNs: number][]
}

const columns = ['kind', 'queue', 'timing', 'startNs', 'endNs'] as const

/** Where the host's waits are not recorded, the trace can end before an untimed command does. */
const latestEndNs = ({ has, endNs }: TraceHeader): number => (has.synchronization ? endNs : endNs * 2)

function findUntimedBlocks(source: TraceSource): UntimedBlock[] {
  const lastEndNs = queueEndsOf(source.header)
  const awaitingStart = new Map<number, UntimedBlock['neighbours']>()
  const found: UntimedBlock[] = []
  for (const block of scan(source, 'commands', columns)) {
    const { kind, queue, timing, startNs, endNs, first, length } = block
    const untimedQueues = new Set<number>()
    for (let row = 0; row < length; row++) {
      if (!(startNs[row] >= 0) && timing[row] !== Timing.skipped) untimedQueues.add(queue[row])
    }
    const queues = [...untimedQueues].filter((own) => lastEndNs[own] >= 0)
    const neighbours: UntimedBlock['neighbours'] = queues.map((own) => [
      own,
      lastEndNs[own],
      latestEndNs(source.header),
    ])
    for (let row = 0; row < length; row++) {
      if (!(isWork(kind[row]) && startNs[row] >= 0 && lastEndNs[queue[row]] >= 0)) continue
      lastEndNs[queue[row]] = endNs[row]
      if (awaitingStart.size === 0) continue
      for (const waiting of awaitingStart.get(queue[row]) ?? []) waiting[2] = startNs[row]
      awaitingStart.delete(queue[row])
    }
    for (const entry of neighbours) if (!awaitingStart.get(entry[0])?.push(entry)) awaitingStart.set(entry[0], [entry])
    if (untimedQueues.size > 0) found.push({ first, end: first + length, neighbours })
  }
  return found
}

/** The blocks that may hold untimed commands of a scope. Those of a range are the ones enqueued in it. */
function untimedBlocks(source: TraceSource, scope: Scope, remember: Remember): UntimedBlock[] {
  const commands = scopeStretches(source, scope)
  const blocks = commandBlocks(source, remember).filter(
    (block) =>
      block.untimed > 0 &&
      (scope.type === 'range' ? touches(block.untimedEnqueues, scope) : commands.within(block).length > 0),
  )
  if (blocks.length === 0) return []
  const wanted = new Set(blocks.map(({ first }) => first))
  return remember('untimed-blocks', null, () => findUntimedBlocks(source)).filter(({ first }) => wanted.has(first))
}

/** For each row of a block, the last END before it and the first START after it on its queue, if that is in order. */
function neighbourTimes(header: TraceHeader, block: UntimedBlock, rows: Rows<'commands', (typeof columns)[number]>) {
  const { kind, queue, startNs, endNs, length } = rows
  const sweep = (times: Float64Array, side: 1 | 2, unbounded: number) => {
    const edges = new Map(block.neighbours.map((entry) => [entry[0], entry[side]]))
    const found = new Float64Array(length)
    for (let i = 0; i < length; i++) {
      const row = side === 1 ? i : length - 1 - i
      if (!(startNs[row] >= 0)) found[row] = edges.get(queue[row]) ?? unbounded
      else if (isWork(kind[row]) && edges.has(queue[row])) edges.set(queue[row], times[row])
    }
    return found
  }
  return { endBeforeNs: sweep(endNs, 1, 0), startAfterNs: sweep(startNs, 2, latestEndNs(header)) }
}

/** In the order of the header's devices. */
export function untimedByDevice(source: TraceSource, scope: Scope, remember: Remember): UntimedCommands[] {
  const { header } = source
  const commands = scopeStretches(source, scope)
  const found = header.devices.map(() => new UntimedCommands())
  for (const block of untimedBlocks(source, scope, remember)) {
    const loaded = source.load('commands', columns, block.first, block.end)
    const { endBeforeNs, startAfterNs } = neighbourTimes(header, block, loaded)
    const { rows, enqueuedNs } = untimedRows(source, loaded)
    const inScope = new Uint8Array(loaded.length)
    for (const [from, to] of commands.within(block)) inScope.fill(1, from, to)
    rows.forEach((row, i) => {
      if (loaded.timing[row] === Timing.skipped) return
      if (scope.type === 'range' ? !(enqueuedNs[i] >= scope.startNs && enqueuedNs[i] < scope.endNs) : !inScope[row])
        return
      const { device } = header.queues[loaded.queue[row]]
      const fromNs = Math.max(endBeforeNs[row], (header.devices[device].clock.joined && enqueuedNs[i]) || 0)
      found[device].add(header, loaded.kind[row], loaded.queue[row], fromNs, startAfterNs[row])
    })
  }
  return found
}
