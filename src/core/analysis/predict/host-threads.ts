import type { Readiness } from '../attribution/readiness.ts'
import { CommandFlag, Role, none } from '../../trace/model.ts'
import type { Latencies } from './latencies.ts'

/** What the threads need from the simulated devices. */
export interface Devices {
  /** By node and by command; NaN until it has happened. */
  readonly doneNs: Float64Array
  readonly startNs: Float64Array
  /** The host hands a command over, or sets a user event. */
  release(node: number, atNs: number): void
}

export interface HostChanges {
  /** By call: 1 if it no longer waits. */
  readonly unblocked: Uint8Array | null
  /** By command: 1 if its memory is now pinned. */
  readonly pinned: Uint8Array | null
  /** Each command is flushed as soon as it is enqueued. */
  readonly flushesAtOnce: boolean
  /** The threads spend no time in the recorder, or on the timing that it asked of the driver. */
  readonly unrecorded: boolean
}

const mostCallsDue = 16

/**
 * The program's threads. Each spends between its calls, and in those that wait for nothing, the time that it did in the
 * recording; a call that waits returns as long after its event as it did then.
 */
export class HostThreads {
  readonly enterNs: Float64Array
  readonly exitNs: Float64Array
  readonly #readiness: Readiness
  readonly #latencies: Latencies
  readonly #changes: HostChanges
  readonly #devices: Devices
  readonly #calls: Pick<Readiness['trace']['calls'], 'role' | 'target' | 'enterNs' | 'exitNs'>
  readonly #commands: Pick<Readiness['trace']['commands'], 'flags' | 'startNs' | 'endNs'>
  /** By call: the next on its thread; its node, if it waits; the first command that it hands over. */
  readonly #nextCall: Int32Array
  readonly #nodeOfCall: Int32Array
  readonly #firstIssued: Int32Array
  readonly #nextIssued: Int32Array
  /** By thread: the call that it is at, and how far it has moved from the recording. */
  readonly #at: Int32Array
  readonly #shiftNs: Float64Array
  /** What is taken off for noting each call, and by thread, what no gap has had room for yet. */
  readonly #callNs: number
  readonly #notingDueNs: Float64Array
  /** By node: the threads that wait for it. */
  readonly #waiting = new Map<number, number[]>()
  /** In the recording: until when the transfers that are now pinned, of those enqueued so far, were being staged. */
  #stagingUntilNs = -Infinity

  constructor(readiness: Readiness, latencies: Latencies, changes: HostChanges, devices: Devices) {
    const { trace, graph } = readiness
    const { role, target, enterNs, exitNs, thread, length } = trace.calls
    const { flags, startNs, endNs, call } = trace.commands
    this.#readiness = readiness
    this.#latencies = latencies
    this.#changes = changes
    this.#devices = devices
    this.#calls = { role, target, enterNs, exitNs }
    this.#commands = { flags, startNs, endNs }
    this.enterNs = new Float64Array(length).fill(NaN)
    this.exitNs = new Float64Array(length).fill(NaN)
    this.#shiftNs = new Float64Array(trace.threads.length)
    this.#callNs = changes.unrecorded ? (trace.costs?.callNs ?? 0) : 0
    this.#notingDueNs = new Float64Array(trace.threads.length)
    this.#at = new Int32Array(trace.threads.length).fill(none)
    this.#nextCall = new Int32Array(length)
    for (let k = length - 1; k >= 0; k--) {
      this.#nextCall[k] = this.#at[thread[k]]
      this.#at[thread[k]] = k
    }
    this.#nodeOfCall = new Int32Array(length).fill(none)
    for (let node = graph.firstHostNode; node < graph.nodeCount; node++) {
      if (graph.callOf[node] !== none) this.#nodeOfCall[graph.callOf[node]] = node
    }
    const issuer = changes.flushesAtOnce ? call : latencies.issuer
    this.#firstIssued = new Int32Array(length).fill(none)
    this.#nextIssued = new Int32Array(issuer.length)
    for (let command = issuer.length - 1; command >= 0; command--) {
      if (issuer[command] === none) continue
      this.#nextIssued[command] = this.#firstIssued[issuer[command]]
      this.#firstIssued[issuer[command]] = command
    }
  }

  start(): void {
    for (let thread = 0; thread < this.#at.length; thread++) this.#run(thread)
  }

  /** The node has started or finished. */
  notify(node: number): void {
    const threads = this.#waiting.size > 0 && this.#waiting.get(node)
    if (!threads) return
    this.#waiting.delete(node)
    for (const thread of threads) this.#run(thread)
  }

  /** A thread depends on the devices only where it waits, so it runs ahead of them until then. */
  #run(thread: number): void {
    const { role, enterNs, exitNs } = this.#calls
    for (let call = this.#at[thread]; call !== none; call = this.#at[thread] = this.#nextCall[call]) {
      if (Number.isNaN(this.enterNs[call])) {
        this.#shiftNs[thread] -= this.#notingNsBefore(call, thread)
        this.#enter(call, enterNs[call] + this.#shiftNs[thread])
      }
      const returnedNs = this.#returnOf(call, thread)
      if (Number.isNaN(returnedNs)) return
      if (role[call] === Role.callback) this.enterNs[call] = returnedNs
      // A callback's own calls follow it, inside its time.
      const recordedNs = role[call] === Role.callback ? enterNs[call] : exitNs[call]
      if (recordedNs >= 0) this.#shiftNs[thread] = returnedNs - recordedNs
      this.exitNs[call] = exitNs[call] + this.#shiftNs[thread]
    }
  }

