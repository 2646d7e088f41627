// Places a block's skipped commands in time. Each runs as soon as it has been enqueued and its queue is free, for the
// mean time of its timed likes. A run of them must be over by its deadline: the next timed START on the queue, or the
// return of the next wait that covers them. Where they do not fit, they all shrink alike.
import { CommandFlag, Role, Timing, isWork, none } from '../../../trace/model.ts'
import { blockRows, type TraceSource } from '../../../trace/source.ts'
import { likenessColumns, likenessOf } from './likeness.ts'
import { never, type TimedSurvey } from './survey.ts'

export const estimatedColumns = ['timing', 'queuedNs', 'startNs', 'endNs'] as const
export type EstimatedBlock = Record<'queuedNs' | 'startNs' | 'endNs', Float64Array> & { timing: Uint8Array }

const columns = [...likenessColumns, ...estimatedColumns, 'flags', 'call', 'waitsEnd'] as const
const loadBlock = (source: TraceSource, first: number) => source.load('commands', columns, first, first + blockRows)
type Block = ReturnType<typeof loadBlock>

/** For each command: when the device had it, and when a wait saw it finished. */
function hostTimes(source: TraceSource, { first, length, call, queue, flags }: Block) {
  const readyNs = new Float64Array(length).fill(NaN)
  /** `clFinish` covers its queue's earlier commands in any order. Other waits do so only on an in-order queue. */
  const finishedNs = new Float64Array(length).fill(never)
  const awaitedNs = new Float64Array(length).fill(never)
  const lastOfQueue = new Map<number, number>()
  const nextCall = source.load('commands', ['call'], first + length, first + length + 1).call[0] ?? source.lengths.calls
  const sawDone = (event: number, ns: number) => {
    if (event >= first && event < first + length && ns < awaitedNs[event - first]) awaitedNs[event - first] = ns
  }
  let lists = source.load('eventLists', ['value'], 0, 0)
  const names = ['role', 'status', 'target', 'enterNs', 'exitNs'] as const
  const end = Math.max(nextCall, call[length - 1] + 1)
  for (let from = Math.max(call[0], 0); from < end; from += blockRows - (from % blockRows)) {
    const {
      role,
      status,
      target,
      enterNs,
      exitNs,
      length: count,
    } = source.load('calls', names, from, Math.min(from - (from % blockRows) + blockRows, end))
    for (let k = 0; k < count; k++) {
      if (target[k] === none || status[k] !== 0) continue
      if (role[k] === Role.enqueue) {
        const row = target[k] - first
        if (row < 0 || row >= length) continue
        const blocks = flags[row] & CommandFlag.blocking
        readyNs[row] = blocks ? enterNs[k] : exitNs[k]
        if (blocks) sawDone(target[k], exitNs[k])
        lastOfQueue.set(queue[row], row)
      } else if (role[k] === Role.finish) {
        const row = lastOfQueue.get(target[k])
        if (row !== undefined && exitNs[k] < finishedNs[row]) finishedNs[row] = exitNs[k]
      } else if (role[k] === Role.pollFinished) {
        sawDone(target[k], exitNs[k])
      } else if (role[k] === Role.wait) {
        const at = target[k] - lists.first
        if (!(at >= 0 && at + lists.value[at] < lists.length))
          lists = source.load('eventLists', ['value'], target[k], target[k] + blockRows)
        const list = target[k] - lists.first
        for (const event of lists.value.subarray(list + 1, list + 1 + lists.value[list])) sawDone(event, exitNs[k])
      }
    }
  }
  return { readyNs, finishedNs, awaitedNs }
}

