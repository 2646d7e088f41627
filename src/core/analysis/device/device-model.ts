import type { BandwidthPoint, Calibration } from '../../run/model.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { Direction, Kind } from '../../trace/model.ts'
import { traitsOf, type DriverTraits } from './traits.ts'

/** The four sorts of work. Each does one thing at a time, so waiting for one's own engine is never a fault. */
export const Engine = {
  compute: 0,
  toDevice: Direction.toDevice,
  fromDevice: Direction.fromDevice,
  withinDevice: Direction.withinDevice,
} as const
export const engineCount = 4

export const engineOf = (kind: number, direction: number): number =>
  kind === Kind.kernel ? Engine.compute : direction || Engine.withinDevice

/** What causes and predictions both assume of one device. */
export interface DeviceModel extends DriverTraits {
  readonly calibration: Calibration | undefined
  /** False if a transfer and a kernel take as long together as one after the other. */
  readonly overlapSavesTime: boolean
  /** By engine: the lowest engine with which it shares its hardware, when overlap saves time at all. */
  readonly unitOfEngine: readonly number[]
  /** The size up to which a transfer's latency takes longer than its bytes do. */
  readonly smallBytes: number
}

/** A calibrated overlap ratio under which a driver counts as taking turns. */
const takesTurnsBelow = 0.3
/** Without a calibration: a few microseconds of latency match this many bytes on any link of 10 GB/s or more. */
const usuallySmallBytes = 32 * 1024

export function deviceModels(
  { devices }: TraceHeader,
  calibrations: readonly (Calibration | undefined)[],
): DeviceModel[] {
  return devices.map((info, device) => {
    const traits = traitsOf(info)
    const calibration = calibrations[device]
    const { transferWithKernel = 1, bothDirections = 1 } = calibration?.twoQueues ?? {}
    const downloads = bothDirections < takesTurnsBelow ? Engine.toDevice : Engine.fromDevice
    return {
      ...traits,
      calibration,
      overlapSavesTime: !traits.sharesCoresWithHost && transferWithKernel >= takesTurnsBelow,
      // Copies within the device compete with kernels for its memory.
      unitOfEngine: [Engine.compute, Engine.toDevice, downloads, Engine.compute],
      smallBytes: smallBytesOf(calibration?.toDevice.pinned ?? []),
    }
  })
}

/** Bytes per nanosecond. */
export const bestBandwidth = (points: readonly BandwidthPoint[]): number =>
  points.reduce((best, { bytes, durationNs }) => (durationNs > 0 ? Math.max(best, bytes / durationNs) : best), 0)

function smallBytesOf(points: readonly BandwidthPoint[]): number {
  if (points.length < 2) return usuallySmallBytes
  return Math.min(...points.map(({ durationNs }) => durationNs)) * bestBandwidth(points)
}

/**
 * The speed of pinned transfers in one direction while the other runs too, from 0 to 1. A shared link's speed wanders,
 * so the run's own bandwidth counts if it is the higher: both directions at once never beat their calibration.
 */
export function duplexRateOf(model: DeviceModel, direction: 'toDevice' | 'fromDevice', recordedBandwidth = 0): number {
  const { calibration, overlapSavesTime, unitOfEngine } = model
  if (!calibration || !overlapSavesTime || unitOfEngine[Engine.fromDevice] !== Engine.fromDevice) return 1
  const { pinned, duplexBandwidth } = calibration[direction]
  const rate = duplexBandwidth / Math.max(bestBandwidth(pinned), recordedBandwidth)
  return rate > 0 && rate < 1 ? rate : 1
}

/**
 * The least time in which the device can do this work, however it is scheduled. `engineNs` is the recorded time on each
 * engine, and `duplexNs` the part of it in which both directions ran. Pageable transfers are bound by the host, so they
 * do not slow each other.
 */
export function leastBusyNs(
  model: DeviceModel,
  engineNs: readonly number[],
  duplexNs: number,
  pageable: boolean,
): number {
  const unitNs = new Float64Array(engineCount)
  engineNs.forEach((ns, engine) => (unitNs[model.unitOfEngine[engine]] += ns))
  const [up, down] = (['toDevice', 'fromDevice'] as const).map((direction) => {
    const rate = pageable ? 1 : duplexRateOf(model, direction)
    return { rate, aloneNs: unitNs[Engine[direction]] - duplexNs * (1 - rate) }
  })
  const togetherNs = Math.min(up.aloneNs / up.rate, down.aloneNs / down.rate)
  const transfersNs = up.aloneNs + down.aloneNs - togetherNs * Math.max(up.rate + down.rate - 1, 0)
  return Math.max(unitNs[Engine.compute], transfersNs)
}
