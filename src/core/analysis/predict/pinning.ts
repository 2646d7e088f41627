import { firstOf } from '../../columns/table.ts'
import { MemoryType, type Trace } from '../../trace/model.ts'
import { pinnedCurves } from './durations.ts'
import { enginesPerDevice, tellingBytes } from './machine.ts'
import type { SegmentReplay } from './segment-replay.ts'

/** Bytes per nanosecond at which memory is pinned and later released. An H200's host took 0.3 s for 760 MiB. */
export const pinningBandwidth = 2.5

/** What the replay cannot show of pinning the pageable transfers' memory. */
export interface Pinning {
  /** Some large transfer has no known pinned speed, and so keeps its pageable one. */
  readonly isSpeedUnknown: boolean
  /** The host memory to pin, each byte counted once. Null if the run does not have addresses. */
  readonly bytes: number | null
}

export function pinningOf({
  facts: { trace },
  fit: { machine, durations },
  plan: { pageable },
}: SegmentReplay): Pinning {
  const { queue, bytes } = trace.commands
  const curves = pinnedCurves(trace, machine, durations)
  const lacksCurve = (command: number) =>
    curves[trace.queues[queue[command]].device * enginesPerDevice + machine.engine[command]].length === 0
  return {
    isSpeedUnknown: pageable.some((is, command) => is && bytes[command] >= tellingBytes && lacksCurve(command)),
    bytes: trace.has.buffers ? hostBytesOf(trace, pageable) : null,
  }
}

function hostBytesOf(
  { commands: { accessesEnd }, accesses: { memory, begin, end }, memories }: Trace,
  chosen: Uint8Array,
): number {
  const endByBegin = new Map<number, number>()
  for (let command = chosen.indexOf(1); command >= 0; command = chosen.indexOf(1, command + 1)) {
    for (let access = firstOf(accessesEnd, command); access < accessesEnd[command]; access++) {
      if (memories.type[memory[access]] !== MemoryType.host) continue
      endByBegin.set(begin[access], Math.max(end[access], endByBegin.get(begin[access]) ?? 0))
    }
  }
  let [bytes, until] = [0, 0]
  for (const [from, to] of [...endByBegin].sort(([a], [b]) => a - b)) {
    bytes += Math.max(to - Math.max(from, until), 0)
    until = Math.max(until, to)
  }
  return bytes
}
