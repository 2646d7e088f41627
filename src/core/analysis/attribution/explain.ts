import { describeCall, describeQueue, nameCommand } from '../../trace/describe.ts'
import { isFence, none } from '../../trace/model.ts'
import { formatNs } from '../../units.ts'
import { engineOf } from './engines.ts'
import type { Constraints, HoldReason, Holds } from './holds.ts'
import { hostTimeBefore, turnaroundNs } from './idle.ts'

/** What held a command back last. */
export interface Explanation {
  readonly reason: HoldReason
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

type Hold = Pick<Explanation, 'reason' | 'sentence'> & Partial<Pick<Explanation, 'command' | 'call'>>

/** A driver that leaves a ready command for longer than this has held it back itself. */
const slowStartNs = 500_000

/** Answers "why did this start here?". */
export function whyHere(holds: Holds, command: number): Explanation {
  const { trace } = holds
  const { kind, queue, startNs } = trace.commands
  const { errorNs } = trace.devices[trace.queues[queue[command]].device].clock
  const unknown = { reason: 'unknown', command: none, call: none, readyNs: NaN, errorNs } as const
  if (isFence(kind[command])) {
    return { ...unknown, sentence: 'Markers and barriers order other commands. Their own times say nothing.' }
  }
  if (Number.isNaN(startNs[command])) return { ...unknown, sentence: 'It has no usable START, so nothing can be said.' }

  const held = { ...holds.of(command) }
  const { readyNs } = held
  const delayNs = startNs[command] - readyNs
  const latest = lastConstraint(holds, command, held)
  if (held.blind && (held.last === 'unknown' || delayNs > slowStartNs)) {
    const missing = held.enqueuedNs < 0 ? 'when it was enqueued' : 'when the commands before it ended'
    return { ...unknown, sentence: `The run does not record ${missing}, so what held it back is unknown.` }
  }
  // An error far below the waiting time, or below what a driver resolves, would only clutter the sentence.
  const delay = `${formatNs(delayNs)}${errorNs > Math.max(0.1 * delayNs, 10_000) ? ` (±${formatNs(errorNs)})` : ''}`
  const occupant = holds.occupiedBy(command, readyNs)
  const hold =
    occupant !== none || delayNs > slowStartNs + errorNs
      ? notStarted(holds, command, occupant, delay)
      : { ...latest, sentence: `${latest.sentence} It started ${delay} later.` }
  return { command: none, call: none, ...hold, readyNs, errorNs }
}

function notStarted({ trace }: Holds, command: number, occupant: number, delay: string): Hold {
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

function lastConstraint(holds: Holds, command: number, held: Constraints): Hold {
  const { trace, gates } = holds
  const reason = held.last
  switch (reason) {
    case 'queue-order': {
      const queue = describeQueue(trace, trace.commands.queue[command])
      const other = gates.inQueue[command]
      const isSure = trace.queues[trace.commands.queue[command]].order === 'in-order'
      return {
        reason,
        command: other,
        sentence: `It followed ${nameCommand(trace, other)} in ${queue}, which ${isSure ? 'runs' : 'seems to run'} in order.`,
      }
    }
    case 'event': {
      const call = gates.setBy[command]
      if (held.userEventNs > held.waitNs) {
        return { reason, call, sentence: `It waited for a user event, set by ${describeCall(trace, call)}.` }
      }
      const other = gates.waitedFor[command]
      const how = isInWaitList(holds, command, other) ? 'in its wait list' : 'through a marker or barrier'
      return { reason, command: other, sentence: `It waited for ${nameCommand(trace, other)}, ${how}.` }
    }
    case 'not-submitted': {
      const call = holds.flushBy(command, held.submittedNs)
      const sat = `It sat in its queue for ${formatNs(held.submittedNs - held.enqueuedNs)}`
      return call !== none
        ? { reason, call, sentence: `${sat}, until ${describeCall(trace, call)} flushed it.` }
        : { reason, sentence: `${sat} before it was submitted.` }
    }
    case 'not-enqueued':
      return notEnqueued(holds, command, held)
    default:
      return { reason: 'unknown', sentence: '' }
  }
}

export function isInWaitList({ trace }: Holds, command: number, other: number): boolean {
  const { waitsEnd } = trace.commands
  return trace.waits.event.subarray(waitsEnd[command - 1] ?? 0, waitsEnd[command]).includes(other)
}

function notEnqueued(holds: Holds, command: number, held: Constraints): Hold {
  const { trace, host } = holds
  const reason = 'not-enqueued'
  const late = 'The host had not enqueued it yet'
  const prompt: Hold = { reason, sentence: 'It waited for nothing but the host to enqueue it.' }
  // From when the command could have run, or else from the thread's previous enqueue.
  const couldNs = Math.max(held.queueNs, held.waitNs, trace.commands.endNs[holds.occupancy.onEngine[command]] ?? -1)
  const fromNs = couldNs >= 0 && couldNs < held.enqueuedNs ? couldNs : trace.commands.queuedNs[command - 1]
  if (holds.callOf(command) === none || !(fromNs < held.enqueuedNs)) return prompt
  const time = hostTimeBefore(holds, command, held, fromNs, held.enqueuedNs)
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
