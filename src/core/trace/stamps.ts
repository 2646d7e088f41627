import { halvesOf } from '../columns/table.ts'
import { Given, type TraceBuilder } from './builder.ts'
import { CommandFlag, Timing, isWork } from './model.ts'

/** 52 days: beyond it a difference of two stamps is no longer exact in a double, and no run is that long. */
const farthest = 2 ** 52
/** A zero is a time only where a file counts from its own start. A driver's clock has run for longer than this. */
const oldClock = 60e9
const originSamples = 1000

/** Each device's median START, which a few garbage values cannot move. */
function deviceOrigins({ tables, queues, devices }: TraceBuilder): bigint[] {
  const { queue, kind } = tables.commands.columns
  const start = halvesOf(tables.raw.columns.start)
  const samples = devices.map((): bigint[] => [])
  const seen = new Uint32Array(devices.length)
  const step = Math.ceil(tables.commands.length / originSamples)
  for (let command = 0; command < tables.commands.length; command++) {
    if ((start[command * 2] | start[command * 2 + 1]) === 0) continue
    const { device } = queues[queue[command]]
    if (!isWork(kind[command]) && seen[device] > 0) continue
    if (seen[device]++ < 8 || seen[device] % step === 0) samples[device].push(tables.raw.columns.start[command])
  }
  return samples.map((values) => BigUint64Array.from(values).sort()[values.length >> 1] ?? 0n)
}

/**
 * Judges each command's stamps, and fills its `timing` and its times in ticks after its device's origin, subtracting
 * in integers. Returns the origins.
 */
export function readStamps(builder: TraceBuilder): bigint[] {
  const origins = deviceOrigins(builder)
  const originHalves = halvesOf(BigUint64Array.from(builder.queues, ({ device }) => origins[device]))
  const { queue, flags, status, timing, queuedNs, submitNs, startNs, endNs } = builder.tables.commands.columns
  const raw = builder.tables.raw.columns
  const [queued, submit, start, end] = [raw.queued, raw.submit, raw.start, raw.end].map(halvesOf)

  for (let command = 0; command < builder.tables.commands.length; command++) {
    const low = originHalves[queue[command] * 2]
    const high = originHalves[queue[command] * 2 + 1]
    const zero = -(high * 2 ** 32 + low)
    const given = raw.given[command]
    const queuedAt = given & Given.queued ? ticks(queued, command, low, high) : NaN
    const submitAt = given & Given.submit ? ticks(submit, command, low, high) : NaN
    const startAt = ticks(start, command, low, high)
    const endAt = ticks(end, command, low, high)
    const zeroIsMissing = !builder.sharedClock && Math.min(-zero, endAt - zero) > oldClock

    let verdict: number = Timing.timed
    if (status[command] !== 0) verdict = status[command] < 0 ? Timing.failed : Timing.unfinished
    else if (flags[command] & CommandFlag.skipped) verdict = Timing.skipped
    else if (!(given & Given.start && given & Given.end)) verdict = Timing.unprofiled
    else if (endAt === zero && !builder.sharedClock) verdict = Timing.zero
    else if (startAt === zero && (zeroIsMissing || queuedAt > zero)) verdict = Timing.zero
    else if (endAt < startAt) verdict = Timing.inverted
    else if (startAt < -farthest || endAt > farthest) verdict = Timing.absurd
    else if (queuedAt - startAt > 1e9 && Math.abs(queuedAt) < Math.abs(startAt)) verdict = Timing.absurd

    const timed = verdict === Timing.timed
    const missing = zeroIsMissing || !timed ? zero : NaN
    timing[command] = verdict
    queuedNs[command] = queuedAt !== missing && Math.abs(queuedAt) < farthest ? queuedAt : NaN
    submitNs[command] = submitAt !== missing && Math.abs(submitAt) < farthest ? submitAt : NaN
    startNs[command] = timed ? startAt : NaN
    endNs[command] = timed ? endAt : NaN
  }
  return origins
}

function ticks(halves: Uint32Array, row: number, originLow: number, originHigh: number): number {
  return (halves[row * 2 + 1] - originHigh) * 2 ** 32 + (halves[row * 2] - originLow)
}
