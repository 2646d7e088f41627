import { describeCall, describeQueue, nameCommand } from '../../trace/describe.ts'
import { isFence, none } from '../../trace/model.ts'
import { formatNs } from '../../units.ts'
import { engineOf } from '../device/device-model.ts'
import { Readiness, type Constraints, type WaitReason } from './readiness.ts'
import { hostTimeBefore, turnaroundNs } from './host-time.ts'
import { commandsAreMissing, gapSentence } from '../../trace/gaps.ts'
import { rowOf, runId } from '../../trace/ids.ts'
import type { Segment } from '../segments/segments.ts'

/** What held a command back last. */
export interface Explanation {
  readonly reason: WaitReason
  readonly sentence: string
  /** The command that held it, or `none`. */
  readonly command: number
  /** The host call that held it, or `none`. */
  readonly call: number
  /** When nothing but the device stood in its way. NaN if unknown. */
  readonly readyNs: number
  /** How far its waiting times may be off. */
  readonly errorNs: number
}

type Delay = Pick<Explanation, 'reason' | 'sentence'> & Partial<Pick<Explanation, 'command' | 'call'>>

/** A driver that leaves a ready command for longer than this has held it back itself. */
const slowStartNs = 500_000

/** Answers "why did this start here?" for a command of the segment. The question and the answer use the run's ids. */
export function whyHere({ trace, graph, isFirst }: Segment, id: number): Explanation {
  const found = explain(new Readiness(trace, graph), rowOf(trace, 'commands', id), isFirst)
  return { ...found, command: runId(trace, 'commands', found.command), call: runId(trace, 'calls', found.call) }
}

function explain(readiness: Readiness, command: number, seesStart: boolean): Explanation {
  const { trace } = readiness
  const { kind, queue, startNs } = trace.commands
  const { errorNs } = trace.devices[trace.queues[queue[command]].device].clock
  const unknown = { reason: 'unknown', command: none, call: none, readyNs: NaN, errorNs } as const
  if (isFence(kind[command])) {
    return { ...unknown, sentence: 'Markers and barriers order other commands. Their own times say nothing.' }
  }
  if (Number.isNaN(startNs[command])) return { ...unknown, sentence: 'It has no usable START, so nothing can be said.' }

  const held = { ...readiness.of(command) }
  const { readyNs } = held
  const delayNs = startNs[command] - readyNs
  const latest = lastConstraint(readiness, command, held)
  if (held.blind && (held.last === 'unknown' || delayNs > slowStartNs)) {
    const missing = held.enqueuedNs < 0 ? 'when it was enqueued' : 'when the commands before it ended'
    return { ...unknown, sentence: `The run does not record ${missing}, so what held it back is unknown.` }
  }
  // A command that is not on record may have held the device or the thread.
  if (commandsAreMissing(trace)) return { ...unknown, sentence: `${gapSentence(trace)} What held it back is unknown.` }
  // An error far below the waiting time, or below what a driver resolves, would only clutter the sentence.
  const delay = `${formatNs(delayNs)}${errorNs > Math.max(0.1 * delayNs, 10_000) ? ` (±${formatNs(errorNs)})` : ''}`
  const occupant = readiness.occupiedBy(command, readyNs)
  const mayFollowUnseen =
    !seesStart && readiness.graph.inOrder[queue[command]] && readiness.predecessors.inQueue[command] === none
  if (mayFollowUnseen && delayNs > slowStartNs + errorNs) {
    return { ...unknown, sentence: 'The command before it in its queue lies too far back to tell what held it.' }
  }
  const hold =
    occupant !== none || delayNs > slowStartNs + errorNs
      ? notStarted(readiness, command, occupant, delay)
      : { ...latest, sentence: `${latest.sentence} It started ${delay} later.` }
  return { command: none, call: none, ...hold, readyNs, errorNs }
}

function notStarted({ trace }: Readiness, command: number, occupant: number, delay: string): Delay {
  const { kind, direction } = trace.commands
  const ready = trace.has.waitLists ? `It was ready for ${delay}` : `It waited ${delay} (wait lists were not recorded)`
  if (occupant === none) return { reason: 'not-started', sentence: `${ready} before the driver started it.` }
  const sameEngine = engineOf(kind[occupant], direction[occupant]) === engineOf(kind[command], direction[command])
  const other = nameCommand(trace, occupant)
  const sentence = sameEngine
    ? `${ready}, while the device was busy with ${other}.`
    : `${ready}, but the driver started it only after ${other} had ended.`
  return { reason: 'not-started', sentence, command: occupant }
}

