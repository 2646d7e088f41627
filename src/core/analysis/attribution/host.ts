import { CommandFlag, isWork, Kind, none, Role, type Trace } from '../../trace/model.ts'
import { lastAtMost } from './finger.ts'
import type { Gates } from './gates.ts'

/** What a thread was doing in a call. */
export const Stance = {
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
} as const

/** An ordinary enqueue takes a few microseconds. */
const longCallNs = 50_000

/** Where one thread's time went. `HostCalls.spend` fills it. */
export class HostTime {
  blockedNs = 0
  stagingNs = 0
  callingNs = 0
  /** Outside any recorded call. */
  ownNs = 0
  built = false
  created = false
  /** The call that held the thread longest. */
  blocker = none
  /** The call after the longest stretch of the thread's own time. */
  resumed = none

  clear(): this {
    this.blockedNs = this.stagingNs = this.callingNs = this.ownNs = 0
    this.built = this.created = false
    this.blocker = this.resumed = none
    return this
  }
}

/** Answers what a thread did before a call. */
export class HostCalls {
  readonly #calls: Pick<Trace['calls'], 'role' | 'name' | 'enterNs' | 'exitNs' | 'target'>
  readonly #commands: Pick<Trace['commands'], 'kind' | 'flags' | 'queue' | 'startNs' | 'endNs'>
  readonly #gates: Gates
  /** By call: the one before it on its thread. Null if there is one thread. */
  readonly #previous: Int32Array | null
  /** By queue. */
  readonly #onCpu: Uint8Array
  readonly #userEventName: number
  readonly #cpuIsSynchronous: boolean
  readonly #time = new HostTime()
  #finger = 0

  constructor(trace: Trace, gates: Gates) {
    const { role, name, enterNs, exitNs, target } = trace.calls
    const { kind, flags, queue, startNs, endNs } = trace.commands
    this.#calls = { role, name, enterNs, exitNs, target }
    this.#commands = { kind, flags, queue, startNs, endNs }
    this.#gates = gates
    this.#previous = trace.threads.length > 1 ? previousOnThread(trace) : null
    this.#onCpu = Uint8Array.from(trace.queues, ({ device }) => Number(trace.devices[device].type === 'cpu'))
    this.#userEventName = trace.strings.indexOf('clCreateUserEvent')
    this.#cpuIsSynchronous = this.#onCpu.includes(1) && this.#mostCpuKernelsHold(trace.commands.call)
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
    const { waitingCalls, awaited } = this.#gates
    const at = (this.#finger = lastAtMost(waitingCalls, call, this.#finger, waitingCalls.length))
    return at >= 0 && waitingCalls[at] === call ? awaited[at] : none
  }

  stance(call: number): number {
    const { role, name, enterNs, target } = this.#calls
    switch (role[call]) {
      case Role.enqueue:
        return target[call] === none ? Stance.calling : this.#stanceOfEnqueue(call, target[call])
      case Role.finish:
      case Role.wait: {
        const awaited = this.awaited(call)
        return awaited !== none && this.#commands.endNs[awaited] < enterNs[call] ? Stance.calling : Stance.blocked
      }

      case Role.pollFinished:
        return this.#endsPolling(call) ? Stance.blocked : Stance.calling
      case Role.build:
        return Stance.building
      case Role.create:
        return name[call] === this.#userEventName ? Stance.calling : Stance.creating
      default:
        return Stance.calling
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
      if (own > longestOwn) {
        longestOwn = own
        time.resumed = next
      }
      if (inCall === 0) continue
      const stance = k === call ? Stance.calling : polling ? Stance.blocked : this.stance(k)
      if (stance === Stance.calling || stance >= Stance.building) {
        time.callingNs += inCall
        time.built ||= stance === Stance.building
        time.created ||= stance === Stance.creating
        continue
      }
      if (stance === Stance.staging) time.stagingNs += inCall
      else time.blockedNs += inCall
      // Of a polling loop, name the call that ended it: only that one knows its command.
      const hold = role[k] === Role.pollFinished ? Infinity : inCall
      if (hold > longestHold) {
        longestHold = hold
        time.blocker = k
      }
    }
    return time
  }

  /** A loop's unfinished polls are recorded as one long call. One look now and then, between other work, is no wait. */
  #endsPolling(call: number): boolean {
    const { role, enterNs, exitNs } = this.#calls
    const loop = this.previous(call)
    if (role[call] !== Role.pollFinished || role[loop] !== Role.poll) return false
    return enterNs[call] - exitNs[loop] <= exitNs[loop] - enterNs[loop]
  }

  #stanceOfEnqueue(call: number, command: number): number {
    const { flags, queue, startNs, endNs } = this.#commands
    if (flags[command] & CommandFlag.blocking) return Stance.blocked
    const callNs = this.#calls.exitNs[call] - this.#calls.enterNs[call]
    if (!(callNs >= longCallNs)) return Stance.calling
    // A CPU driver's workers can take the core from the enqueuing thread, which looks the same from outside.
    if (this.#onCpu[queue[command]]) {
      return this.#cpuIsSynchronous && this.#outlasts(call, command) ? Stance.synchronous : Stance.calling
    }
    const stages = flags[command] & CommandFlag.pageable && callNs >= 0.1 * (endNs[command] - startNs[command])
    if (stages) return Stance.staging
    return this.#outlasts(call, command) ? Stance.synchronous : Stance.calling
  }

  #outlasts(call: number, command: number): boolean {
    const { kind, startNs, endNs } = this.#commands
    const durationNs = endNs[command] - startNs[command]
    const late = this.#calls.exitNs[call] >= endNs[command] - 0.02 * durationNs
    return isWork(kind[command]) && durationNs >= longCallNs && late
  }

  #mostCpuKernelsHold(callOf: Int32Array): boolean {
    const { kind, queue, startNs, endNs } = this.#commands
    let kernels = 0
    let holding = 0
    for (let command = 0; command < callOf.length; command++) {
      if (kind[command] !== Kind.kernel || !this.#onCpu[queue[command]] || callOf[command] === none) continue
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
