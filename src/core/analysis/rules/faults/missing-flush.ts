import { firstOf } from '../../../columns/table.ts'
import { Edge } from '../../graph/model.ts'
import { isNeeded } from '../../graph/observed.ts'
import { ownsCall, type Segment } from '../../segments/model.ts'
import { runId } from '../../../trace/ids.ts'
import { commandsAreMissing } from '../../../trace/gaps.ts'
import { none, Role, type Trace } from '../../../trace/model.ts'
import { describeCall, describeCommand, describeQueue, nameCommand, sentence } from '../../../trace/describe.ts'
import type { Rule } from './rule.ts'
import { NextFlushes, type Flush } from './next-flush.ts'
import { Tally, type Words } from './tally.ts'

/** The host, in `call`, needed `unflushed`: directly, or because `waiter` lists its event, or by way of a callback. */
interface Stall {
  readonly call: number
  readonly waiter: number
  readonly unflushed: number
  readonly grade: number
  /** The host waited for a user event that the callback of `unflushed` sets. */
  readonly byCallback: boolean
}

/** Stands for a call before the segment's span. */
const earlierCall = -2

const Grade = { blocked: 0, flushedByAnother: 1, polled: 2 } as const

/** Whether a poll that found its event finished ends a loop of polls, and is not just a look in passing. */
function endsPollingLoop(trace: Trace, call: number): boolean {
  const { calls } = trace
  const firstId = runId(trace, 'calls', call) - 64
  for (let earlier = call - 1; earlier >= 0 && runId(trace, 'calls', earlier) >= firstId; earlier--) {
    if (calls.thread[earlier] === calls.thread[call]) return calls.role[earlier] === Role.poll
  }
  return false
}

/** A wait flushes only the queues that it names. Work that it needs from any other queue may never be submitted. */
export const missingFlush: Rule = ({ source, header }) => {
  // Any unrecorded enqueue may have been a blocking one, which flushes.
  if (!header.has.synchronization || !header.has.waitLists || commandsAreMissing(header)) return null
  const tally = new Tally()
  const nextFlushes = new NextFlushes(source)
  return { add: (segment) => tallyStalls(tally, segment, nextFlushes), result: () => tally.findings() }
}

function tallyStalls(tally: Tally, segment: Segment, nextFlushes: NextFlushes): void {
  const { trace, graph, span } = segment
  const { edgesEnd, edgeFrom, edgeType, callOf, flushedBy, commandCount, firstHostNode, nodeCount, carried } = graph
  if (![Edge.waitList, Edge.poll, Edge.callback].some((type) => edgeType.includes(type))) return
  const { role, thread, enterNs, exitNs } = trace.calls
  const { queue } = trace.commands
  /** By node: the first call to need it. Only that one can be held up by it. */
  const neededBy = new Int32Array(nodeCount).fill(none)
  carried.nodes.forEach((node, i) => carried.awaited[i] && (neededBy[node] = earlierCall))
  const blamed = new Uint8Array(commandCount)

  function flushOf(command: number): Flush | null {
    const flush = flushedBy[command]
    if (flush !== none) return { call: trace.ids.calls[flush], thread: thread[flush], enterNs: enterNs[flush] }
    // A later flush matters only if another thread makes it.
    if (segment.isLast || trace.threads.length === 1) return null
    return nextFlushes.of(queue[command], trace.ids.calls[span.to.call - 1] + 1)
  }

  function blame(call: number, waiter: number, unflushed: number, byCallback: boolean): void {
    if (blamed[unflushed]) return
    const flush = flushOf(unflushed)
    if (flush && !(flush.enterNs >= exitNs[call])) return
    const polled = role[call] === Role.pollFinished
    if (polled && !endsPollingLoop(trace, call)) return
    blamed[unflushed] = 1
    let grade: number = polled ? Grade.polled : Grade.blocked
    if (!polled && flush && flush.thread !== thread[call]) grade = Grade.flushedByAnother
    tally
      .problem(grade, queue[unflushed], () => words(trace, { call, waiter, unflushed, grade, byCallback }))
      .add(trace, unflushed, waiter)
  }

  const pending: number[] = []
  const suspects: Omit<Stall, 'call' | 'grade'>[] = []
  function findSuspects(wait: number, call: number): void {
    for (let node: number | undefined = wait; node !== undefined; node = pending.pop()) {
      for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
        const from = edgeFrom[edge]
        if (!isNeeded(trace, graph, node, edge)) continue
        if (neededBy[from] === none) {
          neededBy[from] = call
          pending.push(from)
        }
        if (from >= commandCount || neededBy[from] !== call) continue
        if ((flushedBy[from] !== none && flushedBy[from] <= call) || !ownsCall(segment, call)) continue
        if (edgeType[edge] & (Edge.poll | Edge.callback)) {
          suspects.push({ unflushed: from, waiter: none, byCallback: edgeType[edge] === Edge.callback })
        } else if (edgeType[edge] === Edge.waitList && queue[from] !== queue[node]) {
          suspects.push({ unflushed: from, waiter: node, byCallback: false })
        }
      }
    }
  }

  for (let wait = firstHostNode; wait < nodeCount; wait++) {
    const call = callOf[wait]
    if (call === none || role[call] === Role.callback) continue
    findSuspects(wait, call)
    if (suspects.length === 0) continue
    // The latest first. The order of the search would depend on where the run was cut.
    suspects.sort((a, b) => b.unflushed - a.unflushed || b.waiter - a.waiter)
    for (const { waiter, unflushed, byCallback } of suspects.splice(0)) blame(call, waiter, unflushed, byCallback)
  }
}

function words(trace: Trace, { call, waiter, unflushed, grade, byCallback }: Stall): Words {
  const queueName = describeQueue(trace, trace.commands.queue[unflushed])
  const needed = `${byCallback ? 'a user event that is set by the callback of ' : ''}${describeCommand(trace, unflushed)}`
  const chain =
    waiter === none ? needed : `${describeCommand(trace, waiter, { queue: true })}, which waits for ${needed}`
  const waited = grade === Grade.polled ? 'polled in a loop with' : 'blocked in'
  const outcome = Number.isNaN(trace.calls.exitNs[call])
    ? 'the call never returned'
    : 'this driver ran it anyway, but another may hang'
  const rescue = grade === Grade.flushedByAnother ? ' until another thread flushes it' : ''
  return {
    rule: 'missing-flush',
    severity: grade === Grade.blocked && trace.has.everyCall ? 'error' : 'warning',
    message: sentence(
      `the host ${waited} ${describeCall(trace, call)} on ${chain} in ${queueName}, and nobody had flushed that queue; ${outcome}${rescue}.`,
    ),
    fix: `Call clFlush on ${queueName} after enqueueing ${nameCommand(trace, unflushed)}. A wait flushes only its own queue, and ${byCallback ? 'setting a callback' : 'a poll'} flushes none.`,
    shown: [runId(trace, 'commands', unflushed)],
  }
}
