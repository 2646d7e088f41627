import { setImmediate, setTimeout } from 'node:timers/promises'
import type { Finding } from '../../../core/run/summary.ts'
import { explainHang, hangAfterNs } from '../../../core/analysis/rules/faults/hang.ts'
import type { Trace } from '../../../core/trace/model.ts'
import type { Ingest } from '../ingest/ingest.ts'

export interface Followers {
  readonly onCommands: (count: number) => void
  /** The trace so far. Its columns change once this returns. */
  readonly onSnapshot?: (trace: Trace) => void
  /** A blocking call has made no progress for a while; null once it has again. */
  readonly onHang?: (finding: Finding | null) => void
}

/** A shorter repetition runs with the cores to itself. */
const firstPollMs = 1000
const pollMs = 250
/** For this long a poll reads one chunk only: on a small machine, ingest would slow a burst of tiny commands. */
const gentleMs = 2000
/** Snapshots get at most this share of the time, however large the trace grows. */
const snapshotShare = 0.1

/** Ingests the streams as they are written, until `done`. */
export async function follow(ingest: Ingest, followers: Followers, done: AbortSignal): Promise<void> {
  let progress = 0
  let progressAt = process.hrtime.bigint()
  let nextSnapshotMs = 0
  let hung = false
  const eagerFromMs = performance.now() + gentleMs
  for (let waitMs = firstPollMs; await setTimeout(waitMs, true, { signal: done }).catch(() => false); waitMs = pollMs) {
    const until = performance.now() < eagerFromMs ? 0 : performance.now() + 4 * pollMs
    while (!done.aborted && ingest.advance(true) && performance.now() < until) await setImmediate()
    if (done.aborted) return
    followers.onCommands(ingest.builder.tables.commands.length)

    const now = process.hrtime.bigint()
    if (ingest.progress !== progress) [progress, progressAt] = [ingest.progress, now]
    const stuck = Math.min(ingest.blockedNs(now), Number(now - progressAt)) >= hangAfterNs
    if (stuck !== hung) followers.onHang?.(stuck ? explainHang(ingest.trace(now)) : null)
    hung = stuck

    const startMs = performance.now()
    if (!followers.onSnapshot || startMs < nextSnapshotMs || ingest.builder.tables.calls.length === 0) continue
    followers.onSnapshot(ingest.trace(now))
    nextSnapshotMs = startMs + (performance.now() - startMs) / snapshotShare
  }
}
