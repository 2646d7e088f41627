import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { Role, none } from '../../../core/trace/model.ts'
import { DamagedRecord } from '../stream/record.ts'

export interface OpenCall {
  readonly call: number
  /** How many unknown objects it named. They are no sign of unrecorded calls if the driver refuses them. */
  readonly strangers: number
  readonly strangeQueue: boolean
  /** Binds what the call creates, once it has returned the handle. */
  readonly deferred?: (handle: number) => void
}

export interface ThreadState {
  readonly index: number
  /** Calls in progress, outermost first. */
  readonly open: OpenCall[]
  readonly openRegions: number[]
  lastPoll: number
}

const waitingRoles: readonly number[] = [Role.enqueue, Role.finish, Role.wait]

/** One process's threads, with the calls and regions that each is in. */
export class Threads {
  readonly #builder: TraceBuilder
  readonly #process: number
  readonly #states = new Map<number, ThreadState>()

  constructor(builder: TraceBuilder, process: number) {
    this.#builder = builder
    this.#process = process
  }

  named(id: number): ThreadState {
    let state = this.#states.get(id)
    if (!state) {
      const name = id === this.#builder.processes[this.#process].pid ? 'main' : `thread ${id}`
      const index = this.#builder.threads.push({ name, process: this.#process }) - 1
      this.#states.set(id, (state = { index, open: [], openRegions: [], lastPoll: none - 1 }))
    }
    return state
  }

  rename(id: number, name: string | undefined): void {
    if (name) this.#builder.threads[this.named(id).index] = { name, process: this.#process }
  }

  beginRegion(id: number, startNs: number, measured: boolean, name: string): void {
    if (Number.isNaN(startNs)) throw new DamagedRecord()
    const { regions, tables } = this.#builder
    const { index, openRegions } = this.named(id)
    const firstCommand = tables.commands.length
    const region = { name, measured, thread: index, startNs, endNs: NaN, firstCommand, endCommand: firstCommand }
    openRegions.push(regions.push(region) - 1)
  }

  endRegion(id: number, endNs: number): void {
    const { regions, tables } = this.#builder
    const index = this.named(id).openRegions.pop()
    if (index === undefined) throw new DamagedRecord()
    const region = regions[index]
    regions[index] = { ...region, endNs: Math.max(endNs, region.startNs), endCommand: tables.commands.length }
  }

  /** The stream breaks off. Calls in progress may well have returned, so they must not look like a hang. */
  abandonOpenCalls(): void {
    const { enterNs, exitNs } = this.#builder.tables.calls.columns
    for (const { open } of this.#states.values()) for (const { call } of open.splice(0)) exitNs[call] = enterNs[call]
  }

  /** When the longest wait still in progress began; Infinity if no thread waits. */
  blockedSince(): number {
    const { role, enterNs } = this.#builder.tables.calls.columns
    let since = Infinity
    for (const { open } of this.#states.values()) {
      for (const { call } of open) if (waitingRoles.includes(role[call])) since = Math.min(since, enterNs[call])
    }
    return since
  }
}