export function scheduleBlock(
  source: TraceSource,
  survey: TimedSurvey,
  meansNs: ReadonlyMap<number, number>,
  first: number,
): EstimatedBlock {
  const { queues, endNs: axisEndNs } = source.header
  const block = loadBlock(source, first)
  const { kind, queue, waitsEnd, length } = block
  const [timing, queuedNs, startNs, endNs] = [
    block.timing.slice(),
    block.queuedNs.slice(),
    block.startNs.slice(),
    block.endNs.slice(),
  ]
  const { readyNs, finishedNs, awaitedNs } = hostTimes(source, block)
  const likeness = likenessOf(source, block)
  const edges = new Map(survey.edges[first / blockRows].map(([own, ...times]) => [own, times]))
  const lanes = new Map<number, Lane>()
  const laneOf = (own: number) => {
    let lane = lanes.get(own)
    if (lane) return lane
    const [freeNs, untilNs] = edges.get(own) ?? [0, never]
    const { device, order } = queues[own]
    lane = {
      inOrder: order === 'in-order',
      gapNs: survey.devices[device].gapNs,
      freeNs,
      deadlineNs: Math.min(untilNs, axisEndNs),
      workNs: 0,
    }
    lanes.set(own, lane)
    return lane
  }

  // Backwards: each command's deadline, and the work that its queue must do from it on by then.
  const durationNs = new Float64Array(length)
  const deadlineNs = new Float64Array(length)
  const workNs = new Float64Array(length)
  let lane = laneOf(queue[0])
  for (let row = length - 1; row >= 0; row--) {
    if (row === length - 1 || queue[row] !== queue[row + 1]) lane = laneOf(queue[row])
    const skipped = timing[row] === Timing.skipped
    const ownNs = skipped ? awaitedNs[row] : isWork(kind[row]) && startNs[row] >= 0 ? startNs[row] : never
    const limitNs = Math.min(finishedNs[row], lane.inOrder ? ownNs : never)
    if (limitNs < lane.deadlineNs) {
      lane.deadlineNs = limitNs
      lane.workNs = 0
    }
    if (!skipped) continue
    durationNs[row] = isWork(kind[row]) ? (meansNs.get(likeness[row]) ?? 0) : 0
    deadlineNs[row] = Math.min(lane.deadlineNs, awaitedNs[row])
    workNs[row] = lane.workNs += lane.gapNs + durationNs[row]
  }

  const firstWait = first === 0 ? 0 : source.load('commands', ['waitsEnd'], first - 1, first).waitsEnd[0]
  const { event } = source.load('waits', ['event'], firstWait, waitsEnd[length - 1])
  for (let row = 0; row < length; row++) {
    if (row === 0 || queue[row] !== queue[row - 1]) lane = laneOf(queue[row])
    if (timing[row] !== Timing.skipped) {
      if (lane.inOrder && isWork(kind[row]) && endNs[row] > lane.freeNs) lane.freeNs = endNs[row]
      continue
    }
    let fromNs = Math.max(lane.freeNs, readyNs[row] || 0)
    for (let wait = row === 0 ? firstWait : waitsEnd[row - 1]; wait < waitsEnd[row]; wait++) {
      const awaited = event[wait - firstWait] - first
      if (awaited >= 0 && endNs[awaited] > fromNs) fromNs = endNs[awaited]
    }
    // The clocks' error can put a deadline before the enqueue, but never before what the queue ran last.
    const byNs = Math.max(deadlineNs[row], lane.inOrder ? lane.freeNs : 0)
    fromNs = Math.min(fromNs, byNs)
    const scale = Math.min((byNs - fromNs) / workNs[row], 1) || 0
    startNs[row] = Math.floor(fromNs + scale * lane.gapNs)
    lane.freeNs = endNs[row] = Math.floor(startNs[row] + scale * durationNs[row])
    queuedNs[row] = Math.min(readyNs[row], startNs[row])
    timing[row] = Timing.timed
  }
  return { timing, queuedNs, startNs, endNs }
}

interface Lane {
  readonly inOrder: boolean
  readonly gapNs: number
  freeNs: number
  deadlineNs: number
  workNs: number
}
