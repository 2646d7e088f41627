import { firstAbove } from '../columns/order.ts'
import { none, type Queue, type Trace } from '../trace/model.ts'
import { enginesPerDevice, type Machine } from './machine.ts'
import type { Plan } from './plan.ts'
import type { Schedule } from './simulation.ts'

export const engineNouns = ['kernels', 'uploads', 'downloads'] as const

/** `table` with some columns replaced. The others stay as they are, loaded or not. */
function withColumns<T extends object>(table: T, columns: Partial<T>): T {
  const descriptors = Object.getOwnPropertyDescriptors(table) as PropertyDescriptorMap
  delete descriptors.readRows
  return Object.defineProperties({}, { ...descriptors, ...Object.getOwnPropertyDescriptors(columns) }) as T
}

function splitQueues(trace: Trace, { engine }: Machine, plan: Plan): { queues: Queue[]; queue: Uint32Array } {
  const queues = [...trace.queues]
  const added = new Int32Array(queues.length * enginesPerDevice).fill(none)
  const queue = trace.commands.queue.map((q, command) => {
    if (!plan.inScope[command] || !plan.mixedQueues[q] || engine[command] === none) return q
    const at = q * enginesPerDevice + engine[command]
    if (added[at] === none) {
      added[at] =
        queues.push({ ...queues[q], name: `${engineNouns[engine[command]]} of ${queues[q].name}`, order: 'in-order' }) -
        1
    }
    return added[at]
  })
  return { queues, queue }
}

/** The trace as it would be, for figures and for the chart. Its `raw` values are still the recording's. */
export function predictedTrace(trace: Trace, machine: Machine, schedule: Schedule, split: Plan | null): Trace {
  const whole = (times: Float64Array) => times.map(Math.round)
  const endNs = schedule.endNs.map((time, command) => (trace.commands.endNs[command] >= 0 ? Math.round(time) : NaN))
  const startNs = schedule.startNs.map((time, command) =>
    time >= 0 && endNs[command] >= 0 ? Math.round(time) : endNs[command],
  )
  const issuedNs = whole(schedule.issuedNs)
  const calls = { enterNs: whole(schedule.enterNs), exitNs: whole(schedule.exitNs) }
  const { queues, queue } = split
    ? splitQueues(trace, machine, split)
    : { queues: trace.queues, queue: trace.commands.queue }

  // A region's edge moves with the last call before it.
  const moved = (timeNs: number) => {
    const call = firstAbove(trace.calls.enterNs, timeNs) - 1
    return Math.max(timeNs + (calls.exitNs[call] - trace.calls.exitNs[call] || 0), 0)
  }
  const regions = trace.regions.map((region) => {
    const from = moved(region.startNs)
    return { ...region, startNs: from, endNs: Math.max(moved(region.endNs), from) }
  })
  const latest = (times: ArrayLike<number>) =>
    Float64Array.from(times).reduce((last, time) => (time > last ? time : last), 0)
  return {
    ...trace,
    queues,
    regions,
    commands: withColumns(trace.commands, { queue, queuedNs: issuedNs, submitNs: issuedNs, startNs, endNs }),
    calls: withColumns(trace.calls, calls),
    endNs: Math.max(
      latest(endNs),
      latest(calls.exitNs),
      latest(calls.enterNs),
      latest(regions.map((region) => region.endNs)),
    ),
  }
}
