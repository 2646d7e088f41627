import { CommandFlag, isWork, Kind, none, Role, type Trace } from '../../trace/model.ts'
import { timingPriceNs } from '../figures/recorder-time.ts'
import { lastAtMost } from './search-near.ts'
import type { Predecessors } from './predecessors.ts'
import { queuesWith } from '../device/traits.ts'

/** What a thread was doing in a call. */
export const CallState = {
  /** Work in the driver. */
  calling: 0,
  /** Waiting for the device, as the program asked. */
  blocked: 1,
  /** In an enqueue that was not meant to block, yet outlasted its command. */
  synchronous: 2,
  /** In a non-blocking transfer from or to pageable memory. */
  staging: 3,
  building: 4,
  creating: 5,
  /** Held by the recorder, which is never the program's fault. */
  recording: 6,
} as const

/** An ordinary enqueue takes a few microseconds. */
const longCallNs = 50_000

/** Where one thread's time went. `HostCalls.spend` fills it. */
export class HostTime {
  blockedNs = 0
  stagingNs = 0
  callingNs = 0
  recorderNs = 0
  /** Outside any recorded call. */
  ownNs = 0
  built = false
  created = false
  /** The call that held the thread longest. */
  blocker = none
  /** The call after the longest stretch of the thread's own time. */
  resumed = none

  clear(): this {
    this.blockedNs = this.stagingNs = this.callingNs = this.recorderNs = this.ownNs = 0
    this.built = this.created = false
    this.blocker = this.resumed = none
    return this
  }
}

/** Answers what a thread did before a call. */
export class HostCalls {
  readonly #calls: Pick<Trace['calls'], 'role' | 'name' | 'enterNs' | 'exitNs' | 'target'>
  readonly #commands: Pick<Trace['commands'], 'kind' | 'flags' | 'queue' | 'startNs' | 'endNs'>
  readonly #header: Pick<Trace, 'costs'>
  readonly #predecessors: Predecessors
  /** By call: the one before it on its thread. Null if there is one thread. */
  readonly #previous: Int32Array | null
  /** By queue. */
  readonly #sharesCores: Uint8Array
  readonly #userEventName: number
  readonly #sharingDriverIsSynchronous: boolean
  readonly #time = new HostTime()
  #latestPlace = 0

  constructor(trace: Trace, predecessors: Predecessors) {
    const { role, name, enterNs, exitNs, target } = trace.calls
    const { kind, flags, queue, startNs, endNs } = trace.commands
    this.#calls = { role, name, enterNs, exitNs, target }
    this.#commands = { kind, flags, queue, startNs, endNs }
    this.#header = { costs: trace.costs }
    this.#predecessors = predecessors
    this.#previous = trace.threads.length > 1 ? previousOnThread(trace) : null
    this.#sharesCores = queuesWith(trace, 'sharesCoresWithHost')
    this.#userEventName = trace.strings.indexOf('clCreateUserEvent')
    this.#sharingDriverIsSynchronous =
      this.#sharesCores.includes(1) && this.#mostEnqueuesOutlastKernels(trace.commands.call)
  }

  previous(call: number): number {
    return this.#previous === null ? call - 1 : this.#previous[call]
  }

