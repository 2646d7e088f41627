import { Worker } from 'node:worker_threads'
import type { Reply, Request } from '../../protocol/protocol.ts'
import { messageOf } from '../../core/errors.ts'
import { clearEndedUsers } from '../library/store/presence.ts'
import { defaultLibraryPath, entryPath } from '../paths.ts'

type CallRequest = Extract<Request, { type: 'call' }>

export interface ThreadOptions {
  /** Handlers to load before they are needed. */
  readonly firstArea?: string
  readonly libraryPath?: string
}

/**
 * Data lives in columns, outside the heap. Left alone, each thread's young generation grows to tens of megabytes, and it
 * reserves 512 MiB for code, which ends the process under a limit on address space.
 */
const resourceLimits = { maxYoungGenerationSizeMb: 12, codeRangeSizeMb: 32 }

/** A worker thread and the calls that it has not answered yet. It starts on demand, and again after a crash. */
export class Thread {
  readonly #reply: (reply: Reply) => void
  readonly #options: ThreadOptions
  #worker: Worker | null = null
  readonly #calls = new Map<number, { request: CallRequest; cancelled: boolean }>()

  constructor(reply: (reply: Reply) => void, options: ThreadOptions = {}) {
    this.#reply = reply
    this.#options = options
  }

  get busy(): boolean {
    return this.#calls.size > 0
  }

  /** Nobody wants the answer that it is working on. */
  get wasted(): boolean {
    return this.#calls.values().next().value?.cancelled ?? false
  }

  start(): Worker {
    if (this.#worker) return this.#worker
    const worker = new Worker(entryPath('answerer'), { workerData: this.#options, resourceLimits })
    worker.on('message', (reply: Reply) => {
      if (reply.type !== 'progress') this.#calls.delete(reply.id)
      this.#reply(reply)
    })
    worker.on('error', (error) => {
      if (this.#worker !== worker) return
      this.#worker = null
      this.#fail([...this.#calls.keys()], messageOf(error))
    })
    return (this.#worker = worker)
  }

  send(request: Request): void {
    if (request.type === 'call') {
      this.#calls.set(request.id, { request, cancelled: false })
      this.start()
    }
    const cancelled = request.type === 'cancel' && this.#calls.get(request.id)
    if (cancelled) cancelled.cancelled = true
    this.#worker?.postMessage(request)
  }

  cancelAll(): void {
    for (const id of this.#calls.keys()) this.send({ type: 'cancel', id })
  }

  /** The only way to stop synchronous work. Calls that are still wanted go to a new worker. */
  abandonCancelled(): void {
    void this.end()
    const calls = [...this.#calls.values()]
    this.#fail(
      calls.filter((call) => call.cancelled).map((call) => call.request.id),
      'Cancelled.',
    )
    for (const { request, cancelled } of calls) if (!cancelled) this.send(request)
  }

  async end(): Promise<void> {
    const worker = this.#worker
    this.#worker = null
    await worker?.removeAllListeners('message').terminate()
    clearEndedUsers(this.#options.libraryPath ?? defaultLibraryPath())
  }

  #fail(ids: readonly number[], message: string): void {
    for (const id of ids) {
      this.#calls.delete(id)
      this.#reply({ type: 'failure', id, message })
    }
  }
}
