import { median } from 'simple-statistics'
import { InputError } from '../errors.ts'
import type { BandwidthPoint, Calibration, Concurrency, DirectionCalibration } from '../run/model.ts'
import { Direction, type Trace } from '../trace/model.ts'

// Reads the traces of the workloads in native-kernels/calibration, whose regions are named after these fields.

type DirectionName = 'toDevice' | 'fromDevice'

interface Timed {
  readonly startNs: number
  readonly endNs: number
  readonly bytes: number
  readonly direction: number
  readonly enqueuedNs: number
}

/** In enqueue order; untimed commands have NaN times. */
function commandsOf({ regions, commands, calls }: Trace, name: string): Timed[] {
  const { firstCommand = 0, endCommand = 0 } = regions.find((region) => region.name === name) ?? {}
  return Array.from({ length: endCommand - firstCommand }, (_, index) => {
    const command = firstCommand + index
    const { startNs, endNs, bytes, direction, call } = commands
    return {
      startNs: startNs[command],
      endNs: endNs[command],
      bytes: bytes[command],
      direction: direction[command],
      enqueuedNs: calls.enterNs[call[command]],
    }
  })
}

function typical(values: readonly number[]): number {
  const usable = values.filter(Number.isFinite)
  if (usable.length > 0) return median(usable)
  throw new InputError("This device cannot be calibrated: its driver's timestamps are missing or unusable.")
}

const lengthOf = ({ startNs, endNs }: Timed) => endNs - startNs
const sharedNs = (a: Timed, b: Timed) => Math.max(0, Math.min(a.endNs, b.endNs) - Math.max(a.startNs, b.startNs))

function curveOf(trace: Trace, region: string): BandwidthPoint[] {
  return [...Map.groupBy(commandsOf(trace, region), ({ bytes }) => bytes)]
    .map(([bytes, tries]) => ({ bytes, durationNs: Math.max(1, Math.round(typical(tries.map(lengthOf)))) }))
    .sort((a, b) => a.bytes - b.bytes)
}

function directionOf(trace: Trace, name: DirectionName): DirectionCalibration {
  const all = commandsOf(trace, 'duplex')
  const own = all.filter(({ direction }) => direction === Direction[name])
  const opposed = all.filter((other) => other.direction !== Direction[name] && lengthOf(other) > 0)
  const covered = own.filter(
    (each) => opposed.reduce((sum, other) => sum + sharedNs(each, other), 0) > 0.9 * lengthOf(each),
  )
  return {
    pinned: curveOf(trace, `${name} pinned`),
    pageable: curveOf(trace, `${name} pageable`),
    // Where the directions take turns, each runs at its own speed, and `bothDirections` tells.
    duplexBandwidth: typical((covered.length > 0 ? covered : own).map((each) => each.bytes / lengthOf(each))),
  }
}

function concurrencyOf(trace: Trace, placement: string): Concurrency {
  const ratioOf = (test: keyof Concurrency) => {
    const commands = commandsOf(trace, `${placement} ${test}`)
    const pairs = commands.flatMap((first, index) => (index % 2 === 0 ? [[first, commands[index + 1]]] : []))
    return typical(pairs.map(([a, b]) => sharedNs(a, b) / Math.min(lengthOf(a), lengthOf(b))))
  }
  return {
    transferWithKernel: ratioOf('transferWithKernel'),
    pageableTransferWithKernel: ratioOf('pageableTransferWithKernel'),
    kernelWithKernel: ratioOf('kernelWithKernel'),
    bothDirections: ratioOf('bothDirections'),
  }
}

export function transfersIn(trace: Trace): Pick<Calibration, DirectionName> {
  return { toDevice: directionOf(trace, 'toDevice'), fromDevice: directionOf(trace, 'fromDevice') }
}

export function concurrencyIn(trace: Trace): Pick<Calibration, 'launchLatencyNs' | 'twoQueues' | 'outOfOrderQueue'> {
  const latencyNs = typical(commandsOf(trace, 'launch').map(({ startNs, enqueuedNs }) => startNs - enqueuedNs))
  const hasUnordered = trace.queues.some(({ order }) => order === 'out-of-order')
  return {
    launchLatencyNs: Math.max(0, Math.round(latencyNs)),
    twoQueues: concurrencyOf(trace, 'twoQueues'),
    outOfOrderQueue: hasUnordered ? concurrencyOf(trace, 'outOfOrderQueue') : null,
  }
}
