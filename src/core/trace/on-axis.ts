import { halvesOf } from '../columns/table.ts'
import { CommandFlag, Timing, type Axis, type TraceHeader } from './model.ts'
import type { Rows, TraceSource } from './source.ts'
import { StampReader, judgedStamps, type StampHalves } from './stamps.ts'

/** The columns of `commands` that are worked out from `raw`, and so are not stored when the header has an axis. */
export const placedColumns = ['timing', 'queuedNs', 'submitNs', 'startNs', 'endNs'] as const
export type PlacedColumn = (typeof placedColumns)[number]

const isPlaced = (name: string) => (placedColumns as readonly string[]).includes(name)

export const hostTimeOnAxis = ({ hostScale, hostOffset }: Axis, ns: number): number =>
  Math.round(ns * hostScale) + hostOffset

function placeCalls(axis: Axis, times: Float64Array): Float64Array {
  const placed = new Float64Array(times.length)
  for (let i = 0; i < times.length; i++) placed[i] = hostTimeOnAxis(axis, times[i])
  return placed
}

function placeCommands(stored: TraceSource, axis: Axis, names: readonly string[], from: number, to: number) {
  const { queues, endNs: lastNs } = stored.header
  const { queue, flags, status, length } = stored.load('commands', ['queue', 'flags', 'status'], from, to)
  // Each column costs its decoding. One that is not needed is stood in for by another.
  const needed = judgedStamps.filter(
    (stamp) =>
      (stamp !== 'submit' || names.includes('submitNs')) &&
      (stamp !== 'hostEnter' || axis.devices.some(({ rules }) => rules.hostAtOrigin !== undefined)),
  )
  const raw = stored.load('raw', ['given', ...needed], from, to)
  const stamps = Object.fromEntries(judgedStamps.map((name) => [name, halvesOf(raw[name] ?? raw.start)])) as StampHalves
  const room = (name: PlacedColumn) => (names.includes(name) ? new Float64Array(length) : null)
  const [queuedNs, submitNs, startNs, endNs] = [room('queuedNs'), room('submitNs'), room('startNs'), room('endNs')]
  const timing = new Uint8Array(length)
  const readers: StampReader[] = []
  const within = (time: number) => (time >= 0 && time <= lastNs ? time : NaN)
  // Only a marker's times can lie off the axis. They time nothing, so they may not stretch it.
  const clamped = (time: number) => (time < 0 ? 0 : time > lastNs ? lastNs : time)
  for (let row = 0; row < length; row++) {
    const { device } = queues[queue[row]]
    const { rules, scale, offset, queuedOffset } = axis.devices[device]
    const reader = (readers[device] ??= new StampReader(rules))
    timing[row] = reader.read(stamps, row, raw.given[row], status[row])
    if (timing[row] === Timing.unprofiled && flags[row] & CommandFlag.skipped) timing[row] = Timing.skipped
    if (queuedNs) queuedNs[row] = within(scaled(reader.queued, scale) + queuedOffset)
    if (submitNs) submitNs[row] = within(scaled(reader.submit, scale) + queuedOffset)
    if (startNs) startNs[row] = clamped(scaled(reader.start, scale) + offset)
    if (endNs) endNs[row] = clamped(scaled(reader.end, scale) + offset)
  }
  const placed = { timing, queuedNs, submitNs, startNs, endNs }
  return Object.fromEntries(Object.entries(placed).filter(([name]) => names.includes(name)))
}

const scaled = (ticks: number, scale: number) => (scale === 1 ? ticks : Math.round(ticks * scale))

/** A trace as it was written, with its stamps judged and its times on the axis. The result's header has no `axis`. */
export function onAxis(stored: TraceSource): TraceSource {
  const { axis, ...header }: TraceHeader = stored.header
  if (!axis) return stored
  return {
    header,
    lengths: stored.lengths,
    load(table, names, from, to) {
      if (table === 'commands' && names.some(isPlaced)) {
        const asStored = names.filter((name) => !isPlaced(name))
        return { ...stored.load(table, asStored, from, to), ...placeCommands(stored, axis, names, from, to) }
      }
      const rows = stored.load(table, names, from, to)
      if (table !== 'calls') return rows
      const { enterNs, exitNs } = rows as Partial<Rows<'calls'>>
      return {
        ...rows,
        ...(enterNs && { enterNs: placeCalls(axis, enterNs) }),
        ...(exitNs && { exitNs: placeCalls(axis, exitNs) }),
      }
    },
  }
}
