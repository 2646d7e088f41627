import { rmSync } from 'node:fs'
import { hostname } from 'node:os'
import { InputError, messageOf } from '../../../core/errors.ts'
import type { Origin, Run, RunDetails, RunStatus } from '../../../core/run/model.ts'
import type { Site, Trace } from '../../../core/trace/model.ts'
import { Ingest } from '../ingest/ingest.ts'
import { LibraryError } from '../../library/store/connection.ts'
import type { RunDraft } from '../../library/store/draft.ts'
import type { Library } from '../../library/store/library.ts'
import { follow, type Followers } from './follow.ts'
import { createSpool, saveOutcome, type Outcome } from './spool.ts'

export interface Progress {
  readonly runId: number
  /** From 0, counting warm-ups and repetitions apart. */
  readonly repetition: number
  readonly warmup: boolean
  readonly commandCount: number
}

export interface Observers extends Omit<Followers, 'onCommands'> {
  readonly onProgress?: (progress: Progress) => void
  /** The recorder calls this with what the workload or program prints. */
  readonly onOutput?: (text: string) => void
  /** The recorder stops on this, with the status `cancelled`. */
  readonly signal?: AbortSignal
}

export type { Outcome }

export interface Recorded extends Outcome {
  /** 0 if the recorders saw no OpenCL call. Such a repetition is not stored. */
  readonly callCount: number
  readonly commandCount: number
}

export interface Plan {
  readonly name: string
  readonly origin: Origin
  /** Known from the start, such as sources, and so kept even if this process is killed. */
  readonly details?: RunDetails
  readonly resolveSites?: (sites: readonly Site[]) => Promise<readonly Site[]>
}

function measuredNs({ regions }: Trace): number | undefined {
  const measured = regions.filter((region) => region.measured)
  return measured.length > 0 ? measured.reduce((sum, { startNs, endNs }) => sum + endNs - startNs, 0) : undefined
}

/** One run as it is recorded. Each repetition is stored when it ends; until then its streams are on disk. */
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
    const reason = messageOf(cause).replace(/\.?$/, '.')
    try {
      this.#draft.markUnread(reason)
    } catch {
      // The next process that opens the library does it.
    }
    this.#draft.suspend()
    const problem = cause instanceof LibraryError ? reason : `The recording could not be read: ${reason}`
    return new InputError(`${problem} The recording is kept. "queuescope show ${this.#draft.id}" tries again.`, {
      cause,
    })
  }

  async #record(warmup: boolean, record: (folder: string) => Promise<Outcome>, onEnded: () => void): Promise<Recorded> {
    const draft = this.#draft
    const spool = createSpool(draft.folder, draft.repetitionCount, warmup)
    const repetition = warmup ? this.#warmups++ : spool.repetition
    const onCommands = (commandCount: number) =>
      this.#observers.onProgress?.({ runId: draft.id, repetition, warmup, commandCount })
    onCommands(0)

    const ingest = new Ingest(spool.path)
    const done = new AbortController()
    const recording = record(spool.path).finally(() => done.abort())
    // The recorders must have ended before any failure of the ingest is thrown.
    const following = follow(ingest, { ...this.#observers, onCommands }, done.signal)
    await Promise.allSettled([recording, following])
    const stoppedAt = process.hrtime.bigint()
    let outcome = await recording
    onEnded()
    saveOutcome(spool, outcome)
    await following
    this.#observers.onHang?.(null)

    ingest.drain()
    if (ingest.problem && outcome.status === 'complete') outcome = { status: 'failed', error: ingest.problem }
    const complete = outcome.status === 'complete'
    const { calls, commands } = ingest.builder.tables
    if (calls.length > 0 && !(warmup && complete)) {
      const found = ingest.trace(complete ? undefined : stoppedAt)
      const trace = { ...found, sites: (await this.#plan.resolveSites?.(found.sites)) ?? found.sites }
      draft.addRepetition({ trace, warmup, complete, wallNs: measuredNs(trace) ?? outcome.wallNs })
    }
    rmSync(spool.path, { recursive: true, force: true, maxRetries: 3 })
    return { ...outcome, callCount: calls.length, commandCount: commands.length }
  }
}
