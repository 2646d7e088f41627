import type { Breakdown } from '../../run/summary.ts'
import { Kind, movesBytes, none, type Trace } from '../../trace/model.ts'
import type { DataFlow } from './data-flow.ts'
import type { Constraints, Holds } from './holds.ts'
import { HostTime } from './host.ts'
import { Inputs } from './inputs.ts'
import type { Stage } from './stage.ts'
import { newTallies, type Tallies } from './cost-tally.ts'

/** The most that restarting a drained device is taken to cost. Longer delays are the driver's, or compilation. */
const restartNs = 100_000
/** A thread that spends no more than this between a wait and its next enqueue was held by the wait. */
export const turnaroundNs = 50_000
/** Pauses that create objects set up the next stage, unless more than this many follow one kernel: that is a loop. */
const mostSetUps = 16

type IdleParts = {
  -readonly [Part in Exclude<keyof Breakdown, `${'computeOnly' | 'both' | 'transferOnly'}Ns`>]: number
}

export interface IdleTime {
  /** They add up to the device's idle time. */
  readonly parts: Readonly<IdleParts>
  readonly tallies: Tallies
}

export interface IdleInput {
  readonly holds: Holds
  readonly flow: DataFlow
  readonly stage: Stage
  /** See `findRoundTrips`. */
  readonly roundTrips: Int32Array
  readonly smallBytes: number
}

/** Explains each gap in a device's work by what held back the command that ended it. */
export function explainIdle(input: IdleInput): IdleTime {
  const setUps = new Uint32Array(input.holds.trace.strings.length)
  const idle = new Gaps(input, setUps).explain()
  return setUps.some((count) => count > mostSetUps) ? new Gaps(input, setUps).explain() : idle
}

/** How the thread that enqueued `command`, or set its user event, spent `[fromNs, toNs)`. */
export function hostTimeBefore(
  holds: Holds,
  command: number,
  held: Constraints,
  fromNs: number,
  toNs: number,
): HostTime {
  if (held.userEventNs > held.enqueuedNs) {
    return holds.host.spend(holds.gates.setBy[command], held.userEventNs, fromNs, toNs)
  }
  const call = holds.callOf(command)
  if (call !== none) return holds.host.spend(call, held.enqueuedNs, fromNs, toNs)
  const blocking = holds.blockingBefore(command)
  const returnedNs = blocking === none ? NaN : holds.trace.commands.endNs[blocking] + turnaroundNs
  const time = withoutCalls.clear()
  if (returnedNs > fromNs) time.blockedNs = Math.min(returnedNs, toNs) - fromNs
  time.ownNs = toNs - fromNs - time.blockedNs
  return time
}

const withoutCalls = new HostTime()

