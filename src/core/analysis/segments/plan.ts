import type { Position } from '../../trace/ids.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { isWork, none, Role, type EventRef } from '../../trace/model.ts'
import { scan, type TraceSource } from '../../trace/source.ts'
import type { HandOver } from '../graph/span.ts'
import { targetsEvent } from './excerpt.ts'
import { ColumnReader } from './gather.ts'

/** The sizes that bound time and memory. A row is a call, a command, an entry of a wait list or an access. */
export interface SegmentSizes {
  /** From the start of one segment's span to the start of the next. */
  readonly rows: number
  /** How many of those rows the segment before has too. No more than `rows`. */
  readonly overlap: number
  /** How much further a span may reach, to take in the call that sets a user event. */
  readonly reach: number
  /** How many earlier commands a segment carries for their accesses. Other quotas are in proportion to it. */
  readonly carried: number
}

export function usualSizes({ queues, threads, regions }: TraceHeader): SegmentSizes {
  // Each segment has a few arrays by queue and by thread, and goes through the regions.
  const rows = Math.max(1 << 20, queues.length + threads.length + regions.length / 4)
  return { rows, overlap: 1 << 15, reach: 1 << 18, carried: 1 << 14 }
}

/** The calls and commands that one segment holds in full. */
export interface PlannedSpan {
  readonly from: Position
  /** The segment's own rows begin somewhere between these two. */
  earliestCut: Position
  latestCut: Position
  to: Position
}

/** Where a run's segments lie, and what each must leave for later ones. "Last span" means the last to begin before. */
export interface Plan {
  readonly spans: readonly PlannedSpan[]
  readonly inOrder: Uint8Array
  readonly handOvers: readonly HandOver[]
  /** By process: the thread that made its first call. */
  readonly firstThreads: ReadonlySet<number>
  /** By queue: the last span that uses it. */
  readonly lastSpanOfQueue: Int32Array
  /** By thread: its last call, and the last span in which it enqueues or sets a user event. */
  readonly lastCallOfThread: Int32Array
  readonly lastSpanOfThread: Int32Array
  /** The last span that names an event from before its start, or `none`. */
  lastSpanOfEvent(event: EventRef): number
}

/** Past this many, an old event comes without its ancestors, and races that it may rule out are left unchecked. */
const mostOldEvents = 1 << 21

