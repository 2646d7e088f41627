import type { TraceBuilder } from '../../../core/trace/builder.ts'
import { Role, none } from '../../../core/trace/model.ts'
import { DamagedRecord } from '../stream/record.ts'
import type { PollingLoop } from './polls.ts'

export interface OpenCall {
  readonly call: number
  /** How many commands there were at its entry. */
  readonly commandCount: number
  /** How many unknown objects it named. They are no sign of unrecorded calls if the driver refuses them. */
  readonly unknownObjects: number
  readonly unknownQueue: boolean
  /** Binds what the call creates, once it has returned the handle. */
  readonly deferred?: (handle: number) => void
}

export interface ThreadState {
  readonly index: number
  /** Calls in progress, outermost first. */
  readonly open: OpenCall[]
  readonly openRegions: number[]
  /** It is among the active threads. */
  active: boolean
  polling: PollingLoop | null
  /** The build call from which it returned last, until a `build` record has described that. It is pinned. */
  build: number
}

const waitingRoles: readonly number[] = [Role.enqueue, Role.finish, Role.wait]

/** One process's threads, with the calls and regions that each is in. */
export class Threads {
  /** How many commands there were when a region last began or ended. */
  regionEdge = 0
  readonly #builder: TraceBuilder
  readonly #process: number
  readonly #states = new Map<number, ThreadState>()
  /** All threads that are in a call, and some that have left it. A program may start millions. */
  #active: ThreadState[] = []
  readonly #idsOfSystem = new Map<number, number>()
  /** By the system's id: those that a thread was given before its first call. */
  readonly #earlyNames = new Map<number, string>()
  #lastId = -1
  #last: ThreadState | undefined

  constructor(builder: TraceBuilder, process: number) {
    this.#builder = builder
    this.#process = process
  }

  named(id: number): ThreadState {
    if (id === this.#lastId) return this.#last!
    let state = this.#states.get(id)
    if (!state) {
      const name = id === this.#builder.processes[this.#process].pid ? 'main' : `thread ${id}`
      const index = this.#builder.threads.push({ name, process: this.#process }) - 1
      this.#states.set(id, (state = { index, open: [], openRegions: [], active: false, polling: null, build: none }))
    }
    this.#lastId = id
    return (this.#last = state)
  }

  enter(thread: ThreadState, call: OpenCall): void {
    thread.open.push(call)
    if (!thread.active) this.#active.push(thread)
    thread.active = true
  }

  openCalls(): OpenCall[] {
    for (const thread of this.#active) thread.active = thread.open.length > 0
    this.#active = this.#active.filter(({ active }) => active)
    return this.#active.flatMap(({ open }) => open)
  }

  describe(id: number, { name, id: systemId }: Partial<Record<string, string>>): void {
    this.#idsOfSystem.set(Number(systemId), id)
    this.#rename(id, this.#earlyNames.get(Number(systemId)) ?? name)
    this.#earlyNames.delete(Number(systemId))
  }

  nameBySystemId(systemId: number, name: string): void {
    const id = systemId === this.#builder.processes[this.#process].pid ? systemId : this.#idsOfSystem.get(systemId)
    if (id === undefined) this.#earlyNames.set(systemId, name)
    else this.#rename(id, name)
  }

  #rename(id: number, name: string | undefined): void {
    if (name) this.#builder.threads[this.named(id).index] = { name, process: this.#process }
  }

  beginRegion(id: number, startNs: number, measured: boolean, name: string): void {
    if (Number.isNaN(startNs)) throw new DamagedRecord()
    const { regions, tables } = this.#builder
    const { index, openRegions } = this.named(id)
    const firstCommand = (this.regionEdge = tables.commands.length)
    const region = { name, measured, thread: index, startNs, endNs: NaN, firstCommand, endCommand: firstCommand }
    openRegions.push(regions.push(region) - 1)
  }

  endRegion(id: number, endNs: number): void {
    const { regions, tables } = this.#builder
    const index = this.named(id).openRegions.pop()
    if (index === undefined) throw new DamagedRecord()
    const region = regions[index]
    this.regionEdge = tables.commands.length
    regions[index] = { ...region, endNs: Math.max(endNs, region.startNs), endCommand: tables.commands.length }
  }

  /** The stream breaks off. Calls in progress may well have returned, so they must not look like a hang. */
  abandonOpenCalls(atNs = -Infinity): void {
    const { calls } = this.#builder.tables
    for (const { open } of this.#active) {
      for (const { call } of open.splice(0)) {
        const at = calls.edit(call)
        calls.columns.exitNs[at] = Math.max(calls.columns.enterNs[at], atNs)
      }
    }
  }

  /** When the longest wait or loop of polls still in progress began; Infinity if no thread waits. */
  blockedSince(nowNs: number): number {
    const { calls } = this.#builder.tables
    const { role, enterNs } = calls.columns
    let since = Infinity
    for (const { call } of this.openCalls()) {
      if (waitingRoles.includes(role[calls.at(call)])) since = Math.min(since, enterNs[calls.at(call)])
    }
    for (const { polling } of this.#states.values()) since = Math.min(since, polling?.waitingSince(nowNs) ?? Infinity)
    return since
  }
}
