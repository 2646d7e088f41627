import { groupRows, sortRows } from '../../columns/order.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { Direction, Kind, isWork, type Trace } from '../../trace/model.ts'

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

export const stateCount = 256
export const anyTransfer = State.toDevice | State.fromDevice | State.withinDevice

const [overlapBit, kernelOverlapBit, duplexBit, impossibleBit] = [4, 5, 6, 7]

/** 0 for a kernel, else the transfer's `Direction`. One of no known direction counts as within the device. */
export const engineOf = (kind: number, direction: number): number =>
  kind === Kind.kernel ? 0 : direction || Direction.withinDevice

export interface StateSink {
  /** Stretches arrive in order, and idle ones are left out. Neighbours may have the same state. */
  add(fromNs: number, toNs: number, state: number): void
}

/** For each queue, when its commands so far end; NaN unless it is in order. The sweeps of one pass share it. */
export const queueEndsOf = ({ queues }: TraceHeader): Float64Array =>
  Float64Array.from(queues, ({ order }) => (order === 'in-order' ? 0 : NaN))

/**
 * Turns one device's kernels and transfers, in order of START, into its states. It keeps no list of running commands:
 * it is enough to know until when each bit of the state holds, and when each engine's last two queues end.
 */
export class ActivitySweep {
  readonly #sink: StateSink
  readonly #queueEnds: Float64Array
  /** By bit of the state. The first four bits are the engines. */
  readonly #untilNs = new Float64Array(8)
  /** By engine: the in-order queue of the command that ends last, or -1, and the last end on any other queue. */
  readonly #lastQueue = new Int32Array(4).fill(-1)
  readonly #otherEndNs = new Float64Array(4)
  #nowNs = 0
  #state = 0

  constructor(queueEnds: Float64Array, sink: StateSink) {
    this.#queueEnds = queueEnds
    this.#sink = sink
  }

  add(startNs: number, endNs: number, engine: number, queue: number): void {
    this.advance(startNs)
    const queueEndNs = this.#queueEnds[queue]
    const inOrderQueue = queueEndNs >= 0 ? queue : -1
    if (endNs > queueEndNs) this.#queueEnds[queue] = endNs
    if (this.#state !== 0) {
      if (queueEndNs > startNs) this.#hold(impossibleBit, Math.min(endNs, queueEndNs))
      this.#notePairs(endNs, engine, inOrderQueue)
    }
    const lastEndNs = this.#untilNs[engine]
    if (inOrderQueue < 0 || inOrderQueue !== this.#lastQueue[engine]) {
      this.#otherEndNs[engine] = Math.max(this.#otherEndNs[engine], Math.min(endNs, lastEndNs))
      if (endNs > lastEndNs) this.#lastQueue[engine] = inOrderQueue
    }
    this.#hold(engine, endNs)
  }

  /** Gives the sink all states before `toNs`. No command may start earlier from now on. */
  advance(toNs: number): void {
    const untilNs = this.#untilNs
    let nowNs = this.#nowNs
    let state = this.#state
    while (state !== 0 && nowNs < toNs) {
      let nextNs = toNs
      let ending = 0
      for (let bits = state; bits !== 0; bits &= bits - 1) {
        const ns = untilNs[31 - Math.clz32(bits & -bits)]
        if (ns > nextNs) continue
        ending = (ns < nextNs ? 0 : ending) | (bits & -bits)
        nextNs = ns
      }
      this.#sink.add(nowNs, nextNs, state)
      state &= ~ending
      nowNs = nextNs
    }
    this.#state = state
    this.#nowNs = toNs
  }

  #notePairs(endNs: number, engine: number, queue: number): void {
    const kernelsEndNs = Math.min(endNs, this.#endBeside(0, queue))
    if (engine === 0) {
      const transfersEndNs = Math.max(this.#endBeside(1, queue), this.#endBeside(2, queue), this.#endBeside(3, queue))
      this.#hold(overlapBit, Math.min(endNs, transfersEndNs))
      this.#hold(kernelOverlapBit, kernelsEndNs)
      return
    }
    this.#hold(overlapBit, kernelsEndNs)
    if (engine !== Direction.withinDevice) this.#hold(duplexBit, Math.min(endNs, this.#endBeside(3 - engine, queue)))
  }

  /** The last end of the engine's commands that can really run beside one of this queue. */
  #endBeside(engine: number, queue: number): number {
    return queue >= 0 && this.#lastQueue[engine] === queue ? this.#otherEndNs[engine] : this.#untilNs[engine]
  }

  #hold(bit: number, untilNs: number): void {
    if (untilNs <= this.#untilNs[bit]) return
    this.#untilNs[bit] = untilNs
    if (untilNs > this.#nowNs) this.#state |= 1 << bit
  }
}

/** A step function: the device is in `states[i]` during `[times[i], times[i + 1])`. The last state is 0. */
export interface Activity {
  readonly times: Float64Array
  readonly states: Uint8Array
  /** First START and last END, commands of no length included. Both 0 if nothing is timed. */
  readonly startNs: number
  readonly endNs: number
}

/** The timed kernels and transfers of each device. */
export function workByDevice({ commands, queues, devices }: Trace, inScope?: Uint8Array): Uint32Array[] {
  const { kind, queue, startNs, length } = commands
  const deviceOf = Uint32Array.from(queues, ({ device }) => device)
  return groupRows(length, devices.length, (command) =>
    isWork(kind[command]) && startNs[command] >= 0 && inScope?.[command] !== 0 ? deviceOf[queue[command]] : -1,
  )
}

/** For a trace in memory. `work`, which this reorders, holds timed kernels and transfers of one device. */
export function activityOf(trace: Trace, work: Uint32Array): Activity {
  const { kind, direction, queue, startNs, endNs } = trace.commands
  const byStart = sortRows(work, startNs)
  const times = new Float64Array(work.length * 2)
  const states = new Uint8Array(work.length * 2)
  let steps = 0
  const sweep = new ActivitySweep(queueEndsOf(trace), {
    add(fromNs, toNs, state) {
      // The last step is always the one to idle, which a stretch that follows at once replaces.
      if (steps > 0 && times[steps - 1] === fromNs) steps--
      if (steps === 0 || states[steps - 1] !== state) {
        times[steps] = fromNs
        states[steps++] = state
      }
      times[steps] = toNs
      states[steps++] = 0
    },
  })
  let lastNs = 0
  for (let i = 0; i < byStart.length; i++) {
    const command = byStart[i]
    sweep.add(startNs[command], endNs[command], engineOf(kind[command], direction[command]), queue[command])
    lastNs = Math.max(lastNs, endNs[command])
  }
  sweep.advance(Infinity)
  const firstNs = byStart.length > 0 ? startNs[byStart[0]] : 0
  return { times: times.subarray(0, steps), states: states.subarray(0, steps), startNs: firstNs, endNs: lastNs }
}

/** The part of a time by state whose state has any bit of `anyOf` and none of `noneOf`. */
export function timeWith(totals: Float64Array, anyOf: number, noneOf = 0): number {
  return totals.reduce((sum, time, state) => (state & anyOf && !(state & noneOf) ? sum + time : sum), 0)
}