function lastConstraint(readiness: Readiness, command: number, held: Constraints): Delay {
  const { trace, predecessors } = readiness
  const reason = held.last
  switch (reason) {
    case 'queue-order': {
      const queue = describeQueue(trace, trace.commands.queue[command])
      const other = predecessors.inQueue[command]
      const isSure = trace.queues[trace.commands.queue[command]].order === 'in-order'
      return {
        reason,
        command: other,
        sentence: `It followed ${nameCommand(trace, other)} in ${queue}, which ${isSure ? 'runs' : 'seems to run'} in order.`,
      }
    }
    case 'event': {
      const call = predecessors.setBy[command]
      if (held.userEventNs > held.waitNs) {
        return { reason, call, sentence: `It waited for a user event, set by ${describeCall(trace, call)}.` }
      }
      const other = predecessors.waitedFor[command]
      const how = isInWaitList(readiness, command, other) ? 'in its wait list' : 'through a marker or barrier'
      return { reason, command: other, sentence: `It waited for ${nameCommand(trace, other)}, ${how}.` }
    }
    case 'not-submitted': {
      const call = readiness.flushBy(command, held.submittedNs)
      const sat = `It sat in its queue for ${formatNs(held.submittedNs - held.enqueuedNs)}`
      return call !== none
        ? { reason, call, sentence: `${sat}, until ${describeCall(trace, call)} flushed it.` }
        : { reason, sentence: `${sat} before it was submitted.` }
    }
    case 'not-enqueued':
      return notEnqueued(readiness, command, held)
    default:
      return { reason: 'unknown', sentence: '' }
  }
}

export function isInWaitList({ trace }: Readiness, command: number, other: number): boolean {
  const { waitsEnd } = trace.commands
  return trace.waits.event.subarray(waitsEnd[command - 1] ?? 0, waitsEnd[command]).includes(other)
}

function notEnqueued(readiness: Readiness, command: number, held: Constraints): Delay {
  const { trace, host } = readiness
  const reason = 'not-enqueued'
  const late = 'The host had not enqueued it yet'
  const prompt: Delay = { reason, sentence: 'It waited for nothing but the host to enqueue it.' }
  // From when the command could have run, or else from the thread's previous enqueue.
  const couldNs = Math.max(held.queueNs, held.waitNs, trace.commands.endNs[readiness.occupancy.onEngine[command]] ?? -1)
  const fromNs = couldNs >= 0 && couldNs < held.enqueuedNs ? couldNs : trace.commands.queuedNs[command - 1]
  if (readiness.callOf(command) === none || !(fromNs < held.enqueuedNs)) return prompt
  const time = hostTimeBefore(readiness, command, held, fromNs, held.enqueuedNs)
  const heldNs = time.blockedNs + time.stagingNs
  if (heldNs === 0 && held.enqueuedNs - fromNs < turnaroundNs) return prompt
  if (heldNs >= Math.max(time.ownNs, time.callingNs)) {
    const awaited = host.awaited(time.blocker)
    const what = time.stagingNs > time.blockedNs ? 'copying pageable memory for' : 'waiting for'
    const why = awaited === none ? '' : `, ${what} ${nameCommand(trace, awaited)}`
    const sentence = `${late}: it spent ${formatNs(heldNs)} in ${describeCall(trace, time.blocker)}${why}.`
    return { reason, sentence, command: awaited, call: time.blocker }
  }
  if (time.callingNs > time.ownNs) {
    const doing = time.built ? 'building a program' : 'in other OpenCL calls'
    return { reason, sentence: `${late}: it spent ${formatNs(time.callingNs)} ${doing}.` }
  }
  const where = trace.has.synchronization ? 'in its own code' : 'outside the recorded calls'
  const sentence = `${late}: it spent ${formatNs(time.ownNs)} ${where}, before ${describeCall(trace, time.resumed)}.`
  return { reason, sentence, call: time.resumed }
}
