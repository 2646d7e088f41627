import type { DeviceInfo, TraceHeader } from '../../../core/trace/header.ts'
import { onAxis } from '../../../core/trace/on-axis.ts'
import type { TraceSource } from '../../../core/trace/source.ts'
import type { RunDraft } from '../../library/store/draft.ts'
import type { RepetitionWriter } from '../../library/store/repetition-writer.ts'
import { Ingest } from '../ingest/ingest.ts'
import { deviceWithCostlyTiming } from './costly-timing.ts'
import { SiteResolver } from './sites.ts'
import { filesOf, type Outcome, type Spool } from './spool.ts'

export interface Recorded extends Outcome {
  /** Of those that were read. A repetition without calls is not stored. */
  readonly callCount: number
  readonly commandCount: number
}

/** What a profiled event adds to a launch on this device, if that can be found out. */
export type TimingPrice = (device: DeviceInfo) => Promise<number | undefined>

function measuredNs({ regions }: TraceHeader): number | undefined {
  const measured = regions.filter((region) => region.measured)
  return measured.length > 0 ? measured.reduce((sum, { startNs, endNs }) => sum + endNs - startNs, 0) : undefined
}

/** Reads one spool into the library as the run's next repetition: during the recording, after it, or after a kill. */
export class RepetitionReader {
  readonly ingest: Ingest
  readonly #spool: Spool
  readonly #writer: RepetitionWriter
  readonly #sites: SiteResolver

  constructor(draft: RunDraft, spool: Spool) {
    this.#spool = spool
    this.#writer = draft.beginRepetition({ warmup: spool.warmup })
    this.ingest = new Ingest(spool.path, this.#writer)
    this.#sites = new SiteResolver(this.ingest.builder)
  }

  /** Lets any process open what has been read. `now` is the host's clock, if the recording goes on or was cut off. */
  async publish(now?: bigint, builtByMs = Infinity): Promise<TraceSource> {
    await this.#sites.resolve(builtByMs)
    this.ingest.publish(now)
    return onAxis(this.#writer.source())
  }

  /**
   * Reads the rest, and keeps the repetition unless it is empty or a warm-up that went well. `stoppedAt` is the host's
   * clock when the recorders ended; it is unknown after a kill. `onRead` is told when all of a complete one is published.
   */
  async store(
    given: Outcome,
    stoppedAt?: bigint,
    timingPrice?: TimingPrice,
    onRead?: (commandCount: number) => Promise<void> | undefined,
  ): Promise<Recorded> {
    // Nobody will see the rest of a warm-up that went well.
    const isSpent = this.#spool.warmup && given.status === 'complete' && !this.ingest.problem
    const { problem, builder } = isSpent ? this.ingest : this.ingest.drain()
    const outcome: Outcome = problem && given.status === 'complete' ? { status: 'failed', error: problem } : given
    const complete = outcome.status === 'complete'
    const { calls, commands } = builder.lengths
    if (calls > 0 && !isSpent) {
      const builtByMs = stoppedAt === undefined ? this.#lastWrittenMs() : Infinity
      const source = await this.publish(complete ? undefined : stoppedAt, builtByMs)
      const device = complete && timingPrice && deviceWithCostlyTiming(source)
      const eventNs = device ? await timingPrice(device) : undefined
      if (eventNs !== undefined) {
        builder.costs = { callNs: 0, ...builder.costs, eventNs }
        await this.publish()
      }
      if (complete) await onRead?.(commands)
      const wallNs = measuredNs(source.header) ?? outcome.wallNs ?? null
      this.#writer.finish({ complete, wallNs })
    } else {
      this.#writer.discard()
    }
    return { ...outcome, callCount: calls, commandCount: commands }
  }

  #lastWrittenMs(): number {
    return filesOf(this.#spool).reduce((last, { mtimeMs }) => Math.max(last, mtimeMs), 0)
  }
}
