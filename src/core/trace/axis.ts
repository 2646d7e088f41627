import type { TraceBuilder } from './builder.ts'
import { fitClock, type Bracket, type ClockFit } from './clock.ts'
import { CommandFlag, Role, isWork, none, type Clock } from './model.ts'

const mostBrackets = 1000
const looseNs = 5000
/** Devices that no host call ties together keep their distance if their clocks are this close: likely one clock. */
const sameClockNs = 60e9

/** What one device's timed kernels and transfers say, in ticks after its origin. */
interface Survey {
  count: number
  first: number
  last: number
  /** The least offset to host time at which no command starts before it is enqueued. */
  causalOffset: number
  /** The most by which a START precedes its SUBMIT. */
  startBeforeSubmit: number
  /** The narrowest of each stretch of commands. */
  readonly brackets: Bracket[]
}

export interface Placement {
  readonly clock: Clock
  /** A time on the axis is `round(ticks * scale) + offset`. */
  readonly scale: number
  readonly offset: number
}

export interface Axis {
  readonly placements: readonly Placement[]
  /** A host time on the axis is `round(time * hostScale) + hostOffset`. */
  readonly hostScale: number
  readonly hostOffset: number
  readonly endNs: number
}

function survey({ tables, devices, queues }: TraceBuilder): Survey[] {
  const { kind, queue, call, queuedNs, submitNs, startNs, endNs } = tables.commands.columns
  const { enterNs, exitNs } = tables.calls.columns
  const surveys = devices.map((): Survey => ({
    count: 0,
    first: Infinity,
    last: -Infinity,
    causalOffset: -Infinity,
    startBeforeSubmit: 0,
    brackets: [],
  }))
  const ofQueue = queues.map(({ device }) => surveys[device])
  const stretch = Math.ceil(tables.commands.length / mostBrackets)
  for (let command = 0; command < tables.commands.length; command++) {
    const start = startNs[command]
    if (!isWork(kind[command]) || Number.isNaN(start)) continue
    const device = ofQueue[queue[command]]
    const slot = Math.floor(device.count++ / stretch)
    const ticks = queuedNs[command]
    device.first = Math.min(device.first, start)
    if (ticks < device.first && start - ticks < 86_400e9) device.first = ticks
    device.last = Math.max(device.last, endNs[command])
    if (submitNs[command] - start > device.startBeforeSubmit) device.startBeforeSubmit = submitNs[command] - start
    if (call[command] === none) continue
    const enter = enterNs[call[command]]
    const exit = exitNs[call[command]]
    if (enter - start > device.causalOffset) device.causalOffset = enter - start
    if (!(exit >= enter) || Number.isNaN(ticks)) continue
    const held = device.brackets[slot]
    if (!held || exit - enter < held.exit - held.enter) device.brackets[slot] = { ticks, enter, exit }
  }
  return surveys
}

function hostExtent({ tables, regions, stoppedNs }: TraceBuilder): { first: number; last: number } {
  const { enterNs, exitNs } = tables.calls.columns
  const extent = { first: Infinity, last: -Infinity }
  const include = (time: number) => {
    if (time < extent.first) extent.first = time
    if (time > extent.last) extent.last = time
  }
  for (let call = 0; call < tables.calls.length; call++) {
    include(enterNs[call])
    include(exitNs[call])
  }
  for (const region of regions) [region.startNs, region.endNs].forEach(include)
  if (extent.first <= stoppedNs) include(stoppedNs)
  return extent
}

/** The greatest offset at which no command ends after the blocking call or `clFinish` that waited for it has returned. */
function latestOffset({ tables, queues }: TraceBuilder, device: number): number {
  const { kind, flags, queue, endNs } = tables.commands.columns
  const { role, target, exitNs } = tables.calls.columns
  const lastEnd = new Float64Array(queues.length).fill(NaN)
  let latest = Infinity
  for (let call = 0; call < tables.calls.length; call++) {
    let ended = role[call] === Role.finish ? lastEnd[target[call]] : NaN
    const command = role[call] === Role.enqueue ? target[call] : none
    if (command !== none && isWork(kind[command]) && queues[queue[command]].device === device) {
      lastEnd[queue[command]] = endNs[command]
      if (flags[command] & CommandFlag.blocking) ended = endNs[command]
    }
    if (exitNs[call] - ended < latest) latest = exitNs[call] - ended
  }
  return latest
}

