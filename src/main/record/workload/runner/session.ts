import { AsyncLocalStorage } from 'node:async_hooks'
import { promisify } from 'node:util'
import type { Check } from '../../../../core/run/model.ts'
import type { FoundDevice } from '../../opencl/devices.ts'
import { failure, type Driver, type DriverArgument, type Handle } from '../../opencl/driver.ts'
import { Api, RecordType, type ApiName } from '../../stream/format.ts'
import { Commands, WaitList } from './events.ts'
import type { Notes } from './notes.ts'
import type { Shared } from './shared.ts'
import type { Sites, Walk } from './sites.ts'

/** What lasts from one repetition to the next. */
export interface Platform {
  readonly driver: Driver
  readonly context: Handle
  readonly devices: readonly FoundDevice[]
  /** Built programs, by file and options. */
  readonly programs: Map<string, Handle>
  readonly shared: Shared
  readonly notes: Notes
}

export interface HostThread {
  readonly id: number
  readonly name: string
  readonly walk: Walk
  /** Its own, since the driver may read it while other threads enqueue. */
  readonly waits: WaitList
  blocked: boolean
}

export type DriverCall = ApiName & keyof Driver

const currentThread = new AsyncLocalStorage<HostThread>()

/** One repetition: its threads, the objects that it made, and the way every call is noted. */
export class Session {
  readonly driver: Driver
  readonly context: Handle
  readonly shared: Shared
  readonly notes: Notes
  readonly platform: Platform
  readonly profiled: boolean
  readonly commands = new Commands(this)
  readonly checks = new Map<string, Check>()
  /** The named threads that have not ended. */
  readonly running = new Set<Promise<unknown>>()
  /** Blocking calls in progress on other threads of the process. */
  pooledCalls = 0
  userEventCount = 0
  failedCommand?: { readonly command: number; readonly code: number }
  private ended = false
  private threadCount = 0
  private readonly main: HostThread
  private readonly sites: Sites
  private readonly cleanUps: (() => unknown)[] = []

  constructor(platform: Platform, sites: Sites, profiled: boolean) {
    this.platform = platform
    this.driver = platform.driver
    this.context = platform.context
    this.shared = platform.shared
    this.notes = platform.notes
    this.sites = sites
    this.profiled = profiled
    this.main = this.addThread('main')
  }

  get thread(): HostThread {
    if (this.ended) throw new Error('This call belongs to a repetition that has ended. Is an await missing?')
    if (this.threadCount === 1) return this.main
    const thread = currentThread.getStore() ?? this.main
    if (thread.blocked) throw new Error(`The thread "${thread.name}" is still in a blocking call. Is an await missing?`)
    return thread
  }

  startThread<Result>(name: string, body: () => Result | Promise<Result>): Promise<Result> {
    const { promise: running, resolve } = Promise.withResolvers<void>()
    this.running.add(running)
    return currentThread
      .run(this.addThread(name), async () => body())
      .finally(() => {
        this.running.delete(running)
        resolve()
      })
  }

  requireOwn(object: { readonly session: Session }, what: string): void {
    if (object.session !== this) throw new Error(`This ${what} is from an earlier repetition. Make it anew in each.`)
  }

  /** Begins a call's record. Give `queue` (0 for none) to calls that are worth a source line. */
  call(api: number, queue?: number, thread = this.thread): Notes {
    const site = queue === undefined ? 0 : this.sites.next(thread.walk, api + queue * 256)
    this.notes.call(api, thread.id, site)
    return this.notes
  }

  /** Makes a call that returns an error code and does not block. */
  invoke(name: DriverCall, words: readonly number[], ...values: DriverArgument[]): void {
    this.enter(name, words)
    const error = this.driver[name](...values)
    this.notes.exit(error, 0)
    if (error !== 0) throw failure(name, error)
  }

  /** Makes a call that creates an object. `id` stands for its handle in the stream. */
  create(name: ApiName, words: readonly number[], make: (error: Int32Array) => Handle, id?: number): Handle {
    const error = new Int32Array(1)
    this.enter(name, words)
    const handle = make(error)
    this.notes.exit(error[0], error[0] === 0 ? (id ?? handle) : 0)
    if (error[0] !== 0) throw failure(name, error[0])
    return handle
  }

  /**
   * Makes a blocking call, whose record is begun; `then` must note its return. A lone thread makes the call itself,
   * which adds no latency. Beside others it hands the call to a pool, so that they go on.
   */
  block<Result>(name: DriverCall, values: DriverArgument[], then: (answer: number) => Result): Promise<Result> {
    const { thread } = this
    this.notes.enterBlocking()
    const finish = (answer: number) => {
      try {
        return then(answer)
      } finally {
        this.notes.write()
      }
    }
    if (this.running.size === 0) return Promise.resolve(finish(this.driver[name](...values)))
    thread.blocked = true
    this.pooledCalls++
    const call: (...values: DriverArgument[]) => Promise<number> = promisify(this.driver[name].async)
    return (async () => {
      const answer = await call(...values)
      thread.blocked = false
      if (--this.pooledCalls === 0) this.commands.releaseSpent()
      return finish(answer)
    })()
  }

  atEnd(cleanUp: () => unknown): void {
    this.cleanUps.push(cleanUp)
  }

  /** Releases what the workload made, newest first and unrecorded. Every command must have finished. */
  end(): void {
    this.ended = true
    for (const cleanUp of this.cleanUps.toReversed()) cleanUp()
  }

  private enter(name: ApiName, words: readonly number[]): void {
    const notes = this.call(Api[name])
    for (const word of words) notes.word(word)
    notes.enter()
  }

  private addThread(name: string): HostThread {
    const id = ++this.threadCount
    this.notes.describe(RecordType.thread, id, ['name', name])
    return { id, name, walk: this.sites.walk(id), waits: new WaitList(), blocked: false }
  }
}
