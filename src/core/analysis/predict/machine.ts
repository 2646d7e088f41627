import { bestBandwidth } from '../attribution/transfers.ts'
import { engineOf } from '../attribution/engines.ts'
import type { BandwidthPoint, Calibration } from '../../run/model.ts'
import { CommandFlag, Direction, isWork, movesBytes, none, type Trace } from '../../trace/model.ts'

/** Kernels, and transfers to and from the device. Copies within it compete with kernels, so they count as such. */
export const Engine = { compute: 0, toDevice: Direction.toDevice, fromDevice: Direction.fromDevice } as const
export const enginesPerDevice = 3

/** A calibrated overlap ratio under which a driver counts as taking turns. */
const takesTurnsBelow = 0.3

/** The devices as the model sees them: units that each do one thing at a time. */
export interface Machine {
  /** By command: its `Engine`, or `none` if it is no timed kernel or transfer. */
  readonly engine: Int8Array
  /** By command: `device * enginesPerDevice + engine`, or a lower engine's where the device has only one for both. */
  readonly unit: Int32Array
  /** By unit: its speed while the opposite direction runs too. */
  readonly duplexRate: Float64Array
  readonly calibrations: readonly (Calibration | undefined)[]
}

/** The unit that moves data the other way, or `none`. */
export function oppositeOf(unit: number): number {
  const engine = unit % enginesPerDevice
  return engine === Engine.compute ? none : unit + Engine.toDevice + Engine.fromDevice - 2 * engine
}

/** Pinned transfers of this many bytes say what the link can do. */
export const tellingBytes = 1 << 20

/** Bytes per nanosecond of the run's large pinned transfers in one direction; 0 if it has none. */
function recordedBandwidth({ commands, queues }: Trace, device: number, way: number): number {
  const { kind, direction, flags, queue, bytes, startNs, endNs, length } = commands
  let moved = 0
  let totalNs = 0
  for (let command = 0; command < length; command++) {
    const telling = flags[command] & CommandFlag.pinned && bytes[command] >= tellingBytes && movesBytes(kind[command])
    if (!telling || direction[command] !== way || queues[queue[command]].device !== device || !(endNs[command] >= 0))
      continue
    moved += bytes[command]
    totalNs += endNs[command] - startNs[command]
  }
  return totalNs > 0 ? moved / totalNs : 0
}

/** `oneUnit`: whatever the calibration says, nothing runs beside anything else. */
export function machineOf(trace: Trace, calibrations: Machine['calibrations'], oneUnit: boolean): Machine {
  const duplexRate = new Float64Array(trace.devices.length * enginesPerDevice).fill(1)
  const unitsOfDevice = trace.devices.map(({ type }, device) => {
    const first = device * enginesPerDevice
    const calibration = calibrations[device]
    const { transferWithKernel = 1, bothDirections = 1 } = calibration?.twoQueues ?? {}
    if (oneUnit || type === 'cpu' || transferWithKernel < takesTurnsBelow) return [first, first, first]
    if (bothDirections < takesTurnsBelow) return [first, first + 1, first + 1]
    for (const direction of ['toDevice', 'fromDevice'] as const) {
      if (!calibration) break
      // A shared link's speed wanders. Both directions at once are never taken to beat what was calibrated for them.
      const { pinned, duplexBandwidth } = calibration[direction]
      const rate =
        duplexBandwidth / Math.max(bestBandwidth(pinned), recordedBandwidth(trace, device, Engine[direction]))
      if (rate > 0 && rate < 1) duplexRate[first + Engine[direction]] = rate
    }
    return [first, first + 1, first + 2]
  })

  const { kind, direction, queue, startNs, length } = trace.commands
  const unitsOfQueue = trace.queues.map(({ device }) => unitsOfDevice[device])
  const engine = new Int8Array(length).fill(none)
  const unit = new Int32Array(length).fill(none)
  for (let command = 0; command < length; command++) {
    if (!isWork(kind[command]) || Number.isNaN(startNs[command])) continue
    engine[command] = engineOf(kind[command], direction[command]) % enginesPerDevice
    unit[command] = unitsOfQueue[queue[command]][engine[command]]
  }
  return { engine, unit, duplexRate, calibrations }
}

/** Along the measured curve, and at its last bandwidth beyond it. `points` ascend in size and are not empty. */
export function durationAt(points: readonly BandwidthPoint[], bytes: number): number {
  const above = points.findIndex((point) => point.bytes >= bytes)
  if (above === 0) return points[0].durationNs
  if (above < 0) return (points.at(-1)!.durationNs * bytes) / points.at(-1)!.bytes
  const [from, to] = [points[above - 1], points[above]]
  return from.durationNs + ((to.durationNs - from.durationNs) * (bytes - from.bytes)) / (to.bytes - from.bytes)
}
