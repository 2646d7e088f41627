import { layAxis } from './axis.ts'
import type { TraceBuilder } from './builder.ts'
import type { Region, TraceHeader } from './header.ts'
import type { Trace } from './model.ts'
import { hostTimeOnAxis, onAxis } from './on-axis.ts'
import { wholeTrace, type TraceSource } from './source.ts'

/** The header of the trace so far, with the clocks fitted to what the builder's survey has been given. */
export function headerOf(builder: TraceBuilder): TraceHeader {
  const { axis, clocks, endNs } = layAxis(builder)
  const placed = (region: Region): Region => {
    if (Number.isNaN(region.startNs)) return region
    const startNs = hostTimeOnAxis(axis, region.startNs)
    if (Number.isNaN(region.endNs)) return { ...region, startNs, endNs, endCommand: builder.tables.commands.length }
    return { ...region, startNs, endNs: hostTimeOnAxis(axis, region.endNs) }
  }
  const within = (ns: number) => Math.min(Math.max(hostTimeOnAxis(axis, ns), 0), endNs)
  const pauses = builder.pauses.map((pause) => ({
    ...pause,
    startNs: within(pause.startNs),
    endNs: within(pause.endNs),
  }))
  const onTheAxis = (time: bigint) => hostTimeOnAxis(axis, Number(time - builder.hostOrigin))
  const processes = builder.processes.map((process, i) => {
    // With no call there is no origin, and no axis.
    const { startedAt, endedAt, shiftNs = 0n } = (builder.hostOrigin > 0n && builder.processTimes[i]) || {}
    return {
      ...process,
      ...(startedAt !== undefined && { startNs: onTheAxis(startedAt + shiftNs) }),
      ...(endedAt !== undefined && { endNs: onTheAxis(endedAt + shiftNs) }),
    }
  })
  return {
    strings: [...builder.strings],
    devices: builder.devices.map((device, i) => ({ ...device, clock: clocks[i] })),
    queues: [...builder.queues],
    threads: [...builder.threads],
    processes,
    regions: builder.regions.map(placed),
    ...(builder.regionSets.length > 1 && { regionSets: [...builder.regionSets] }),
    sites: [...builder.sites],
    ...(builder.frames.length > 0 && { frames: [...builder.frames] }),
    signatures: [...builder.signatures],
    ...(builder.kernelLimits.length > 0 && { kernelLimits: [...builder.kernelLimits] }),
    ...(builder.builds.length > 0 && { builds: [...builder.builds] }),
    has: { ...builder.has },
    ...(pauses.length > 0 && { pauses }),
    ...(builder.lateUses.length > 0 && { lateUses: builder.lateUses.map((use) => ({ ...use })) }),
    ...(builder.costs && { costs: builder.costs }),
    notes: [...builder.notes],
    endNs,
    axis,
  }
}

/** Ends a builder that has no sink and whose survey has been given nothing. The result shares its columns. */
export function finishTrace(builder: TraceBuilder): Trace {
  const { tables, survey } = builder
  for (let call = 0; call < tables.calls.length; call++) survey.addCall(call)
  for (let command = 0; command < tables.commands.length; command++) survey.addCommand(command)
  const written: TraceSource = {
    header: headerOf(builder),
    lengths: builder.lengths,
    load(table, names, from, to) {
      const rows = builder.rows(table, from, Math.min(to, builder.lengths[table]))
      return Object.fromEntries(
        [...names, 'first' as const, 'length' as const].map((name) => [name, rows[name]]),
      ) as never
    },
  }
  const trace = wholeTrace(onAxis(written))
  return { ...trace, regions: trace.regions.map((region) => withTimes(trace, region)) }
}

/** A region whose source gave no times (a `startNs` of NaN) lasts as long as its commands. */
function withTimes({ commands, endNs }: Trace, region: Region): Region {
  if (!Number.isNaN(region.startNs)) return region
  let first = endNs
  let last = 0
  for (let command = region.firstCommand; command < region.endCommand; command++) {
    if (commands.startNs[command] < first) first = commands.startNs[command]
    if (commands.endNs[command] > last) last = commands.endNs[command]
  }
  return { ...region, startNs: Math.min(first, last), endNs: last }
}
