import { quantile } from 'simple-statistics'
import type { Readiness } from '../attribution/readiness.ts'
import { CallState } from '../attribution/host.ts'
import { CommandFlag, none } from '../../trace/model.ts'
import type { Durations } from './durations.ts'
import { enginesPerDevice, type Machine } from './machine.ts'

/** What a command starts after: the host's call, the last on its own unit, or a command on another. */
export const Trigger = { host: 0, sameUnit: 1, otherUnit: 2 } as const
const triggerCount = 3

/** For a trigger that the run never shows. They are those of an NVIDIA H100. */
const usualNs = [8000, 2500, 7000]
/** A longer wait is no latency but something that the model lacks, and must show as a mismatch. */
const longestNs = 250_000
const mostSampled = 10_000

/** How the host hands each command over, and the mean time from each kind of trigger to a START. */
export interface Latencies {
  /** At `latencySlot(...) + trigger`. */
  readonly meanNs: Float64Array
  /** By command: the call that hands it over (its enqueue, or the flush on a driver that waits for one), or `none`. */
  readonly issuer: Int32Array
  /** By command: when that happens, after the call's entry. */
  readonly issueAfterNs: Float64Array
  /** By command: 1 if its enqueue returned only once the device had got to it. */
  readonly held: Uint8Array
  /** What an enqueue that waits for nothing takes. */
  readonly enqueueNs: number
}

/**
 * A pageable transfer goes through the driver's staging, so it has latencies of its own. So has a command whose times are
 * estimates: those start it at once, and leave its real latency in the host's wait, where it must not count twice.
 */
export const latencySlot = (device: number, engine: number, pageable: boolean, flags: number): number =>
  ((device * enginesPerDevice + engine) * 4 + Number(pageable) + (flags & CommandFlag.skipped ? 2 : 0)) * triggerCount

/** By device: no command started before it was flushed, and some could have. */
function waitsForFlush({ trace, graph }: Readiness, { models }: Machine): boolean[] {
  const { queue, call, startNs, length } = trace.commands
  const { enterNs, exitNs } = trace.calls
  const startedEarly = models.map(
    (model) => model.submitsAtOnce || model.stampsSubmitWhenReady || !trace.has.synchronization,
  )
  const couldHave = trace.devices.map(() => false)
  for (let command = 0; command < length; command++) {
    const flush = graph.flushedBy[command]
    if (flush === call[command] || !(startNs[command] >= 0)) continue
    const { device } = trace.queues[queue[command]]
    if (flush === none || startNs[command] < enterNs[flush]) startedEarly[device] = true
    else if (enterNs[flush] - exitNs[call[command]] > 2 * usualNs[Trigger.host]) couldHave[device] = true
  }
  return couldHave.map((could, device) => could && !startedEarly[device])
}

export function measureLatencies(readiness: Readiness, machine: Machine, { unitFreeNs }: Durations): Latencies {
  const { engine, unit } = machine
  const { trace, graph, predecessors, host } = readiness
  const { queue, flags, call, startNs, endNs, length } = trace.commands
  const { enterNs, exitNs } = trace.calls
  const batching = waitsForFlush(readiness, machine)
  const issuer = call.slice()
  const issueAfterNs = new Float64Array(length)
  const held = new Uint8Array(length)
  const triggerNs = new Float64Array(triggerCount)
  const readTriggers = (command: number) => {
    triggerNs[Trigger.host] = issuer[command] === none ? -Infinity : enterNs[issuer[command]] + issueAfterNs[command]
    triggerNs[Trigger.sameUnit] = unitFreeNs[command]
    triggerNs[Trigger.otherUnit] = -Infinity
    for (let i = 0; i < 2; i++) {
      const before = i === 0 ? predecessors.inQueue[command] : predecessors.waitedFor[command]
      if (before === none || !(endNs[before] >= 0)) continue
      const trigger = unit[before] === unit[command] ? Trigger.sameUnit : Trigger.otherUnit
      triggerNs[trigger] = Math.max(triggerNs[trigger], endNs[before])
    }
  }

  const enqueuesNs: number[] = []
  for (let command = 0; command < length; command++) {
    const enqueue = call[command]
    if (enqueue === none) continue
    const callNs = exitNs[enqueue] - enterNs[enqueue] || 0
    const flush = graph.flushedBy[command]
    if (host.stateIn(enqueue) !== CallState.calling) {
      held[command] = 1
      readTriggers(command)
      // With nothing else in its way, a late START is the driver's work inside the call, such as a first allocation.
      const unhindered = Math.max(triggerNs[Trigger.sameUnit], triggerNs[Trigger.otherUnit]) <= enterNs[enqueue]
      if (unhindered)
        issueAfterNs[command] = Math.max(startNs[command] - enterNs[enqueue] - usualNs[Trigger.host], 0) || 0
    } else if (batching[trace.queues[queue[command]].device] && flush !== none) issuer[command] = flush
    else {
      // The device may start before the call has returned.
      const startedAfterNs = Math.max(startNs[command] - enterNs[enqueue] - usualNs[Trigger.sameUnit], 0)
      issueAfterNs[command] = startedAfterNs < callNs ? startedAfterNs : callNs
    }
    if (!held[command] && callNs < longestNs && enqueuesNs.length < mostSampled) enqueuesNs.push(callNs)
  }

  // Which trigger was the last depends on the latencies themselves, so the second round uses the first one's.
  const slots = latencySlot(trace.devices.length, 0, false, 0)
  let meanNs = Float64Array.from({ length: slots }, (_, slot) => usualNs[slot % triggerCount])
  for (let round = 0; round < 2; round++) {
    const sums = new Float64Array(slots)
    const counts = new Uint32Array(slots)
    for (let command = 0; command < length; command++) {
      if (engine[command] === none) continue
      readTriggers(command)
      const pageable = (flags[command] & CommandFlag.pageable) !== 0
      const first = latencySlot(trace.queues[queue[command]].device, engine[command], pageable, flags[command])
      let last = 0
      for (let trigger = 1; trigger < triggerCount; trigger++) {
        if (triggerNs[trigger] + meanNs[first + trigger] > triggerNs[last] + meanNs[first + last]) last = trigger
      }
      const waitNs = startNs[command] - triggerNs[last]
      if (!(Math.abs(waitNs) <= longestNs)) continue
      sums[first + last] += waitNs
      counts[first + last]++
    }
    meanNs = meanNs.map((usual, slot) => (counts[slot] > 0 ? Math.max(sums[slot] / counts[slot], 0) : usual))
  }
  return {
    meanNs,
    issuer,
    issueAfterNs,
    held,
    enqueueNs: enqueuesNs.length > 0 ? quantile(enqueuesNs, 0.25) : usualNs[Trigger.host],
  }
}