/** A few slow enqueues, such as one that compiles, leave the offset loose. The host's waits then narrow it. */
function narrowed(fit: ClockFit, latest: number): ClockFit {
  const least = fit.offset - fit.errorNs
  if (latest < least || latest > fit.offset + fit.errorNs) return fit
  return { ...fit, offset: (least + latest) / 2, errorNs: Math.ceil((latest - least) / 2) }
}

function fitOf(
  builder: TraceBuilder,
  device: Survey,
  index: number,
  origin: bigint,
  hostLast: number,
): ClockFit | null {
  if (builder.sharedClock) return { offset: Number(origin - builder.hostOrigin), rate: 1, errorNs: 0, misScaled: false }
  const brackets = device.brackets.filter(Boolean)
  if (brackets.length === 0) return null
  const fit = fitClock(brackets)
  if (fit.rate === 1 && fit.errorNs > looseNs) return narrowed(fit, latestOffset(builder, index))
  // A driver that stamps QUEUED late, in batches, can mimic a slow clock. Rescaled, its work would outlast the program.
  const overshoot = fit.offset + fit.rate * device.last - hostLast
  const outlasts = builder.has.synchronization && overshoot > 0.25 * fit.rate * (device.last - device.first)
  return fit.misScaled && fit.rate > 1 && outlasts ? fitClock(brackets, false) : fit
}

/**
 * Lays host and devices on one axis from zero. It ticks with the busiest device, so that the drift between that clock
 * and the host's never changes a duration that the device measured.
 */
export function layAxis(builder: TraceBuilder, origins: readonly bigint[]): Axis {
  const surveys = survey(builder)
  const host = hostExtent(builder)
  const fits = surveys.map((device, i) => fitOf(builder, device, i, origins[i], host.last))
  const busiest = surveys.reduce((best, { count }, i) => (count > surveys[best].count ? i : best), 0)
  const hostScale = fits[busiest] && !fits[busiest].misScaled ? 1 / fits[busiest].rate : 1

  const placements = surveys.map((device, i): Placement => {
    const fit = fits[i]
    if (!fit) {
      const distance = Number(origins[i] - origins[busiest])
      const beside =
        !fits[busiest] && Math.abs(distance) < sameClockNs ? distance - surveys[busiest].first : -device.first
      const offset = [device.causalOffset * hostScale, beside, 0].find(Number.isFinite)!
      const clock = { joined: false, rate: 1, rescaled: false, errorNs: device.startBeforeSubmit }
      return { clock, scale: 1, offset: Math.round(offset) }
    }
    const scale = fit.misScaled ? fit.rate * hostScale : 1
    // What remains of the drift is split between the two ends of the run.
    const drift = fit.rate * hostScale - scale
    const [middle, reach] = device.count ? [(device.first + device.last) / 2, (device.last - device.first) / 2] : [0, 0]
    const errorNs = Math.round(Math.max(fit.errorNs + Math.abs(drift) * reach, device.startBeforeSubmit * scale))
    const clock = { joined: true, rate: fit.rate, rescaled: fit.misScaled, errorNs }
    return { clock, scale, offset: Math.round(fit.offset * hostScale + drift * middle) }
  })

  const onAxis = (edge: 'first' | 'last') => [
    Math.round(host[edge] * hostScale),
    ...placements.map(({ scale, offset }, i) => Math.round(surveys[i][edge] * scale) + offset),
  ]
  const first = onAxis('first').reduce((a, b) => Math.min(a, b))
  const last = onAxis('last').reduce((a, b) => Math.max(a, b))
  if (first > last) return { placements, hostScale, hostOffset: 0, endNs: 0 }
  return {
    placements: placements.map((placement) => ({ ...placement, offset: placement.offset - first })),
    hostScale,
    hostOffset: 0 - first,
    endNs: last - first,
  }
}
