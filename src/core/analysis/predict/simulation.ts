import type { Readiness } from '../attribution/readiness.ts'
import { RowHeap } from '../../columns/heap.ts'
import { firstOf } from '../../columns/table.ts'
import { CommandFlag, none } from '../../trace/model.ts'
import type { Durations } from './durations.ts'
import { HostThreads, type Devices, type HostChanges } from './host-threads.ts'
import { Trigger, latencySlot, type Latencies } from './latencies.ts'
import type { Prerequisites } from './prerequisites.ts'
import { oppositeOf, type Machine } from './machine.ts'

/** One version of the program on the model. */
export interface Scenario {
  readonly machine: Machine
  readonly durations: Durations
  readonly latencies: Latencies
  readonly prerequisites: Prerequisites
  readonly host: HostChanges
}

/** The times of a trace's commands and calls; NaN for what never happens. */
export interface Schedule {
  readonly issuedNs: Float64Array
  readonly startNs: Float64Array
  readonly endNs: Float64Array
  readonly enterNs: Float64Array
  readonly exitNs: Float64Array
}

/** One unit of a device. It takes the commands that are ready in the order in which they became so. */
class Unit {
  readonly ready = new RowHeap()
  running = none
  /** Of the running command at `sinceNs`, at full speed. */
  leftNs = 0
  sinceNs = -Infinity
  rate = 1
  /** When it next starts or ends a command. */
  nextNs = Infinity
}

export function simulate(readiness: Readiness, scenario: Scenario): Schedule {
  return new Simulation(readiness, scenario).run()
}

/** A discrete-event simulation: O(n log n) in commands. */
class Simulation implements Devices {
  readonly doneNs: Float64Array
  readonly startNs: Float64Array
  readonly #issuedNs: Float64Array
  readonly #scenario: Scenario
  readonly #threads: HostThreads
  readonly #units: Unit[]
  readonly #flags: Uint8Array
  /** By command: its place in `latencies.meanNs`. */
  readonly #slot: Uint32Array
  /** By node: how many things it still waits for, and when the last of the others let it go. */
  readonly #pending: Uint32Array
  readonly #readyNs: Float64Array
  readonly #successorsEnd: Uint32Array
  readonly #successors: Uint32Array
  /** Nodes whose finishing time is known. */
  readonly #finishing = new RowHeap()

  constructor(readiness: Readiness, scenario: Scenario) {
    const { trace, graph } = readiness
    const { nodeCount, commandCount, firstHostNode } = graph
    const { from, to } = scenario.prerequisites
    const { queue, flags, call, queuedNs, startNs } = trace.commands
    this.#scenario = scenario
    this.#flags = flags
    this.doneNs = new Float64Array(nodeCount).fill(NaN)
    this.startNs = new Float64Array(commandCount).fill(NaN)
    this.#issuedNs = new Float64Array(commandCount).fill(NaN)
    this.#units = Array.from(scenario.machine.duplexRate, () => new Unit())
    this.#slot = queue.map((q, command) =>
      latencySlot(
        trace.queues[q].device,
        Math.max(scenario.machine.engine[command], 0),
        this.#isPageable(command),
        flags[command],
      ),
    )
    this.#readyNs = new Float64Array(nodeCount)
    this.#pending = new Uint32Array(nodeCount).fill(1, 0, firstHostNode)

    const next = new Uint32Array(nodeCount + 1)
    for (let link = 0; link < from.length; link++) next[from[link] + 1]++
    for (let node = 0; node < nodeCount; node++) next[node + 1] += next[node]
    this.#successors = new Uint32Array(from.length)
    for (let link = 0; link < from.length; link++) {
      this.#successors[next[from[link]]++] = to[link]
      this.#pending[to[link]]++
    }
    this.#successorsEnd = next

    this.#threads = new HostThreads(readiness, scenario.latencies, scenario.host, this)
    // What no recorded call brings about happens when it did.
    const firstStartNs = startNs.reduce((first, time) => (time < first ? time : first), Infinity)
    for (let node = 0; node < nodeCount; node++) {
      if (node >= firstHostNode) {
        if (this.#pending[node] === 0) this.#finishing.push(0, node)
      } else if (node >= commandCount) {
        if (trace.userEvents.createdBy[node - commandCount] === none) this.release(node, 0)
      } else if (call[node] === none) this.release(node, queuedNs[node] >= 0 ? queuedNs[node] : firstStartNs)
    }
  }

