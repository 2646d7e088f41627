import { layAxis, type Axis } from './axis.ts'
import type { TraceBuilder } from './builder.ts'
import { Timing, type Trace, type TraceTables } from './model.ts'
import { readStamps } from './stamps.ts'

function placeCommands({ tables, queues }: TraceBuilder, axis: Axis): void {
  const { queue, timing, queuedNs, submitNs, startNs, endNs } = tables.commands.columns
  const placements = queues.map(({ device }) => axis.placements[device])
  const within = (time: number) => (time >= 0 && time <= axis.endNs ? time : NaN)
  for (let command = 0; command < tables.commands.length; command++) {
    const { scale, offset } = placements[queue[command]]
    queuedNs[command] = within(Math.round(queuedNs[command] * scale) + offset)
    submitNs[command] = within(Math.round(submitNs[command] * scale) + offset)
    if (timing[command] !== Timing.timed) continue
    // Only a marker's times can lie off the axis. They time nothing, so they may not stretch it.
    startNs[command] = Math.min(Math.max(Math.round(startNs[command] * scale) + offset, 0), axis.endNs)
    endNs[command] = Math.min(Math.max(Math.round(endNs[command] * scale) + offset, 0), axis.endNs)
  }
}

/**
 * The trace so far, with timing judged, clocks fitted and every time on one axis. Building may go on afterwards, but
 * that changes the result's columns, which are not copies.
 */
export function finishTrace(builder: TraceBuilder): Trace {
  const axis = layAxis(builder, readStamps(builder))
  placeCommands(builder, axis)
  const tables = Object.fromEntries(
    Object.entries(builder.tables).map(([name, table]) => [name, table.view()]),
  ) as unknown as TraceTables

  const { hostScale, hostOffset, endNs } = axis
  const onAxis = (time: number) => Math.round(time * hostScale) + hostOffset
  const allOnAxis = (times: Float64Array) => {
    if (hostScale === 1 && hostOffset === 0) return times
    const placed = new Float64Array(times.length)
    for (let i = 0; i < times.length; i++) placed[i] = onAxis(times[i])
    return placed
  }
  return {
    ...tables,
    calls: { ...tables.calls, enterNs: allOnAxis(tables.calls.enterNs), exitNs: allOnAxis(tables.calls.exitNs) },
    strings: [...builder.strings],
    devices: builder.devices.map((device, i) => ({ ...device, clock: axis.placements[i].clock })),
    queues: [...builder.queues],
    threads: [...builder.threads],
    processes: [...builder.processes],
    regions: builder.regions.map((region) => {
      const closed = !Number.isNaN(region.endNs)
      const covered =
        closed || Number.isNaN(region.startNs) ? region : { ...region, endCommand: tables.commands.length }
      return {
        ...covered,
        ...regionTimes(tables, covered, onAxis(region.startNs), closed ? onAxis(region.endNs) : endNs),
      }
    }),
    sites: [...builder.sites],
    signatures: [...builder.signatures],
    has: { ...builder.has },
    notes: [...builder.notes],
    endNs,
  }
}

/** A region whose source gave no times (a `startNs` of NaN) lasts as long as its commands. */
function regionTimes(
  { commands }: TraceTables,
  { firstCommand, endCommand }: { firstCommand: number; endCommand: number },
  startNs: number,
  endNs: number,
): { startNs: number; endNs: number } {
  if (!Number.isNaN(startNs)) return { startNs, endNs }
  let first = endNs
  let last = 0
  for (let command = firstCommand; command < endCommand; command++) {
    if (commands.startNs[command] < first) first = commands.startNs[command]
    if (commands.endNs[command] > last) last = commands.endNs[command]
  }
  return { startNs: Math.min(first, last), endNs: last }
}