  /** Calls are noted in the time between them. Some cost less than the mean, so a short gap leaves a rest for the next. */
  #notingNsBefore(call: number, thread: number): number {
    const { role, enterNs, exitNs } = this.#calls
    const previous = this.#readiness.host.previous(call)
    if (this.#callNs === 0 || previous === none || role[call] === Role.recorder) return 0
    const dueNs = Math.min(this.#notingDueNs[thread] + this.#callNs, mostCallsDue * this.#callNs)
    const ns = Math.min(dueNs, Math.max(enterNs[call] - exitNs[previous], 0) || 0)
    this.#notingDueNs[thread] = dueNs - ns
    return ns
  }

  #enter(call: number, atNs: number): void {
    const { role, target } = this.#calls
    const { issuer, issueAfterNs } = this.#latencies
    this.enterNs[call] = atNs
    if (role[call] === Role.enqueue && this.#changes.pinned?.[target[call]]) {
      this.#stagingUntilNs = Math.max(this.#stagingUntilNs, this.#commands.endNs[target[call]])
    }
    for (let command = this.#firstIssued[call]; command !== none; command = this.#nextIssued[command]) {
      const afterNs = issuer[command] === call ? this.#changed(call, issueAfterNs[command]) : 0
      this.#devices.release(command, atNs + afterNs)
    }
    if (role[call] === Role.setUserEvent)
      this.#devices.release(this.#readiness.graph.commandCount + ~target[call], atNs)
  }

  /** What becomes of `recordedNs` spent in a call. */
  #changed(call: number, recordedNs: number): number {
    const { role, enterNs } = this.#calls
    const ns = this.#changes.unrecorded ? Math.max(recordedNs - this.#readiness.host.recorderNsIn(call), 0) : recordedNs
    // A driver that is staging a pageable transfer holds up other enqueues and flushes too. Pinning ends that.
    const heldUp = enterNs[call] < this.#stagingUntilNs && (role[call] === Role.enqueue || role[call] === Role.flush)
    return heldUp ? Math.min(ns, this.#latencies.enqueueNs) : ns
  }

  /** NaN while the call waits. */
  #returnOf(call: number, thread: number): number {
    const { role, target, enterNs, exitNs } = this.#calls
    const enteredNs = this.enterNs[call]
    const callNs = this.#changed(call, exitNs[call] - enterNs[call] || 0)
    if (role[call] === Role.enqueue) {
      const command = target[call]
      return command !== none && this.#latencies.held[command]
        ? this.#returnOfHeld(call, command, thread)
        : enteredNs + callNs
    }
    const next = this.#nextCall[call]
    const spins = role[call] === Role.poll && role[next] === Role.pollFinished && target[next] === target[call]
    if (spins || this.#changes.unblocked?.[call]) return enteredNs
    const node = this.#nodeOfCall[call]
    if (node === none) return enteredNs + callNs
    const awaited = this.#readiness.host.awaited(call)
    const endedNs = awaited === none ? NaN : this.#commands.endNs[awaited]
    const doneNs = this.#await(node, this.#devices.doneNs, thread)
    if (role[call] === Role.callback) return doneNs + (Math.max(enterNs[call] - endedNs, 0) || 0)
    if (Number.isNaN(endedNs)) return Math.max(doneNs, enteredNs + callNs)
    return Math.max(doneNs, enteredNs) + (Math.max(exitNs[call] - Math.max(enterNs[call], endedNs), 0) || 0)
  }

  #returnOfHeld(call: number, command: number, thread: number): number {
    const { flags, startNs, endNs } = this.#commands
    const { unblocked, pinned } = this.#changes
    const enteredNs = this.enterNs[call]
    const exitNs = this.#calls.exitNs[call]
    const blocking = flags[command] & CommandFlag.blocking
    // Drivers hold the thread for a pageable transfer whether or not it is asked to block.
    const pageable = flags[command] & CommandFlag.pageable && !pinned?.[command]
    if (blocking ? unblocked?.[call] && !pageable : pinned?.[command]) return enteredNs + this.#latencies.enqueueNs
    if (Number.isNaN(endNs[command])) return enteredNs + (exitNs - this.#calls.enterNs[call] || 0)
    if (!blocking && exitNs < endNs[command]) {
      return Math.max(this.#await(command, this.#devices.startNs, thread) + exitNs - startNs[command], enteredNs)
    }
    return (
      Math.max(this.#await(command, this.#devices.doneNs, thread), enteredNs) +
      (Math.max(exitNs - endNs[command], 0) || 0)
    )
  }

  #await(node: number, times: Float64Array, thread: number): number {
    if (Number.isNaN(times[node]) && !this.#waiting.get(node)?.push(thread)) this.#waiting.set(node, [thread])
    return times[node]
  }
}