/** Reads a few narrow columns of the whole run once. */
export function planSegments(source: TraceSource, sizes: SegmentSizes): Plan {
  const { header, lengths } = source
  const start = { call: 0, command: 0 }
  const end = { call: lengths.calls, command: lengths.commands }
  const spans: PlannedSpan[] = [{ from: start, earliestCut: start, latestCut: start, to: end }]
  const lastSpanOfQueue = new Int32Array(header.queues.length).fill(none)
  const lastSpanOfThread = new Int32Array(header.threads.length).fill(none)
  const lastCallOfThread = new Int32Array(header.threads.length).fill(none)
  const firstCallOfThread = new Map<number, number>()
  const lastSpanOfCommand = new Map<number, number>()
  const lastSpanOfUserEvent = new Uint16Array(lengths.userEvents)
  const waits = new ColumnReader(source, 'waits', 'event')
  const lists = new ColumnReader(source, 'eventLists', 'value')
  const setBy = new ColumnReader(source, 'userEvents', 'setBy')
  const commandBlocks = scan(source, 'commands', ['queue', 'waitsEnd', 'accessesEnd'])
  let commands = source.load('commands', ['queue', 'waitsEnd', 'accessesEnd'], 0, 0)

  let [call, command, wait, accesses] = [0, 0, 0, 0]
  let [span, spanStart] = [0, 0]
  /** The last call to set a user event that has been waited for. */
  let awaitedCall = none
  /** What is to be placed next, and after how many rows. */
  let next: 'from' | 'earliestCut' | 'latestCut' = 'from'
  let [dueAt, spanRows] = [sizes.rows, 0]
  /** The spans whose end is yet to be placed, each with the rows after which it is due. */
  const ending: { span: PlannedSpan; dueAt: number }[] = []
  let anyDueAt = dueAt

  function place(rows: number): void {
    const here = { call, command }
    while (rows >= dueAt) {
      if (next === 'from') {
        ending.push({ span: spans[span], dueAt: rows + sizes.overlap })
        span = spans.push({ from: here, earliestCut: end, latestCut: end, to: end }) - 1
        ;[spanStart, spanRows, next, dueAt] = [command, rows, 'earliestCut', rows + sizes.overlap / 4]
      } else {
        spans[span][next] = here
        dueAt = spanRows + (next === 'latestCut' ? sizes.rows : (sizes.overlap * 3) / 4)
        next = next === 'latestCut' ? 'from' : 'latestCut'
      }
    }
    while (ending.length > 0 && rows >= ending[0].dueAt + (call > awaitedCall ? 0 : sizes.reach)) {
      ending.shift()!.span.to = here
    }
    anyDueAt = Math.min(dueAt, ending[0]?.dueAt ?? Infinity)
  }

  function name(event: EventRef, awaits: boolean): void {
    if (event >= spanStart || ~event >= lengths.userEvents) return
    if (event < 0) {
      lastSpanOfUserEvent[~event] = span
      if (awaits) awaitedCall = Math.max(awaitedCall, setBy.at(~event))
    } else if (lastSpanOfCommand.size < mostOldEvents) lastSpanOfCommand.set(event, span)
  }

  /** No span begins between the last of them and its call. */
  function passCommands(last: number): void {
    for (; command <= last; command++) {
      if (command < last && call + command + wait + accesses >= anyDueAt) place(call + command + wait + accesses)
      if (command === commands.first + commands.length) commands = commandBlocks.next().value
      const row = command - commands.first
      lastSpanOfQueue[commands.queue[row]] = span
      accesses = commands.accessesEnd[row]
      for (; wait < commands.waitsEnd[row]; wait++) name(waits.at(wait), true)
    }
  }

  for (const { role, thread, target, length } of scan(source, 'calls', ['role', 'thread', 'target'])) {
    for (let row = 0; row < length; row++, call++) {
      if (call + command + wait + accesses >= anyDueAt) place(call + command + wait + accesses)
      if (lastCallOfThread[thread[row]] === none) firstCallOfThread.set(thread[row], call)
      lastCallOfThread[thread[row]] = call
      if (role[row] === Role.enqueue) passCommands(target[row])
      else if (targetsEvent(role[row]))
        name(target[row], role[row] === Role.callback || role[row] === Role.pollFinished)
      else if (role[row] === Role.finish && target[row] !== none) lastSpanOfQueue[target[row]] = span
      else if (role[row] === Role.wait && target[row] !== none) {
        for (let i = 1, count = lists.at(target[row]); i <= count; i++) name(lists.at(target[row] + i), true)
      }
      if (role[row] === Role.enqueue || role[row] === Role.setUserEvent) lastSpanOfThread[thread[row]] = span
    }
  }
  passCommands(lengths.commands - 1)
  // A span that the one before it holds in full is not needed.
  if (next !== 'from') spans.pop()

  return {
    spans,
    inOrder: queuesInOrder(source),
    ...threadLives(header, firstCallOfThread, lastCallOfThread),
    lastSpanOfQueue,
    lastCallOfThread,
    lastSpanOfThread,
    lastSpanOfEvent: (event) => (event >= 0 ? (lastSpanOfCommand.get(event) ?? none) : lastSpanOfUserEvent[~event]),
  }
}

/** See `Precedence.inOrder`. */
export function queuesInOrder(source: TraceSource, from?: number, to?: number): Uint8Array {
  const { queues } = source.header
  const inOrder = Uint8Array.from(queues, ({ order }) => Number(order !== 'out-of-order'))
  if (queues.every(({ order }) => order !== 'unknown')) return inOrder
  const busyUntil = new Float64Array(queues.length)
  for (const { queue, kind, startNs, endNs } of scan(
    source,
    'commands',
    ['queue', 'kind', 'startNs', 'endNs'],
    from,
    to,
  )) {
    for (let row = 0; row < queue.length; row++) {
      const q = queue[row]
      if (queues[q].order !== 'unknown' || !isWork(kind[row]) || Number.isNaN(startNs[row])) continue
      if (startNs[row] < busyUntil[q]) inOrder[q] = 0
      busyUntil[q] = endNs[row]
    }
  }
  return inOrder
}

/** A process's first thread probably starts each other one before its first call, and joins it after its last. */
function threadLives({ threads }: TraceHeader, firstCalls: ReadonlyMap<number, number>, lastCalls: Int32Array) {
  const firstThread = new Map<number, number>()
  const handOvers: HandOver[] = []
  for (const [worker, call] of firstCalls) {
    const main = firstThread.get(threads[worker].process)
    if (main === undefined) firstThread.set(threads[worker].process, worker)
    else handOvers.push({ call, from: main, to: worker }, { call: lastCalls[worker] + 1, from: worker, to: main })
  }
  return { handOvers: handOvers.sort((a, b) => a.call - b.call), firstThreads: new Set(firstThread.values()) }
}
