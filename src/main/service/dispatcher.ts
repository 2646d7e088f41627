import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { callsByName } from '../../protocol/areas.ts'
import type { Lane } from '../../protocol/declare.ts'
import type { Reply, Request } from '../../protocol/protocol.ts'
import { Thread } from './thread.ts'
import { Housekeeping } from './housekeeping.ts'

/** How long a lane may go on with an unwanted answer after the user has turned to another run. */
const patienceMs = 200

/** By then the first screen is up, and the other lanes can start before the first click needs them. */
const warmUpAfterMs = 700

/** How long jobs get to store what they have when the window closes. */
const farewellMs = 30_000

/** Checks each call and hands it to its lane, or to a new job thread. */
export class Dispatcher {
  readonly #reply: (reply: Reply) => void
  readonly #lanes: Record<Lane, Thread>
  readonly #jobs = new Map<number, Thread>()
  /** The jobs that use the cores. A watch for saved files only waits. */
  readonly #working = new Set<number>()
  readonly #housekeeping = new Housekeeping()
  /** For the next job, which then need not wait for a thread to load its code. */
  #spare = this.#jobThread()

  constructor(reply: (reply: Reply) => void) {
    this.#reply = reply
    this.#lanes = {
      library: new Thread(reply, { firstArea: 'library' }),
      timeline: new Thread(reply, { firstArea: 'timeline' }),
      tables: new Thread(reply, { firstArea: 'verdict' }),
      analysis: new Thread(reply, { firstArea: 'verdict' }),
    }
    this.#lanes.library.start()
    this.#housekeeping.startSoon()
    setTimeout(() => Object.values(this.#lanes).forEach((lane) => lane.start()), warmUpAfterMs)
    this.#startSpareSoon()
  }

  receive(request: Request): void {
    if (request.type === 'call') return this.#call(request)
    const lanes = Object.values(this.#lanes)
    for (const thread of [...lanes, ...this.#jobs.values()]) thread.send(request)
    if (request.type !== 'retain') return
    const stuck = lanes.filter((lane) => lane.busy)
    setTimeout(() => stuck.forEach((lane) => lane.wasted && lane.abandonCancelled()), patienceMs)
  }

  async stop(): Promise<void> {
    const { library } = this.#lanes
    this.#housekeeping.stop()
    for (const thread of [library, ...this.#jobs.values()]) thread.cancelAll()
    library.send({ type: 'call', id: 0, name: 'library.emptyTrash', input: {} })
    const deadline = Date.now() + farewellMs
    while ((this.#jobs.size > 0 || library.busy) && Date.now() < deadline) await sleep(20)
  }

  #call(request: Extract<Request, { type: 'call' }>): void {
    const { id, name } = request
    const refuse = (message: string) => this.#reply({ type: 'failure', id, message })
    const call = callsByName.get(name)
    if (!call) return refuse(`There is no call named "${name}".`)
    const input = call.input.safeParse(request.input)
    if (!input.success) return refuse(`Bad input for ${name}: ${z.prettifyError(input.error)}`)

    const thread = call.lane === 'job' ? this.#newJob(id, name) : this.#lanes[call.lane]
    thread.send({ ...request, input: input.data })
  }

  #newJob(id: number, name: string): Thread {
    const job = this.#spare
    this.#spare = this.#jobThread()
    if (name !== 'record.watch') {
      this.#working.add(id)
      this.#housekeeping.stop()
    }
    this.#jobs.set(id, job)
    return job
  }

  #jobThread(): Thread {
    const job = new Thread((reply) => {
      this.#reply(reply)
      if (job.busy) return
      this.#jobs.delete(reply.id)
      void job.end()
      if (this.#working.delete(reply.id) && this.#working.size === 0) this.#housekeeping.startSoon()
      this.#startSpareSoon()
    })
    return job
  }

  /** Never beside a job, whose timings it would disturb. */
  #startSpareSoon(): void {
    setTimeout(() => this.#working.size === 0 && this.#spare.start(), warmUpAfterMs)
  }
}