  /** The command whose end let a call return, or `none`. */
  awaited(call: number): number {
    const { role, target } = this.#calls
    if (role[call] === Role.enqueue && target[call] !== none && isWork(this.#commands.kind[target[call]])) {
      return target[call]
    }
    const { waitingCalls, awaited } = this.#predecessors
    const at = (this.#latestPlace = lastAtMost(waitingCalls, call, this.#latestPlace, waitingCalls.length))
    return at >= 0 && waitingCalls[at] === call ? awaited[at] : none
  }

  /** The part of a call that it would not have taken without the recorder. Noting it is paid between calls. */
  recorderNsIn(call: number): number {
    const { role, target, enterNs, exitNs } = this.#calls
    const callNs = exitNs[call] - enterNs[call] || 0
    if (role[call] === Role.recorder) return callNs
    if (role[call] !== Role.enqueue || target[call] === none) return 0
    // The price is the usual one, and no enqueue comes free.
    return Math.min(timingPriceNs(this.#header.costs, this.#commands.flags[target[call]]), 0.9 * callNs)
  }

  stateIn(call: number): number {
    const { role, name, enterNs, target } = this.#calls
    switch (role[call]) {
      case Role.enqueue:
        return target[call] === none ? CallState.calling : this.#stateInEnqueue(call, target[call])
      case Role.finish:
      case Role.wait: {
        const awaited = this.awaited(call)
        return awaited !== none && this.#commands.endNs[awaited] < enterNs[call] ? CallState.calling : CallState.blocked
      }

      case Role.pollFinished:
        return this.#endsPolling(call) ? CallState.blocked : CallState.calling
      case Role.recorder:
        return CallState.recording
      case Role.build:
        return CallState.building
      case Role.create:
        return name[call] === this.#userEventName ? CallState.calling : CallState.creating
      default:
        return CallState.calling
    }
  }

  /**
   * How the thread spent `[fromNs, toNs)` on its way to `call`, which took effect at `atNs`. These are device times:
   * lining `atNs` up with the call takes the clocks' error out. The next use overwrites the result.
   */
  spend(call: number, atNs: number, fromNs: number, toNs: number): HostTime {
    const { role, enterNs, exitNs } = this.#calls
    const time = this.#time.clear()
    const shift = atNs < enterNs[call] ? enterNs[call] - atNs : atNs > exitNs[call] ? exitNs[call] - atNs : 0
    const from = fromNs + shift
    let cursor = toNs + shift
    let longestHold = 0
    let longestOwn = 0
    let notingNs = 0
    /** Like `next`, but never the recorder's own work, which the user would not know. */
    let programsNext = call
    for (let k = call, next = call; cursor > from; next = k, k = this.previous(k)) {
      // A callback's time is the program's own, and so is what precedes a thread's first call.
      const isOwn = k === none || role[k] === Role.callback
      const begin = Math.min(k === none ? from : Math.max(enterNs[k], from), cursor)
      const end = isOwn ? begin : k === call || !(exitNs[k] < cursor) ? cursor : Math.max(exitNs[k], begin)
      const polling = k !== none && k !== call && this.#endsPolling(next)
      const inCall = (polling ? cursor : end) - begin
      const own = cursor - begin - inCall
      cursor = begin
      time.ownNs += own
      if (own > 0) notingNs += this.#header.costs?.callNs ?? 0
      if (own > longestOwn) {
        longestOwn = own
        time.resumed = programsNext
      }
      if (role[k] !== Role.recorder) programsNext = k
      if (inCall === 0) continue
      const state = k === call ? CallState.calling : polling ? CallState.blocked : this.stateIn(k)
      if (state === CallState.recording) {
        time.recorderNs += inCall
        continue
      }
      if (state === CallState.calling || state >= CallState.building) {
        const addedHereNs = Math.min(Math.round(this.recorderNsIn(k)), inCall)
        time.recorderNs += addedHereNs
        time.callingNs += inCall - addedHereNs
        time.built ||= state === CallState.building
        time.created ||= state === CallState.creating
        continue
      }
      if (state === CallState.staging) time.stagingNs += inCall
      else time.blockedNs += inCall
      // Of a polling loop, name the call that ended it: only that one knows its command.
      const hold = role[k] === Role.pollFinished ? Infinity : inCall
      if (hold > longestHold) {
        longestHold = hold
        time.blocker = k
      }
    }
    notingNs = Math.min(notingNs, time.ownNs)
    time.ownNs -= notingNs
    time.recorderNs += notingNs
    return time
  }

  /** A loop's unfinished polls are recorded as one long call. One look now and then, between other work, is no wait. */
  #endsPolling(call: number): boolean {
    const { role, enterNs, exitNs } = this.#calls
    const loop = this.previous(call)
    if (role[call] !== Role.pollFinished || role[loop] !== Role.poll) return false
    return enterNs[call] - exitNs[loop] <= exitNs[loop] - enterNs[loop]
  }

  #stateInEnqueue(call: number, command: number): number {
    const { flags, queue, startNs, endNs } = this.#commands
    if (flags[command] & CommandFlag.blocking) return CallState.blocked
    const callNs = this.#calls.exitNs[call] - this.#calls.enterNs[call] - this.recorderNsIn(call)
    if (!(callNs >= longCallNs)) return CallState.calling
    // On shared cores a call also runs long when a worker takes the thread's core. It blocks only if nearly all do.
    if (this.#sharesCores[queue[command]]) {
      return this.#sharingDriverIsSynchronous && this.#outlasts(call, command)
        ? CallState.synchronous
        : CallState.calling
    }
    const stages = flags[command] & CommandFlag.pageable && callNs >= 0.1 * (endNs[command] - startNs[command])
    if (stages) return CallState.staging
    return this.#outlasts(call, command) ? CallState.synchronous : CallState.calling
  }

  #outlasts(call: number, command: number): boolean {
    const { kind, startNs, endNs } = this.#commands
    const durationNs = endNs[command] - startNs[command]
    const late = this.#calls.exitNs[call] >= endNs[command] - 0.02 * durationNs
    return isWork(kind[command]) && durationNs >= longCallNs && late
  }

  #mostEnqueuesOutlastKernels(callOf: Int32Array): boolean {
    const { kind, queue, startNs, endNs } = this.#commands
    let kernels = 0
    let holding = 0
    for (let command = 0; command < callOf.length; command++) {
      if (kind[command] !== Kind.kernel || !this.#sharesCores[queue[command]] || callOf[command] === none) continue
      if (!(endNs[command] - startNs[command] >= longCallNs)) continue
      kernels++
      if (this.#outlasts(callOf[command], command)) holding++
    }
    return kernels >= 4 && holding >= 0.9 * kernels
  }
}

function previousOnThread({ calls, threads }: Trace): Int32Array {
  const { thread, length } = calls
  const previous = new Int32Array(length)
  const last = new Int32Array(threads.length).fill(none)
  for (let call = 0; call < length; call++) {
    previous[call] = last[thread[call]]
    last[thread[call]] = call
  }
  return previous
}
