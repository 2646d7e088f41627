import { setImmediate, setTimeout } from 'node:timers/promises'
import { explainHang, hangAfterNs } from '../../../core/analysis/rules/faults/hang.ts'
import type { Finding } from '../../../core/run/summary.ts'
import type { RepetitionReader } from './repetition.ts'

/** A shorter repetition runs with the cores to itself. */
const firstPollMs = 1000
const pollMs = 250
/** For this long a poll reads a few chunks only: on a small machine, ingest would slow a burst of tiny commands. */
const gentleMs = 2000
const gentleChunks = 8
/** Publishing writes the newest blocks again, and gets at most this share of the time. */
const publishingShare = 0.05

/** What one poll found. */
export interface News {
  readonly commandCount: number
  /** The library now shows the repetition as it is. */
  readonly published: boolean
  /** A blocking call has made no progress for a while; null once it has again. */
  readonly hang?: Finding | null
}

/** Reads the streams into the library as they are written, until `done`. */
export async function* follow(reader: RepetitionReader, done: AbortSignal): AsyncGenerator<News> {
  const { ingest } = reader
  let progress = 0
  let progressAt = process.hrtime.bigint()
  let publishAtMs = 0
  let hung = false
  const eagerFromMs = performance.now() + gentleMs
  let waitMs = firstPollMs
  while (await setTimeout(waitMs, true, { signal: done }).catch(() => false)) {
    const chunks = ingest.read(true).take(performance.now() < eagerFromMs ? gentleChunks : Infinity)
    const untilMs = performance.now() + 4 * pollMs
    while (!done.aborted && performance.now() < untilMs && !chunks.next().done) await setImmediate()
    if (done.aborted) return
    const behind = performance.now() >= untilMs
    waitMs = behind ? 0 : pollMs

    const now = process.hrtime.bigint()
    if (behind || ingest.progress !== progress) [progress, progressAt] = [ingest.progress, now]
    const stuck = Number(now - progressAt) >= hangAfterNs && ingest.blockedNs(now) >= hangAfterNs
    const { calls, commands: commandCount } = ingest.builder.lengths
    const startMs = performance.now()
    let source
    if (calls > 0 && (startMs >= publishAtMs || (stuck && !hung))) {
      // The time that is still unread would look idle.
      source = await reader.publish(behind || startMs < eagerFromMs ? undefined : now)
      publishAtMs = performance.now() + Math.min((performance.now() - startMs) / publishingShare, 5000)
    }
    const hang = stuck === hung ? undefined : stuck ? explainHang(source!) : null
    hung = stuck
    yield { commandCount, published: source !== undefined, hang }
  }
}
