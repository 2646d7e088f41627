import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { Role, none } from '../../../core/trace/model.ts'

/**
 * One thread's unbroken series of polls, with any flushes among them. A loop that spins makes millions of such calls.
 * Those that tell nothing new are dropped, and the poll before them is made to last as long as they did.
 */
export class PollingLoop {
  readonly #builder: TraceBuilder
  /** What each event's latest poll found. */
  readonly #roles = new Map<number, number>()
  /** How many commands there were when each queue was last flushed. */
  readonly #flushes = new Map<number, number>()
  /** The loop's newest call that was kept. It is pinned. */
  #newest = none
  /** When the polls began to find nothing finished. */
  #sinceNs = Infinity

  constructor(builder: TraceBuilder) {
    this.#builder = builder
  }

  static takes(role: number): boolean {
    return role === Role.poll || role === Role.pollFinished || role === Role.flush
  }

  /** Takes a call that has returned, and may drop it from the trace. */
  add(call: number): void {
    const { calls, commands } = this.#builder.tables
    const { role, target, enterNs, exitNs } = calls.columns
    const at = calls.at(call)
    if (role[at] === Role.poll) this.#sinceNs = Math.min(this.#sinceNs, enterNs[at])
    const flushes = role[at] === Role.flush
    const [seen, news] = flushes ? [this.#flushes, commands.length] : [this.#roles, role[at]]
    const spinning = this.#newest !== none && role[calls.at(this.#newest)] === Role.poll
    if (seen.get(target[at]) === news && (spinning || role[at] !== Role.poll) && call === calls.length - 1) {
      const newest = calls.edit(this.#newest)
      if (spinning) exitNs[newest] = Math.max(exitNs[newest], exitNs[at])
      return calls.truncate(call)
    }
    if (role[at] === Role.pollFinished) this.#sinceNs = Infinity
    seen.set(target[at], news)
    this.end()
    calls.pin((this.#newest = call))
  }

  /** Infinity unless it has polled in vain for longer than it has been silent at `nowNs`. */
  waitingSince(nowNs: number): number {
    if (this.#newest === none) return Infinity
    const { calls } = this.#builder.tables
    const lastNs = calls.columns.exitNs[calls.at(this.#newest)]
    return lastNs - this.#sinceNs > nowNs - lastNs ? this.#sinceNs : Infinity
  }

  end(): void {
    if (this.#newest !== none) this.#builder.tables.calls.unpin(this.#newest)
  }
}
