import { rmSync } from 'node:fs'
import { hostname } from 'node:os'
import { InputError, messageOf } from '../../../core/errors.ts'
import type { Origin, Run, RunDetails, RunStatus } from '../../../core/run/model.ts'
import { plural } from '../../../core/units.ts'
import { LibraryError } from '../../library/store/connection.ts'
import type { RunDraft } from '../../library/store/draft.ts'
import type { Library } from '../../library/store/library.ts'
import type { Observers } from '../observers.ts'
import { follow } from './follow.ts'
import { RepetitionReader, type Recorded, type TimingPrice } from './repetition.ts'
import { whyUnread } from './recover.ts'
import { createSpool, saveOutcome, type Outcome, type Spool } from './spool.ts'

export type { Outcome }

export interface Plan {
  readonly name: string
  readonly origin: Origin
  /** Known from the start, such as sources, and so kept even if this process is killed. */
  readonly details?: RunDetails
  readonly timingPrice?: TimingPrice
}

/** One run as it is recorded. A repetition goes into the library as it grows, and its streams stay until it is whole. */
export class Recording {
  readonly #library: Library
  readonly #plan: Plan
  readonly #observers: Observers
  readonly #draft: RunDraft
  #warmups = 0
  #outcome: Outcome = { status: 'complete' }

  constructor(library: Library, plan: Plan, observers: Observers = {}) {
    this.#library = library
    this.#plan = plan
    this.#observers = observers
    this.#draft = library.beginRun(plan)
    this.#draft.describe({ machine: hostname(), ...plan.details })
  }

  /**
   * `record` has its recorders write their streams into the folder, and resolves once they are done with it.
   * If this throws, the recording has ended, and the run is gone unless it holds something.
   * What the recorders finished and this process could not store is kept as an unread run.
   */
  async repetition({ warmup }: { warmup: boolean }, record: (folder: string) => Promise<Outcome>): Promise<Recorded> {
    let ended = false
    try {
      const recorded = await this.#record(warmup, record, () => (ended = true))
      if (this.#outcome.status === 'complete') this.#outcome = recorded
      return recorded
    } catch (error) {
      if (ended || error instanceof LibraryError) throw this.#keep(error)
      if (this.#draft.repetitionCount === 0) this.discard()
      else this.#draft.finish('failed', { error: messageOf(error) })
      throw error
    }
  }

  /** The status and error are those of the first repetition that did not complete, unless given. */
  finish({ status, ...details }: RunDetails & { status?: RunStatus } = {}): Run {
    this.#draft.finish(status ?? this.#outcome.status, { ...details, error: details.error ?? this.#outcome.error })
    return this.#library.run(this.#draft.id)
  }

  /** Ends the recording and leaves no run. */
  discard(): void {
    this.#draft.discard()
  }

  #keep(cause: unknown): InputError {
    const reason = whyUnread(cause)
    try {
      this.#draft.markUnread(reason)
    } catch {
      // The next process that opens the library does it.
    }
    this.#draft.suspend()
    return new InputError(`${reason} The recording is kept. "queuescope show ${this.#draft.id}" tries again.`, {
      cause,
    })
  }

  async #record(warmup: boolean, record: (folder: string) => Promise<Outcome>, onEnded: () => void): Promise<Recorded> {
    const spool = createSpool(this.#draft.folder, this.#draft.repetitionCount, warmup)
    const reader = new RepetitionReader(this.#draft, spool)
    this.#tellProgress(spool, 0)

    const done = new AbortController()
    const recording = record(spool.path).finally(() => done.abort())
    // The recorders must have ended before any failure of the ingest is thrown.
    const following = this.#follow(reader, spool, done.signal)
    await Promise.allSettled([recording, following])
    const stoppedAt = process.hrtime.bigint()
    const outcome = await recording
    onEnded()
    saveOutcome(spool, outcome)
    await following
    this.#observers.onHang?.(null)

    const recorded = await reader.store(outcome, stoppedAt, this.#plan.timingPrice, (commandCount) =>
      this.#observers.onRead?.({ run: this.#draft.id, repetition: spool.repetition, commandCount }),
    )
    rmSync(spool.path, { recursive: true, force: true, maxRetries: 3 })
    if (warmup) this.#warmups++
    return recorded
  }

  async #follow(reader: RepetitionReader, spool: Spool, done: AbortSignal): Promise<void> {
    const { onPublished, onHang } = this.#observers
    for await (const { commandCount, published, hang } of follow(reader, done)) {
      this.#tellProgress(spool, commandCount)
      if (published) onPublished?.({ run: this.#draft.id, repetition: spool.repetition, commandCount })
      if (hang !== undefined) onHang?.(hang)
    }
  }

  #tellProgress({ repetition, warmup }: Spool, commandCount: number): void {
    const { origin } = this.#plan
    const repeat = origin.type === 'file' ? 1 : origin.repeat
    const steps = repeat + (origin.type === 'workload' ? origin.warmup : 0)
    const step = warmup ? 'Warm-up' : `Repetition ${repetition + 1} of ${repeat}`
    this.#observers.onProgress?.({
      message: `${step}: ${plural(commandCount, 'command')}`,
      fraction: steps > 1 ? (repetition + this.#warmups) / steps : undefined,
      runId: this.#draft.id,
    })
  }
}