  release(node: number, atNs: number): void {
    if (node < this.#issuedNs.length) this.#issuedNs[node] = atNs
    this.#satisfy(node, atNs, Trigger.host)
  }

  run(): Schedule {
    this.#threads.start()
    for (;;) {
      let first = none
      let atNs = this.#finishing.leastKey
      for (let unit = 0; unit < this.#units.length; unit++) {
        if (this.#units[unit].nextNs < atNs) atNs = this.#units[(first = unit)].nextNs
      }
      if (atNs === Infinity) break
      if (first === none) this.#finish(this.#finishing.pop(), atNs)
      else this.#step(first, atNs)
    }
    const { enterNs, exitNs } = this.#threads
    const endNs = this.doneNs.subarray(0, this.startNs.length)
    return { issuedNs: this.#issuedNs, startNs: this.startNs, endNs, enterNs, exitNs }
  }

  #satisfy(node: number, atNs: number, trigger: number): void {
    const unit = node < this.startNs.length ? this.#scenario.machine.unit[node] : none
    const latencyNs = unit === none ? 0 : this.#scenario.latencies.meanNs[this.#slot[node] + trigger]
    this.#readyNs[node] = Math.max(this.#readyNs[node], atNs + latencyNs)
    if (--this.#pending[node] > 0) return
    if (unit === none) return this.#finishing.push(this.#readyNs[node], node)
    const { shares, tailNs } = this.#scenario.durations
    if (shares[node]) {
      this.startNs[node] = this.#readyNs[node]
      return this.#finishing.push(this.#readyNs[node] + tailNs[node], node)
    }
    this.#units[unit].ready.push(this.#readyNs[node], node)
    this.#plan(this.#units[unit])
  }

  #finish(node: number, atNs: number): void {
    const { unit } = this.#scenario.machine
    this.doneNs[node] = atNs
    for (let s = firstOf(this.#successorsEnd, node); s < this.#successorsEnd[node]; s++) {
      const successor = this.#successors[s]
      const together = Math.max(node, successor) < unit.length && unit[node] === unit[successor]
      this.#satisfy(successor, atNs, together ? Trigger.sameUnit : Trigger.otherUnit)
    }
    this.#threads.notify(node)
  }

  #step(index: number, atNs: number): void {
    const { holdNs, tailNs } = this.#scenario.durations
    const unit = this.#units[index]
    const ended = unit.running
    unit.running = ended === none ? unit.ready.pop() : none
    unit.sinceNs = atNs
    if (ended === none) {
      this.startNs[unit.running] = atNs
      unit.leftNs = holdNs[unit.running]
    } else this.#finishing.push(atNs + tailNs[ended], ended)
    this.#pace(index, atNs)
    if (oppositeOf(index) !== none) this.#pace(oppositeOf(index), atNs)
    if (ended === none) this.#threads.notify(unit.running)
  }

  /** Transfers slow each other while both directions run. A pageable one is bound by the host instead. */
  #pace(index: number, atNs: number): void {
    const { machine } = this.#scenario
    const unit = this.#units[index]
    if (unit.running !== none) {
      unit.leftNs = Math.max(unit.leftNs - (atNs - unit.sinceNs) * unit.rate, 0)
      unit.sinceNs = atNs
      const duplex = oppositeOf(index) !== none && this.#units[oppositeOf(index)].running !== none
      unit.rate = duplex && !this.#isPageable(unit.running) ? machine.duplexRate[index] : 1
    }
    this.#plan(unit)
  }

  #isPageable(command: number): boolean {
    return (this.#flags[command] & CommandFlag.pageable) !== 0 && !this.#scenario.host.pinned?.[command]
  }

  #plan(unit: Unit): void {
    if (unit.running !== none) unit.nextNs = unit.sinceNs + unit.leftNs / unit.rate
    else if (unit.ready.size === 0) unit.nextNs = Infinity
    else {
      const gapNs = this.#scenario.latencies.meanNs[this.#slot[unit.ready.leastRow] + Trigger.sameUnit]
      unit.nextNs = Math.max(unit.ready.leastKey, unit.sinceNs + gapNs)
    }
  }
}
