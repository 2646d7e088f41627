import { firstOf } from '../../../columns/table.ts'
import { deviceEdges, Edge } from '../../graph/model.ts'
import { commandsAreMissing } from '../../../trace/gaps.ts'
import { none, Role, type Trace } from '../../../trace/model.ts'
import { describeCall, describeCommand, describeQueue, nameCommand, sentence } from '../../../trace/describe.ts'
import type { Rule } from './rule.ts'
import { Tally } from './tally.ts'

/** The host, in `call`, needed `unflushed`: directly, or because `waiter` lists its event, or by way of a callback. */
interface Stall {
  readonly call: number
  readonly waiter: number
  readonly unflushed: number
  readonly grade: number
  /** The host waited for a user event that the callback of `unflushed` sets. */
  readonly byCallback: boolean
}

const Grade = { blocked: 0, flushedByAnother: 1, polled: 2 } as const

const awaitedEdges = deviceEdges | Edge.hostWait | Edge.blockingWrite | Edge.poll

/** Whether a poll that found its event finished ends a loop of polls, and is not just a look in passing. */
function endsPollingLoop({ calls }: Trace, call: number): boolean {
  for (let earlier = call - 1; earlier >= Math.max(0, call - 64); earlier--) {
    if (calls.thread[earlier] === calls.thread[call]) return calls.role[earlier] === Role.poll
  }
  return false
}

/** A wait flushes only the queues that it names. Work that it needs from any other queue may never be submitted. */
export const missingFlush: Rule = ({ trace, graph }) => {
  if (!trace.has.synchronization || !trace.has.waitLists) return []
  // Any unrecorded enqueue may have been a blocking one, which flushes.
  if (commandsAreMissing(trace)) return []
  const { edgesEnd, edgeFrom, edgeType, callOf, flushedBy, commandCount, firstHostNode, nodeCount } = graph
  const { role, thread, enterNs, exitNs } = trace.calls
  const { queue } = trace.commands
  const tally = new Tally<Stall>()
  /** By node: the first call to need it. Only that one can be held up by it. */
  const neededBy = new Int32Array(nodeCount).fill(none)
  const blamed = new Uint8Array(commandCount)

  function blame(call: number, waiter: number, unflushed: number, byCallback = false): void {
    const flush = flushedBy[unflushed]
    if (blamed[unflushed] || (flush !== none && (flush <= call || !(enterNs[flush] >= exitNs[call])))) return
    const polled = role[call] === Role.pollFinished
    if (polled && !endsPollingLoop(trace, call)) return
    blamed[unflushed] = 1
    let grade: number = polled ? Grade.polled : Grade.blocked
    if (!polled && flush !== none && thread[flush] !== thread[call]) grade = Grade.flushedByAnother
    tally.problem(grade, queue[unflushed], { call, waiter, unflushed, grade, byCallback }).add(unflushed, waiter)
  }

  const pending: number[] = []
  for (let wait = firstHostNode; wait < nodeCount; wait++) {
    const call = callOf[wait]
    if (call === none || role[call] === Role.callback) continue
    for (let node: number | undefined = wait; node !== undefined; node = pending.pop()) {
      for (let edge = firstOf(edgesEnd, node); edge < edgesEnd[node]; edge++) {
        const from = edgeFrom[edge]
        const toCallback = node < firstHostNode && node >= commandCount && role[callOf[from]] === Role.callback
        if (!(edgeType[edge] & (awaitedEdges | Edge.callback)) && !toCallback) continue
        if (neededBy[from] === none) {
          neededBy[from] = call
          pending.push(from)
        }
        if (from >= commandCount || neededBy[from] !== call) continue
        if (edgeType[edge] === Edge.poll) blame(call, none, from)
        else if (edgeType[edge] === Edge.callback) blame(call, none, from, true)
        else if (edgeType[edge] === Edge.waitList && queue[from] !== queue[node]) blame(call, node, from)
      }
    }
  }

  return tally.problems().map((problem) => {
    const { call, waiter, unflushed, grade, byCallback } = problem.example
    const queueName = describeQueue(trace, queue[unflushed])
    const needed = `${byCallback ? 'a user event that is set by the callback of ' : ''}${describeCommand(trace, unflushed)}`
    const chain =
      waiter === none ? needed : `${describeCommand(trace, waiter, { queue: true })}, which waits for ${needed}`
    const waited = grade === Grade.polled ? 'polled in a loop with' : 'blocked in'
    const outcome = Number.isNaN(exitNs[call])
      ? 'the call never returned'
      : 'this driver ran it anyway, but another may hang'
    const rescue = grade === Grade.flushedByAnother ? ' until another thread flushes it' : ''
    return problem.finding(
      {
        rule: 'missing-flush',
        severity: grade === Grade.blocked && trace.has.everyCall ? 'error' : 'warning',
        message: sentence(
          `the host ${waited} ${describeCall(trace, call)} on ${chain} in ${queueName}, and nobody had flushed that queue; ${outcome}${rescue}.`,
        ),
        fix: `Call clFlush on ${queueName} after enqueueing ${nameCommand(trace, unflushed)}. A wait flushes only its own queue, and ${byCallback ? 'setting a callback' : 'a poll'} flushes none.`,
      },
      [unflushed],
    )
  })
}
