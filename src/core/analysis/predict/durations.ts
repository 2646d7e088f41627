import { State, activityOf, workByDevice } from '../figures/activity.ts'
import { timingPriceNs } from '../figures/recorder-time.ts'
import { firstAbove, sortRows } from '../../columns/order.ts'
import type { BandwidthPoint } from '../../run/model.ts'
import { CommandFlag, movesBytes, none, type Trace } from '../../trace/model.ts'
import { durationAt, enginesPerDevice, tellingBytes, type Machine } from './machine.ts'
import { Engine } from '../device/device-model.ts'

/** What each command asks of its unit. */
export interface Durations {
  /** How long it keeps the unit to itself, with the opposite direction quiet. */
  readonly holdNs: Float64Array
  /** How long it then runs on, beside the next. */
  readonly tailNs: Float64Array
  /** 1 if it shared the unit for much of its time, as narrow kernels do. It may do so again, and waits for no turn. */
  readonly shares: Uint8Array
  /** By command: when the one before it let go of the unit, in the recording. */
  readonly unitFreeNs: Float64Array
}

const sharesFrom = 0.25

export function measureDurations(trace: Trace, { unit, duplexRate }: Machine): Durations {
  const { flags, startNs, endNs, length } = trace.commands
  const holdNs = new Float64Array(length)
  const tailNs = new Float64Array(length)
  const unitFreeNs = new Float64Array(length).fill(-Infinity)
  const shares = new Uint8Array(length)
  const latest = new Int32Array(duplexRate.length).fill(none)
  workByDevice(trace).forEach((unsorted, device) => {
    const work = sortRows(unsorted, startNs)
    // Until the second loop, `tailNs` counts the time that a command ran beside others of its unit.
    for (const command of work) {
      const before = latest[unit[command]]
      const togetherNs = before === none ? 0 : Math.max(Math.min(endNs[before], endNs[command]) - startNs[command], 0)
      tailNs[command] += togetherNs
      if (before !== none) tailNs[before] += togetherNs
      if (before === none || endNs[command] >= endNs[before]) latest[unit[command]] = command
    }
    latest.fill(none)
    for (const command of work) {
      const durationNs = endNs[command] - startNs[command]
      shares[command] = Number(tailNs[command] > sharesFrom * durationNs)
      tailNs[command] = shares[command] ? durationNs : 0
      if (shares[command]) continue
      holdNs[command] = durationNs
      const before = latest[unit[command]]
      latest[unit[command]] = command
      if (before === none) continue
      unitFreeNs[command] = Math.min(endNs[before], startNs[command])
      tailNs[before] = endNs[before] - unitFreeNs[command]
      holdNs[before] -= tailNs[before]
    }

    if (duplexRate.subarray(device * enginesPerDevice, (device + 1) * enginesPerDevice).every((rate) => rate === 1))
      return
    const { times, states } = activityOf(trace, work.slice())
    for (const command of work) {
      const slowdown = flags[command] & CommandFlag.pageable ? 0 : 1 - duplexRate[unit[command]]
      if (slowdown === 0) continue
      const [from, to] = [startNs[command], startNs[command] + holdNs[command]]
      for (let step = Math.max(firstAbove(times, from) - 1, 0); times[step] < to; step++) {
        if (!(states[step] & State.duplex)) continue
        holdNs[command] -= slowdown * (Math.min(times[step + 1], to) - Math.max(times[step], from))
      }
    }
  })
  return { holdNs, tailNs, shares, unitFreeNs }
}

/**
 * The durations without timing. A GPU spends time on the stamps too: on NVIDIA's, about half of what timing adds to the
 * enqueue, which is most of a tiny kernel's START to END. Estimated durations lack it already.
 */
export function untimedDurations(
  { costs, commands, queues }: Trace,
  { models }: Machine,
  recorded: Durations,
): Durations {
  if (!costs) return recorded
  const holdNs = recorded.holdNs.map((ns, command) => {
    if (models[queues[commands.queue[command]].device].sharesCoresWithHost) return ns
    return Math.max(ns - timingPriceNs(costs, commands.flags[command]) / 2, ns / 4)
  })
  return { ...recorded, holdNs }
}

/** By `device * enginesPerDevice + engine`: the calibration's pinned curve, else the run's own best pinned transfer. */
export function pinnedCurves(
  trace: Trace,
  machine: Machine,
  { holdNs, tailNs }: Durations,
): (readonly BandwidthPoint[])[] {
  const { kind, flags, queue, bytes, length } = trace.commands
  const curves = trace.devices.flatMap((_, device) => {
    const calibration = machine.models[device].calibration
    return [[], calibration?.toDevice.pinned ?? [], calibration?.fromDevice.pinned ?? []]
  })
  const calibrated = curves.map((curve) => curve.length > 0)
  for (let command = 0; command < length; command++) {
    if (!(flags[command] & CommandFlag.pinned && bytes[command] >= tellingBytes && movesBytes(kind[command]))) continue
    const at = trace.queues[queue[command]].device * enginesPerDevice + machine.engine[command]
    const durationNs = holdNs[command] + tailNs[command]
    if (machine.engine[command] <= Engine.compute || calibrated[at] || durationNs === 0) continue
    const [, best] = curves[at]
    if (best && best.bytes / best.durationNs > bytes[command] / durationNs) continue
    curves[at] = [
      { bytes: 0, durationNs: 0 },
      { bytes: bytes[command], durationNs },
    ]
  }
  return curves
}

/** The durations once the transfers marked in `pinning` use pinned memory. None gets slower. */
export function pinnedDurations(trace: Trace, machine: Machine, recorded: Durations, pinning: Uint8Array): Durations {
  const { queue, bytes } = trace.commands
  const curves = pinnedCurves(trace, machine, recorded)
  const holdNs = recorded.holdNs.slice()
  const tailNs = recorded.tailNs.slice()
  const shares = recorded.shares.slice()
  for (let command = 0; command < pinning.length; command++) {
    if (!pinning[command]) continue
    const curve = curves[trace.queues[queue[command]].device * enginesPerDevice + machine.engine[command]]
    if (curve.length === 0 || Number.isNaN(bytes[command])) continue
    holdNs[command] = Math.min(durationAt(curve, bytes[command]), holdNs[command] + tailNs[command])
    tailNs[command] = shares[command] = 0
  }
  return { ...recorded, holdNs, tailNs, shares }
}
