import { gone } from '../../../core/columns/window-table.ts'
import type { TraceBuilder } from '../../../core/trace/builder.ts'
import type { Events } from './events.ts'
import type { UnknownObjects } from './handles.ts'

interface Semaphore {
  /** Another API may signal it. */
  readonly external: boolean
  /** The signal that no wait has taken yet. */
  signal?: { readonly command: number; readonly call: number }
}

/** One process's binary semaphores. A wait gets the command that signals it as one more entry of its wait list. */
export class Semaphores {
  readonly #builder: TraceBuilder
  readonly #unknown: UnknownObjects
  readonly #events: Events
  readonly #byHandle = new Map<number, Semaphore>()

  constructor(builder: TraceBuilder, unknown: UnknownObjects, events: Events) {
    this.#builder = builder
    this.#unknown = unknown
    this.#events = events
  }

  create(handle: number, external: boolean): void {
    this.#byHandle.set(handle, { external })
  }

  /** For the newest command. */
  signal(handle: number, command: number): void {
    const { columns, last: at } = this.#builder.tables.commands
    const semaphore = this.#byHandle.get(handle)
    if (semaphore) semaphore.signal = { command, call: columns.call[at] }
  }

  /** For the newest command. */
  wait(handle: number): void {
    const semaphore = this.#byHandle.get(handle)
    const signal = semaphore?.signal
    if (semaphore) semaphore.signal = undefined
    if (signal && this.#wasAccepted(signal)) this.#builder.addWait(signal.command)
    else if (!semaphore?.external && !this.#events.mayBeFromPause) this.#unknown.count++
  }

  /** A command that the driver refused has failed, or has given its id to a later one. */
  #wasAccepted({ command, call }: NonNullable<Semaphore['signal']>): boolean {
    const { commands } = this.#builder.tables
    const at = commands.at(command)
    return at === gone || (commands.columns.call[at] === call && commands.columns.status[at] >= 0)
  }
}
