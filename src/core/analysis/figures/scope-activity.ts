import type { Remember } from '../../byte-cache.ts'
import { inOrderOfStart, type IntervalSink, type Intervals } from '../../columns/time-order.ts'
import { isWork } from '../../trace/model.ts'
import { wholeRun, type Scope } from '../../trace/scope.ts'
import { blockRows, type TraceSource } from '../../trace/source.ts'
import { ActivitySweep, engineOf, queueEndsOf, stateCount, type StateSink } from './activity.ts'
import { commandBlocks, touches, type CommandBlock, type Interval } from './command-blocks.ts'
import { canCompareDevices, TogetherSweep } from './together.ts'
import { scopeStretches, type ScopeStretches } from './scope-stretches.ts'

/** A part of the axis in which about a block of commands start. */
interface Period extends Interval {
  readonly totals: readonly (readonly [device: number, state: number, ns: number])[]
}

/** Plain JSON of about a hundred bytes for each block of commands. */
interface StoredActivity {
  readonly periods: readonly Period[]
  /** By device: first START to last END, or null if it has no timed work. */
  readonly extents: readonly (Interval | null)[]
  readonly togetherNs?: readonly number[]
}

/** Adds up the time in each state that lies within some ascending, disjoint intervals. */
class StateTotals implements StateSink {
  readonly totals = new Float64Array(stateCount)
  readonly #within: readonly Interval[]
  #next = 0

  constructor(within: readonly Interval[]) {
    this.#within = within
  }

  add(fromNs: number, toNs: number, state: number): void {
    const within = this.#within
    while (this.#next < within.length && within[this.#next].endNs <= fromNs) this.#next++
    for (let at = this.#next; at < within.length && within[at].startNs < toNs; at++) {
      this.totals[state] += Math.min(toNs, within[at].endNs) - Math.max(fromNs, within[at].startNs)
    }
  }
}

const always: Interval = { startNs: 0, endNs: Infinity }

/**
 * How long each device spends in each state, counting the commands of a scope. One pass over them stores the totals of
 * each period. Any other interval then costs a sweep of the periods at its two ends, however long it is.
 */
export class ScopeActivity {
  readonly #source: TraceSource
  readonly #blocks: readonly CommandBlock[]
  readonly #commands: ScopeStretches
  readonly #stored: StoredActivity

  /** Tests lower `periodCommands` to get many periods from small traces. */
  constructor(source: TraceSource, scope: Scope, remember: Remember, periodCommands = blockRows) {
    this.#source = source
    this.#blocks = commandBlocks(source, remember)
    this.#commands = scopeStretches(source, scope)
    this.#stored = remember('activity', scope.type === 'range' ? wholeRun : scope, () => this.#tally(periodCommands))
  }

  /** By device: first START to last END, or null if it has no timed work. */
  get extents(): readonly (Interval | null)[] {
    return this.#stored.extents
  }

  /** By device: how long it and another one both worked, in all of the scope. Undefined if they cannot be compared. */
  get togetherNs(): readonly number[] | undefined {
    return this.#stored.togetherNs
  }

