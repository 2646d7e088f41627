import { halvesOf } from '../columns/table.ts'
import type { Axis, TraceHeader } from './header.ts'
import { CommandFlag, Timing, type TableName } from './model.ts'
import type { Rows, TraceSource } from './source.ts'
import { Given, StampReader, judgedStamps, type StampHalves } from './stamps.ts'

/** The columns of `commands` that are worked out from `raw`, and so are not stored when the header has an axis. */
export const placedColumns = ['timing', 'queuedNs', 'submitNs', 'startNs', 'endNs'] as const
export type PlacedColumn = (typeof placedColumns)[number]

const isPlaced = (name: string): name is PlacedColumn => (placedColumns as readonly string[]).includes(name)

export const hostTimeOnAxis = ({ hostScale, hostOffset }: Axis, ns: number): number =>
  Math.round(ns * hostScale) + hostOffset

const hostTimes: Partial<Record<TableName, readonly string[]>> = {
  calls: ['enterNs', 'exitNs'],
  ranges: ['startNs', 'endNs'],
}

function placeHostTimes(axis: Axis, times: Float64Array): Float64Array {
  const placed = new Float64Array(times.length)
  for (let i = 0; i < times.length; i++) placed[i] = hostTimeOnAxis(axis, times[i])
  return placed
}

interface Placed {
  readonly timing: Uint8Array
  readonly queuedNs: Float64Array | null
  readonly submitNs: Float64Array | null
  readonly startNs: Float64Array
  readonly endNs: Float64Array
}

function placeCommands(stored: TraceSource, axis: Axis, names: readonly string[], from: number, to: number) {
  const commands = stored.load('commands', ['queue', 'flags', 'status'], from, to)
  // Each column costs its decoding. One that is not needed is stood in for by another.
  const needed = judgedStamps.filter(
    (stamp) =>
      (stamp !== 'submit' || names.includes('submitNs')) &&
      (stamp !== 'hostEnter' || axis.devices.some(({ rules }) => rules.hostAtOrigin !== undefined)),
  )
  const raw = stored.load('raw', ['given', ...needed], from, to)
  const stamps = Object.fromEntries(judgedStamps.map((name) => [name, halvesOf(raw[name] ?? raw.start)])) as StampHalves
  const room = () => new Float64Array(commands.length).fill(NaN)
  const placed: Placed = {
    timing: new Uint8Array(commands.length),
    queuedNs: names.includes('queuedNs') ? room() : null,
    submitNs: names.includes('submitNs') ? room() : null,
    startNs: room(),
    endNs: room(),
  }
  placeRows(stored.header, axis, commands, raw.given, stamps, placed)
  return placed
}

function placeRows(
  { queues, endNs: lastNs }: TraceHeader,
  axis: Axis,
  { queue, flags, status }: Rows<'commands', 'queue' | 'flags' | 'status'>,
  given: Uint8Array,
  stamps: StampHalves,
  { timing, queuedNs, submitNs, startNs, endNs }: Placed,
): void {
  const readers: StampReader[] = []
  for (let row = 0; row < timing.length; row++) {
    let judged: number = Timing.unprofiled
    // Most commands of a fast loop have no stamps to read.
    if (given[row] & deviceStamps || status[row] !== 0) {
      const { device } = queues[queue[row]]
      const { rules, scale, offset, queuedOffset } = axis.devices[device]
      const reader = (readers[device] ??= new StampReader(rules))
      judged = reader.read(stamps, row, given[row], status[row])
      if (queuedNs) queuedNs[row] = within(scaled(reader.queued, scale) + queuedOffset, lastNs)
      if (submitNs) submitNs[row] = within(scaled(reader.submit, scale) + queuedOffset, lastNs)
      startNs[row] = clamped(scaled(reader.start, scale) + offset, lastNs)
      endNs[row] = clamped(scaled(reader.end, scale) + offset, lastNs)
    }
    timing[row] = judged === Timing.unprofiled && flags[row] & CommandFlag.skipped ? Timing.skipped : judged
  }
}

const deviceStamps = Given.queued | Given.submit | Given.start | Given.end

const within = (time: number, lastNs: number) => (time >= 0 && time <= lastNs ? time : NaN)

/** Only a marker's times can lie off the axis. They time nothing, so they may not stretch it. */
const clamped = (time: number, lastNs: number) => (time < 0 ? 0 : time > lastNs ? lastNs : time)

const scaled = (ticks: number, scale: number) => (scale === 1 ? ticks : Math.round(ticks * scale))

/** A trace as it was written, with its stamps judged and its times on the axis. The result's header has no `axis`. */
export function onAxis(stored: TraceSource): TraceSource {
  const { axis, ...header }: TraceHeader = stored.header
  if (!axis) return stored
  // Passes that run together ask for the same rows one after another.
  let latest: { readonly from: number; readonly to: number; readonly placed: Placed } | undefined
  const placedRows = (names: readonly string[], from: number, to: number) => {
    const wanted = names.filter(isPlaced)
    if (latest?.from !== from || latest.to !== to || wanted.some((name) => !latest!.placed[name])) {
      latest = { from, to, placed: placeCommands(stored, axis, wanted, from, to) }
    }
    return Object.fromEntries(wanted.map((name) => [name, latest!.placed[name]]))
  }
  return {
    header,
    lengths: stored.lengths,
    load(table, names, from, to) {
      if (table === 'commands' && names.some(isPlaced)) {
        const asStored = names.filter((name) => !isPlaced(name))
        return { ...stored.load(table, asStored, from, to), ...placedRows(names, from, to) }
      }
      const rows = stored.load(table, names, from, to)
      const asWritten = rows as unknown as Partial<Record<string, Float64Array>>
      const placed = (hostTimes[table] ?? []).flatMap((name) =>
        asWritten[name] ? [[name, placeHostTimes(axis, asWritten[name])]] : [],
      )
      return placed.length > 0 ? { ...rows, ...Object.fromEntries(placed) } : rows
    },
  }
}