class Gaps {
  readonly #parts: IdleParts = {
    setUpNs: 0,
    tearDownNs: 0,
    hostBlockedNs: 0,
    hostBusyNs: 0,
    unsubmittedNs: 0,
    dependencyNs: 0,
    launchNs: 0,
    unexplainedNs: 0,
  }
  readonly #tallies = newTallies()
  readonly #input: IdleInput
  readonly #inputs: Inputs
  readonly #commands: Pick<Trace['commands'], 'kind' | 'name' | 'bytes' | 'startNs' | 'endNs'>
  // By kernel name.
  readonly #launched: Uint8Array
  /** Counts the pauses after it in which objects were created. */
  readonly #setUps: Uint32Array
  readonly #loops: Uint8Array
  #latestKernelName = 0

  /** `setUps` holds the counts of an earlier pass, if any. */
  constructor(input: IdleInput, setUps: Uint32Array) {
    const { trace } = input.holds
    const { kind, name, bytes, startNs, endNs } = trace.commands
    this.#input = input
    this.#inputs = new Inputs(input.holds, input.flow)
    this.#commands = { kind, name, bytes, startNs, endNs }
    this.#launched = new Uint8Array(trace.strings.length)
    this.#setUps = setUps
    this.#loops = Uint8Array.from(setUps, (count) => Number(count > mostSetUps))
  }

  explain(): IdleTime {
    const { kind, name, startNs, endNs } = this.#commands
    const { stage } = this.#input
    const { work } = stage
    let busyUntil = stage.startNs
    let previous = none
    if (work.length > 0 && startNs[work[0]] === stage.startNs) this.#beforeSpan(work[0])
    for (let i = 0; i < work.length; i++) {
      const command = work[i]
      const start = Math.min(startNs[command], stage.endNs)
      if (start > busyUntil) this.#gap(command, previous, busyUntil, start)
      if (endNs[command] >= busyUntil) {
        busyUntil = endNs[command]
        previous = command
      }
      if (kind[command] === Kind.kernel) this.#launched[(this.#latestKernelName = name[command])] = 1
    }
    // A range can end inside a gap, and the command that ends that gap lies outside it.
    this.#parts.unexplainedNs += Math.max(stage.endNs - busyUntil, 0)
    return { parts: this.#parts, tallies: this.#tallies }
  }

  /** A first command that sits unsubmitted delays the whole span, though it is no part of it. */
  #beforeSpan(command: number): void {
    const held = this.#input.holds.of(command)
    this.#unsubmitted(command, held.submittableNs, held.submittedNs)
  }

  #gap(command: number, previous: number, fromNs: number, toNs: number): void {
    const { holds, stage } = this.#input
    const parts = this.#parts
    const held = holds.of(command)

    const isSetUp = toNs <= stage.setUpUntilNs
    if (isSetUp || fromNs >= stage.tearDownFromNs) {
      const unsubmittedNs = this.#unsubmitted(
        command,
        Math.max(fromNs, held.submittableNs),
        Math.min(held.submittedNs, toNs),
      )
      parts.unsubmittedNs += unsubmittedNs
      parts[isSetUp ? 'setUpNs' : 'tearDownNs'] += toNs - fromNs - unsubmittedNs
      if (this.#isSmall(command) && this.#isSmall(previous))
        this.#tallies.smallTransfers.add(Math.min(toNs - fromNs, restartNs), command)
      return
    }
    if (held.blind) {
      parts.unexplainedNs += toNs - fromNs
      return
    }

    const dependedNs = Math.min(Math.max(fromNs, held.queueNs, held.waitNs, this.#inputs.read(command).resultNs), toNs)
    const enqueuedNs = Math.min(Math.max(dependedNs, held.enqueuedNs, held.userEventNs), toNs)
    const submittedNs = Math.min(Math.max(enqueuedNs, held.submittedNs), toNs)
    const host = hostTimeBefore(holds, command, held, dependedNs, enqueuedNs)
    const awaited = host.blocker === none ? none : holds.host.awaited(host.blocker)
    if (awaited !== none && Number.isNaN(this.#commands.endNs[awaited])) {
      // The device may well have been running the untimed command that the thread waited for.
      parts.unexplainedNs += toNs - fromNs
      return
    }
    if (host.built || (host.created && !this.#loops[this.#latestKernelName])) {
      if (!host.built) this.#setUps[this.#latestKernelName]++
      parts.setUpNs += toNs - fromNs
      return
    }

    // Drivers compile a kernel at its first launch, in the enqueue or after it.
    const { kind, name } = this.#commands
    const launchNs = toNs - submittedNs
    const isFirst = kind[command] === Kind.kernel && !this.#launched[name[command]]
    const compiles = isFirst && host.callingNs + launchNs > restartNs
    parts.dependencyNs += dependedNs - fromNs
    parts.hostBlockedNs += host.blockedNs + host.stagingNs
    parts.hostBusyNs += host.ownNs + (compiles ? 0 : host.callingNs)
    parts.unsubmittedNs += submittedNs - enqueuedNs
    if (compiles) parts.setUpNs += host.callingNs + launchNs
    else parts.launchNs += launchNs

    if (compiles) host.callingNs = 0
    this.#blame(command, previous, host, awaited, compiles ? 0 : Math.min(launchNs, restartNs))
    this.#unsubmitted(command, enqueuedNs, submittedNs)
  }

  /** Looks through what the host did to why: a wait may be part of a round trip, or one of many tiny transfers. */
  #blame(command: number, previous: number, host: HostTime, awaited: number, launchNs: number): void {
    const { roundTrips } = this.#input
    const tallies = this.#tallies
    const longOwnNs = host.ownNs > turnaroundNs ? host.ownNs : 0
    const longCallingNs = host.callingNs > restartNs ? host.callingNs : 0
    tallies.hostCode.add(longOwnNs, command, previous, host.resumed)
    tallies.hostCalls.add(longCallingNs, command, previous)

    // The rest is what it takes to get any command going on a device that has run dry.
    const issuingNs = host.ownNs - longOwnNs + host.callingNs - longCallingNs
    const waitedNs = host.blockedNs + host.stagingNs
    const lostNs = waitedNs + issuingNs + launchNs
    const other = awaited === none ? previous : awaited
    const isSmall = this.#isSmall(command)
    if (roundTrips[command] !== none || (previous !== none && roundTrips[previous] !== none))
      tallies.roundTrip.add(lostNs, command)
    else if (isSmall && this.#isSmall(previous)) tallies.smallTransfers.add(lostNs, command)
    else if (host.stagingNs > host.blockedNs) tallies.staging.add(lostNs, command, other, host.blocker)
    else if (waitedNs > 0) tallies.blocking.add(lostNs, command, other, host.blocker)
    else if (issuingNs > 0) tallies.hostCalls.add(issuingNs, command, previous)
    else if (isSmall) tallies.smallTransfers.add(launchNs, command)
  }

  /** Returns the time that it blames on a late flush: none if the host was building a program meanwhile. */
  #unsubmitted(command: number, fromNs: number, toNs: number): number {
    const { holds } = this.#input
    if (toNs <= fromNs || !holds.trace.has.synchronization) return 0
    const flush = holds.flushBy(command, toNs)
    if (flush !== none && holds.host.spend(flush, toNs, fromNs, toNs).built) return 0
    this.#tallies.lateFlush.add(toNs - fromNs, command, none, flush)
    return toNs - fromNs
  }

  #isSmall(command: number): boolean {
    return (
      command !== none &&
      movesBytes(this.#commands.kind[command]) &&
      this.#commands.bytes[command] <= this.#input.smallBytes
    )
  }
}
