// The time that recording added to the program's threads.
import type { Remember } from '../../byte-cache.ts'
import type { RecordingCosts, TraceHeader } from '../../trace/header.ts'
import { CommandFlag, Role, Timing } from '../../trace/model.ts'
import { scan, type TraceSource } from '../../trace/source.ts'

/** The driver's price for timing a command, whoever took its event. It is 0 if unknown. */
export const eventPriceNs = (costs: RecordingCosts | undefined): number => costs?.eventNs ?? costs?.profilingNs ?? 0

/** The price by which timing lengthens this device's commands too. A CPU takes its stamps outside them. */
export const lengtheningPriceNs = ({ devices, costs }: TraceHeader, device: number): number =>
  devices[device].type === 'cpu' ? 0 : eventPriceNs(costs)

/**
 * How long a command takes when it is not timed, given how long it took when it was. A GPU spends time on the stamps
 * too: on NVIDIA's, about half of what timing adds to the enqueue. That is most of what a tiny command, or the gap between
 * two, seems to take. A long command hides it, and keeps its measured time.
 */
export const untimedNs = (ns: number, priceNs: number): number =>
  Math.max(ns - (priceNs / 2) * Math.min(priceNs / ns, 1), ns / 4) || 0

/** What timing added to a command's enqueue. It is 0 if the command was not timed, or the price is unknown. */
export function timingPriceNs(costs: RecordingCosts | undefined, flags: number): number {
  if (!costs || flags & CommandFlag.skipped) return 0
  return (flags & CommandFlag.eventTaken ? costs.profilingNs : costs.eventNs) ?? 0
}

export interface TimingReport {
  readonly timedCommands: number
  /** Commands that the recorder chose not to time. */
  readonly skippedCommands: number
  /** Device totals are estimates, because some commands were skipped. */
  readonly estimated: boolean
  /** Over all threads: collecting timestamps, noting calls, and the driver's price for timing where it is known. */
  readonly recorderNs: number
  /** The part of that which went to noting calls, and so is spread evenly over them. */
  readonly notingNs: number
  /** The part of all enqueues that the busiest thread made. Threads and ranks pay for their recording side by side. */
  readonly busiestThreadShare: number
}

export function timingOf(source: TraceSource, remember: Remember): TimingReport {
  return remember('timing', null, () => {
    const { header, lengths } = source
    const notingNs = Math.round(lengths.calls * (header.costs?.callNs ?? 0))
    let [timedCommands, skippedCommands, recorderNs] = [0, 0, notingNs]
    for (const { timing, flags, length } of scan(source, 'commands', ['timing', 'flags'])) {
      for (let row = 0; row < length; row++) {
        if (flags[row] & CommandFlag.skipped) skippedCommands++
        if (timing[row] !== Timing.timed) continue
        timedCommands++
        recorderNs += timingPriceNs(header.costs, flags[row])
      }
    }
    for (const { role, first, length } of scan(source, 'calls', ['role'], 0, header.costs ? lengths.calls : 0)) {
      if (!role.includes(Role.recorder)) continue
      const { enterNs, exitNs } = source.load('calls', ['enterNs', 'exitNs'], first, first + length)
      for (let row = 0; row < length; row++) if (role[row] === Role.recorder) recorderNs += exitNs[row] - enterNs[row]
    }
    return {
      timedCommands,
      skippedCommands,
      estimated: skippedCommands > 0,
      recorderNs: Math.round(recorderNs),
      notingNs,
      busiestThreadShare: busiestThreadShareOf(source),
    }
  })
}

function busiestThreadShareOf(source: TraceSource): number {
  const enqueues = new Float64Array(source.header.threads.length)
  if (enqueues.length < 2) return 1
  for (const { role, thread, length } of scan(source, 'calls', ['role', 'thread'])) {
    for (let row = 0; row < length; row++) if (role[row] === Role.enqueue) enqueues[thread[row]]++
  }
  return enqueues.reduce((a, b) => Math.max(a, b)) / enqueues.reduce((a, b) => a + b) || 1
}
