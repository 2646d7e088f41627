import type { BandwidthPoint } from '../../run/model.ts'
import { CommandFlag, isWork, movesBytes, none, type Trace } from '../../trace/model.ts'
import { duplexRateOf, Engine, engineOf, type DeviceModel } from '../device/device-model.ts'

/** Kernels, uploads and downloads. Copies within the device share the kernels' unit, so they count as kernels here. */
export const enginesPerDevice = 3

/** The devices laid out for a simulation: units that each do one thing at a time. */
export interface Machine {
  /** By command: its `Engine`, or `none` if it is no timed kernel or transfer. */
  readonly engine: Int8Array
  /** By command: `device * enginesPerDevice + engine`, or a lower engine's where the device has only one for both. */
  readonly unit: Int32Array
  /** By unit: its speed while the opposite direction runs too. */
  readonly duplexRate: Float64Array
  readonly models: readonly DeviceModel[]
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
export function machineOf(trace: Trace, models: readonly DeviceModel[], oneUnit: boolean): Machine {
  const duplexRate = new Float64Array(trace.devices.length * enginesPerDevice).fill(1)
  const unitsOfDevice = models.map((model, device) => {
    const first = device * enginesPerDevice
    if (oneUnit || !model.overlapSavesTime) return [first, first, first]
    for (const direction of ['toDevice', 'fromDevice'] as const) {
      const recorded = recordedBandwidth(trace, device, Engine[direction])
      duplexRate[first + Engine[direction]] = duplexRateOf(model, direction, recorded)
    }
    return model.unitOfEngine.map((unit) => first + unit)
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
  return { engine, unit, duplexRate, models }
}

/** Along the measured curve, and at its last bandwidth beyond it. `points` ascend in size and are not empty. */
export function durationAt(points: readonly BandwidthPoint[], bytes: number): number {
  const above = points.findIndex((point) => point.bytes >= bytes)
  if (above === 0) return points[0].durationNs
  if (above < 0) return (points.at(-1)!.durationNs * bytes) / points.at(-1)!.bytes
  const [from, to] = [points[above - 1], points[above]]
  return from.durationNs + ((to.durationNs - from.durationNs) * (bytes - from.bytes)) / (to.bytes - from.bytes)
}
