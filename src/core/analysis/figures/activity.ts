import { RowHeap } from '../../columns/heap.ts'
import { firstAbove, sortRows } from '../../columns/order.ts'
import { isWork, type Trace } from '../../trace/model.ts'

/** What a device is doing. A state of 0 is idle. */
export const State = {
  compute: 1,
  toDevice: 2,
  fromDevice: 4,
  withinDevice: 8,
  /** A kernel and a transfer run together. This and the next two leave out pairs on one in-order queue. */
  overlap: 16,
  kernelOverlap: 32,
  duplex: 64,
  /** Two commands of one in-order queue seem to run together. */
  impossible: 128,
} as const

export const anyTransfer = State.toDevice | State.fromDevice | State.withinDevice

/** A step function: the device is in `states[i]` during `[times[i], times[i + 1])`. The last state is 0. */
export interface Activity {
  readonly times: Float64Array
  readonly states: Uint8Array
  /** First START and last END, commands of no length included. Both 0 if nothing is timed. */
  readonly startNs: number
  readonly endNs: number
}

/** The timed kernels and transfers of each device. */
export function workByDevice(trace: Trace, inScope?: Uint8Array): Uint32Array[] {
  const { kind, queue, startNs, length } = trace.commands
  const deviceOf = Uint32Array.from(trace.queues, ({ device }) => device)
  const counts = new Uint32Array(trace.devices.length)
  const counted = (command: number) => isWork(kind[command]) && startNs[command] >= 0 && inScope?.[command] !== 0
  for (let command = 0; command < length; command++) if (counted(command)) counts[deviceOf[queue[command]]]++
  const work = Array.from(counts, (count) => new Uint32Array(count))
  counts.fill(0)
  for (let command = 0; command < length; command++) {
    const device = deviceOf[queue[command]]
    if (counted(command)) work[device][counts[device]++] = command
  }
  return work
}

export function deviceActivity(trace: Trace, device: number, inScope?: Uint8Array): Activity {
  return activityOf(trace, workByDevice(trace, inScope)[device])
}

/** One sweep over `work`, which it reorders: timed kernels and transfers of one device. */
export function activityOf(trace: Trace, work: Uint32Array): Activity {
  const { kind, direction, queue, startNs, endNs } = trace.commands
  const byStart = sortRows(work, startNs)
  const times = new Float64Array(work.length * 2)
  const states = new Uint8Array(work.length * 2)
  const running = new Running(trace)
  const ends = new RowHeap()
  // A transfer of no known direction counts as one within the device.
  const engineOf = (command: number) => (kind[command] === 0 ? 0 : direction[command] || 3)
  let steps = 0
  let time = 0
  for (let next = 0; next < byStart.length || ends.size > 0;) {
    time = Math.min(next < byStart.length ? startNs[byStart[next]] : Infinity, ends.leastKey)
    for (; next < byStart.length && startNs[byStart[next]] === time; next++) {
      const command = byStart[next]
      running.change(engineOf(command), queue[command], 1)
      ends.push(endNs[command], command)
    }
    while (ends.leastKey === time) {
      const command = ends.pop()
      running.change(engineOf(command), queue[command], -1)
    }
    const state = running.state()
    if (state === (steps === 0 ? 0 : states[steps - 1])) continue
    times[steps] = time
    states[steps++] = state
  }
  const first = byStart.length > 0 ? startNs[byStart[0]] : 0
  return { times: times.subarray(0, steps), states: states.subarray(0, steps), startNs: first, endNs: time }
}

/** Counts running commands by engine (kernels, then each `Direction`), and the pairs that share an in-order queue. */
class Running {
  readonly #total = new Int32Array(4)
  readonly #ofQueue: Int32Array
  readonly #inOrder: Uint8Array
  #falsePairs = 0
  #falseOverlaps = 0
  #falseKernelPairs = 0
  #falseDuplexes = 0

  constructor({ queues }: Trace) {
    this.#ofQueue = new Int32Array(queues.length * 4)
    this.#inOrder = Uint8Array.from(queues, ({ order }) => Number(order === 'in-order'))
  }

  change(engine: number, queue: number, by: 1 | -1): void {
    this.#total[engine] += by
    if (!this.#inOrder[queue]) return
    const counts = this.#ofQueue
    const at = queue * 4
    if (by < 0) counts[at + engine]--
    const kernels = counts[at]
    const transfers = counts[at + 1] + counts[at + 2] + counts[at + 3]
    if (kernels + transfers > 0) {
      this.#falsePairs += by * (kernels + transfers)
      this.#falseOverlaps += by * (engine === 0 ? transfers : kernels)
      if (engine === 0) this.#falseKernelPairs += by * kernels
      else if (engine < 3) this.#falseDuplexes += by * counts[at + 3 - engine]
    }
    if (by > 0) counts[at + engine]++
  }

  state(): number {
    const total = this.#total
    const kernels = total[0]
    return (
      (kernels > 0 ? State.compute : 0) |
      (total[1] > 0 ? State.toDevice : 0) |
      (total[2] > 0 ? State.fromDevice : 0) |
      (total[3] > 0 ? State.withinDevice : 0) |
      (kernels * (total[1] + total[2] + total[3]) > this.#falseOverlaps ? State.overlap : 0) |
      (kernels * (kernels - 1) > 2 * this.#falseKernelPairs ? State.kernelOverlap : 0) |
      (total[1] * total[2] > this.#falseDuplexes ? State.duplex : 0) |
      (this.#falsePairs > 0 ? State.impossible : 0)
    )
  }
}

/** Adds the time that `[fromNs, toNs)` spent in each of the 256 states to `totals`. */
export function timeByState(
  { times, states }: Activity,
  fromNs: number,
  toNs: number,
  totals = new Float64Array(256),
): Float64Array {
  for (let step = Math.max(firstAbove(times, fromNs) - 1, 0); step < times.length - 1 && times[step] < toNs; step++) {
    totals[states[step]] += Math.min(times[step + 1], toNs) - Math.max(times[step], fromNs)
  }
  return totals
}

/** The part of `timeByState`'s result whose state has any bit of `anyOf` and none of `noneOf`. */
export function timeWith(totals: Float64Array, anyOf: number, noneOf = 0): number {
  return totals.reduce((sum, time, state) => (state & anyOf && !(state & noneOf) ? sum + time : sum), 0)
}
