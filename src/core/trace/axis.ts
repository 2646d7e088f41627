import type { TraceBuilder } from './builder.ts'
import { deviceClockOf, type DeviceClock } from './device-clock.ts'
import type { Axis, Clock, DeviceAxis } from './header.ts'

/** Devices that no host call ties together keep their distance if their clocks are this close: likely one clock. */
const sameClockNs = 60e9

interface Placement extends DeviceAxis {
  readonly clock: Clock
}

const firstTicks = ({ firstQueued, firstStart }: DeviceClock) => Math.min(firstQueued, firstStart)

function hostExtent({ survey, regions, stoppedNs }: TraceBuilder): { firstNs: number; lastNs: number } {
  const extent = { firstNs: survey.firstHostNs, lastNs: survey.lastHostNs }
  const include = (time: number) => {
    if (time < extent.firstNs) extent.firstNs = time
    if (time > extent.lastNs) extent.lastNs = time
  }
  for (const region of regions) [region.startNs, region.endNs].forEach(include)
  if (extent.firstNs <= stoppedNs) include(stoppedNs)
  return extent
}

function placeUnjoined(device: DeviceClock, busiest: DeviceClock, hostScale: number): Placement {
  const { rules } = device
  const distance = Number(BigInt(rules.origin) - BigInt(busiest.rules.origin))
  const beside = !busiest.fit && Math.abs(distance) < sameClockNs ? distance - firstTicks(busiest) : -firstTicks(device)
  const offset = Math.round([device.causalOffset * hostScale, beside, 0].find(Number.isFinite)!)
  const clock = { joined: false, rate: 1, rescaled: false, errorNs: device.startBeforeSubmit }
  return {
    rules,
    scale: 1,
    offset,
    queuedOffset: offset,
    clock: { ...clock, ...(rules.placeholder && { placeholders: true }) },
  }
}

function placeJoined(device: DeviceClock, hostScale: number): Placement {
  const { rules, lastEnd } = device
  const fit = device.fit!
  const scale = fit.misScaled ? fit.rate * hostScale : 1
  // What remains of the drift is split between the two ends of the run.
  const drift = fit.rate * hostScale - scale
  const first = fit.shiftNs === 0 ? firstTicks(device) : device.firstStart
  const [middle, reach] = device.count ? [(first + lastEnd) / 2, (lastEnd - first) / 2] : [0, 0]
  const errorNs = Math.max(fit.errorNs + Math.abs(drift) * reach, device.startBeforeSubmit * scale, fit.lateNs)
  const clock: Clock = {
    joined: true,
    rate: fit.rate,
    rescaled: fit.misScaled,
    errorNs: Math.round(errorNs),
    ...(fit.shiftNs !== 0 && { shiftNs: Math.round(fit.shiftNs) }),
    ...(fit.lateNs > 0 && { lateNs: Math.round(fit.lateNs) }),
    ...(rules.hostAtOrigin !== undefined && { wraps: true }),
  }
  const offset = Math.round((fit.offset + fit.shiftNs) * hostScale + drift * middle)
  const queuedOffset = Math.round(fit.offset * hostScale + drift * (middle + fit.shiftNs / fit.rate))
  return { rules, clock, scale, offset, queuedOffset }
}

/**
 * Lays host and devices on one axis from zero. It ticks with the busiest device, so that the drift between that clock
 * and the host's never changes a duration that the device measured. The cost does not grow with the commands.
 */
export function layAxis(builder: TraceBuilder): { axis: Axis; clocks: Clock[]; endNs: number } {
  const host = { ...hostExtent(builder), origin: builder.hostOrigin, synchronization: builder.has.synchronization }
  const devices = builder.devices.map((_, i) => deviceClockOf(builder.survey.device(i).readings(), host))
  const busiest = devices.reduce((best, device) => (device.count > best.count ? device : best), devices[0])
  const hostScale = busiest?.fit && !busiest.fit.misScaled ? 1 / busiest.fit.rate : 1
  const placements = devices.map((device) =>
    device.fit ? placeJoined(device, hostScale) : placeUnjoined(device, busiest, hostScale),
  )

  let first = Math.round(host.firstNs * hostScale)
  let last = Math.round(host.lastNs * hostScale)
  placements.forEach(({ scale, offset, queuedOffset }, i) => {
    const { firstQueued, firstStart, lastEnd } = devices[i]
    first = Math.min(first, Math.round(firstQueued * scale) + queuedOffset, Math.round(firstStart * scale) + offset)
    last = Math.max(last, Math.round(lastEnd * scale) + offset)
  })
  if (first > last) first = last = 0
  const fromZero = ({ rules, scale, offset, queuedOffset }: Placement): DeviceAxis => ({
    rules,
    scale,
    offset: offset - first,
    queuedOffset: queuedOffset - first,
  })
  return {
    axis: { devices: placements.map(fromZero), hostScale, hostOffset: 0 - first },
    clocks: placements.map(({ clock }) => clock),
    endNs: last - first,
  }
}
