import { groupRows, sortRows } from '../columns/order.ts'
import type { Trace } from '../trace/model.ts'
import { lanesOf, maxInks, subjectOf, type Frame, type Lane, type TimelineInfo, type TrackFrame } from './model.ts'
import { commandInk } from './palette.ts'

/** A set of commands that stands out while all else fades: search matches, the critical path, a finding's evidence. */
export class Emphasis {
  readonly #trace: Trace
  readonly #mask: Uint8Array
  /** At `queue * maxInks + ink`, in order of start. */
  readonly #groups: Uint32Array[]

  /** `mask` has 1 for each command of the set. */
  constructor(trace: Trace, mask: Uint8Array) {
    const { kind, direction, queue, startNs, length } = trace.commands
    this.#trace = trace
    this.#mask = mask
    const groupOf = (command: number) =>
      mask[command] && startNs[command] >= 0
        ? queue[command] * maxInks + commandInk(kind[command], direction[command])
        : -1
    this.#groups = groupRows(length, trace.queues.length * maxInks, groupOf).map((rows) => sortRows(rows, startNs))
  }

  static of(trace: Trace, commands: Iterable<number>): Emphasis {
    const mask = new Uint8Array(trace.commands.length)
    for (const command of commands) mask[command] = 1
    return new Emphasis(trace, mask)
  }

  apply(info: TimelineInfo, frame: Frame): Frame {
    const lanes = lanesOf(info).filter(({ type }) => subjectOf[type] === 'command')
    const laneOf = new Map(lanes.flatMap((lane) => [...lane.rows, lane.union].map((track) => [track, lane])))
    const marksOf = new Map<Lane, Uint8Array>()
    const tracks = frame.tracks.map((track) => {
      const lane = laneOf.get(track.track)
      if (!lane) return track
      if (track.buckets && !marksOf.has(lane)) marksOf.set(lane, this.#marks(lane, track, track.buckets.starts.length))
      const bars = Uint8Array.from(track.bars.id, (command) => this.#mask[command])
      return { ...track, emphasized: { bars, buckets: marksOf.get(lane) ?? new Uint8Array() } }
    })
    return { ...frame, tracks }
  }

  /** 1 for each bucket in which one of the lane's commands of the set starts, if it is not a bar. */
  #marks(lane: Lane, { startNs: firstNs, bucketNs }: TrackFrame, length: number): Uint8Array {
    const { startNs, endNs } = this.#trace.commands
    const marks = new Uint8Array(length)
    const lastNs = firstNs + length * bucketNs
    const isBar = (command: number) => endNs[command] - startNs[command] >= bucketNs && startNs[command] < lastNs
    this.#groups.forEach((commands, group) => {
      const queue = Math.floor(group / maxInks)
      const onDevice = this.#trace.queues[queue].device === lane.owner && group % maxInks === lane.ink
      if (!(lane.type === 'queue' ? queue === lane.owner : onDevice)) return
      for (let bucket = 0, at = 0; bucket < length; bucket++) {
        if (marks[bucket] === 1) continue
        at = firstStarting(commands, startNs, firstNs + bucket * bucketNs, at)
        while (isBar(commands[at])) at++
        if (!(startNs[commands[at]] < lastNs)) break
        bucket = Math.floor((startNs[commands[at]] - firstNs) / bucketNs)
        marks[bucket] = 1
      }
    })
    return marks
  }
}

/** The first place from `from` whose command starts at `limitNs` or later. It is usually near, so gallop. */
function firstStarting(commands: Uint32Array, startNs: Float64Array, limitNs: number, from: number): number {
  let stride = 1
  const early = (at: number) => at < commands.length && startNs[commands[at]] < limitNs
  for (; early(from + stride - 1); stride *= 2) from += stride
  for (stride >>= 1; stride > 0; stride >>= 1) if (early(from + stride - 1)) from += stride
  return from
}