  /** By device, the time in each state but idle. The intervals must be ascending and disjoint. */
  timeByState(intervals: readonly Interval[] = [always]): Float64Array[] {
    const totals = this.#source.header.devices.map(() => new Float64Array(stateCount))
    let next = 0
    for (const period of this.#stored.periods) {
      while (intervals[next]?.endNs <= period.startNs) next++
      const parts: Interval[] = []
      for (let at = next; intervals[at]?.startNs < period.endNs; at++) {
        const { startNs, endNs } = intervals[at]
        parts.push({ startNs: Math.max(startNs, period.startNs), endNs: Math.min(endNs, period.endNs) })
      }
      if (parts.length === 0) continue
      const whole = parts[0].startNs === period.startNs && parts[0].endNs === period.endNs
      for (const [device, state, ns] of whole ? period.totals : this.#sweep(parts)) totals[device][state] += ns
    }
    return totals
  }

  #tally(periodCommands: number): StoredActivity {
    const { sweeps, deviceOf, takeTotals } = this.#sweeps([always])
    const firstNs = new Float64Array(sweeps.length).fill(Infinity)
    const lastNs = new Float64Array(sweeps.length)
    const together = canCompareDevices(this.#source.header) ? new TogetherSweep(sweeps.length) : undefined
    const periods: Period[] = []
    const endPeriod = (endNs: number) =>
      periods.push({ startNs: periods.at(-1)?.endNs ?? 0, endNs, totals: takeTotals(endNs) })
    let count = 0
    this.#workIn(always, ({ startNs, endNs, owner, tag }, order) => {
      for (let i = 0; i < order.length; i++) {
        const row = order[i]
        const device = deviceOf[owner[row]]
        if (++count % periodCommands === 0) endPeriod(startNs[row])
        sweeps[device].add(startNs[row], endNs[row], tag[row], owner[row])
        together?.add(startNs[row], endNs[row], device)
        if (startNs[row] < firstNs[device]) firstNs[device] = startNs[row]
        if (endNs[row] > lastNs[device]) lastNs[device] = endNs[row]
      }
    })
    endPeriod(lastNs.reduce((last, ns) => Math.max(last, ns), 0))
    const extents = Array.from(firstNs, (startNs, i) => (startNs < Infinity ? { startNs, endNs: lastNs[i] } : null))
    return { periods, extents, togetherNs: together?.togetherNs }
  }

  #sweep(parts: readonly Interval[]): Period['totals'] {
    const { sweeps, deviceOf, takeTotals } = this.#sweeps(parts)
    this.#workIn({ startNs: parts[0].startNs, endNs: parts.at(-1)!.endNs }, ({ startNs, endNs, owner, tag }, order) => {
      for (let i = 0; i < order.length; i++) {
        const row = order[i]
        sweeps[deviceOf[owner[row]]].add(startNs[row], endNs[row], tag[row], owner[row])
      }
    })
    return takeTotals(Infinity)
  }

  /** A sweep for each device. `takeTotals` gives what they have added up since its last call. */
  #sweeps(within: readonly Interval[]) {
    const { header } = this.#source
    const queueEnds = queueEndsOf(header)
    const sinks = header.devices.map(() => new StateTotals(within))
    const sweeps = sinks.map((sink) => new ActivitySweep(queueEnds, sink))
    const takeTotals = (untilNs: number): Period['totals'] =>
      sinks.flatMap(({ totals }, device) => {
        sweeps[device].advance(untilNs)
        const found: [number, number, number][] = []
        totals.forEach((ns, state) => ns > 0 && found.push([device, state, ns]))
        totals.fill(0)
        return found
      })
    return { sweeps, deviceOf: Uint32Array.from(header.queues, ({ device }) => device), takeTotals }
  }

  /** The scope's kernels and transfers that touch `during`. An owner is a queue, and a tag is an engine. */
  #workIn(during: Interval, visit: (intervals: Intervals, order: Uint32Array) => void): void {
    const { startNs: fromNs, endNs: toNs } = during
    const blocks = this.#blocks.filter(({ work }) => touches(work, during))
    const read = (block: CommandBlock, sink: IntervalSink) => {
      const parts = this.#commands.within(block)
      if (parts.length === 0) return
      const names = ['kind', 'direction', 'queue', 'startNs', 'endNs'] as const
      const { kind, direction, queue, startNs, endNs } = this.#source.load('commands', names, block.first, block.end)
      for (const [from, to] of parts) {
        for (let row = from; row < to; row++) {
          if (!(isWork(kind[row]) && startNs[row] < toNs && endNs[row] >= fromNs)) continue
          sink.add(startNs[row], endNs[row], block.first + row, queue[row], engineOf(kind[row], direction[row]))
        }
      }
    }
    inOrderOfStart(blocks, read, visit)
  }
}
