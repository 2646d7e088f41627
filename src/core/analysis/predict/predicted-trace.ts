import { firstAbove } from '../../columns/order.ts'
import type { Queue } from '../../trace/header.ts'
import { none, type Trace } from '../../trace/model.ts'
import { enginesPerDevice, type Machine } from './machine.ts'
import type { Plan } from './plan.ts'
import type { Schedule } from './simulation.ts'
import { Engine } from '../device/device-model.ts'

const splitNames = { uploads: Engine.toDevice, kernels: Engine.compute, downloads: Engine.fromDevice }

function splitQueues(trace: Trace, { engine }: Machine, plan: Plan): { queues: Queue[]; queue: Uint32Array } {
  const queues = [...trace.queues]
  const added = new Int32Array(queues.length * enginesPerDevice).fill(none)
  const { queue: recorded } = trace.commands
  const slotOf = (command: number) =>
    plan.inScope[command] && plan.mixedQueues[recorded[command]] && engine[command] !== none
      ? recorded[command] * enginesPerDevice + engine[command]
      : none
  for (let command = 0; command < recorded.length; command++) if (slotOf(command) !== none) added[slotOf(command)] = 0
  const several = plan.mixedQueues.indexOf(1) !== plan.mixedQueues.lastIndexOf(1)
  trace.queues.forEach((original, q) => {
    for (const [noun, ofEngine] of Object.entries(splitNames)) {
      if (added[q * enginesPerDevice + ofEngine] === none) continue
      const name = several ? `${original.name}: ${noun}` : noun
      added[q * enginesPerDevice + ofEngine] = queues.push({ ...original, name, order: 'in-order' }) - 1
    }
  })
  const queue = recorded.map((q, command) => (slotOf(command) === none ? q : added[slotOf(command)]))
  return { queues, queue }
}

// Plain loops: a typed array's `map` and `reduce` take several times as long.
function whole(times: Float64Array): Float64Array {
  const rounded = new Float64Array(times.length)
  for (let i = 0; i < times.length; i++) rounded[i] = Math.round(times[i])
  return rounded
}

function latest(times: Float64Array): number {
  let last = 0
  for (let i = 0; i < times.length; i++) if (times[i] > last) last = times[i]
  return last
}

/** The trace as it would be, for figures and for the chart. */
export function predictedTrace(trace: Trace, machine: Machine, schedule: Schedule, split: Plan | null): Trace {
  const [startNs, endNs] = [whole(schedule.startNs), whole(schedule.endNs)]
  const recordedEndNs = trace.commands.endNs
  for (let command = 0; command < endNs.length; command++) {
    if (!(recordedEndNs[command] >= 0)) endNs[command] = NaN
    if (!(schedule.startNs[command] >= 0 && endNs[command] >= 0)) startNs[command] = endNs[command]
  }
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
  return {
    ...trace,
    queues,
    regions,
    commands: { ...trace.commands, queue, queuedNs: issuedNs, submitNs: issuedNs, startNs, endNs },
    calls: { ...trace.calls, ...calls },
    endNs: Math.max(
      latest(endNs),
      latest(calls.exitNs),
      latest(calls.enterNs),
      latest(Float64Array.from(regions, (region) => region.endNs)),
    ),
  }
}
