import { setImmediate as nextTurn } from 'node:timers/promises'
import { Packr } from 'msgpackr/pack'
import type { Areas } from '../../protocol/areas.ts'
import type { Reply, Request } from '../../protocol/protocol.ts'
import { messageOf } from '../../core/errors.ts'
import { handlerModules } from './handlers/index.ts'
import type { Context } from './context.ts'
import { collectSoon } from './garbage.ts'
import { OpenRuns } from './open-runs.ts'
import type { ThreadOptions } from './thread.ts'

type AnyHandlers = Record<string, (input: unknown, context: Context) => unknown>

/** A call this slow has probably left large columns behind. */
const slowMs = 100

const packer = new Packr({ moreTypes: true })

async function handlersOf(area: string): Promise<AnyHandlers> {
  return (await handlerModules[area as keyof Areas]()).handlers as unknown as AnyHandlers
}

/** Answers the calls that reach one worker thread. The dispatcher has checked them. */
export class Answerer {
  readonly #reply: (reply: Reply) => void
  readonly #runs: OpenRuns
  readonly #running = new Map<number, AbortController>()
  #turn: Promise<unknown> = Promise.resolve()

  constructor(reply: (reply: Reply) => void, { firstArea, libraryPath }: ThreadOptions) {
    this.#runs = new OpenRuns(libraryPath)
    this.#reply = reply
    if (firstArea && firstArea in handlerModules) void handlersOf(firstArea)
  }

  receive(request: Request): void {
    if (request.type === 'call') void this.#answer(request.id, request.name, request.input)
    else if (request.type === 'cancel') this.#running.get(request.id)?.abort()
    else this.#runs.retain(request.runs)
  }

  async #answer(id: number, name: string, input: unknown): Promise<void> {
    const controller = new AbortController()
    this.#running.set(id, controller)
    const beganMs = performance.now()
    try {
      const [area, handler] = name.split('.')
      const handlers = await handlersOf(area)
      // One call a turn, so that cancellations which came during the last one are seen before this one starts.
      await (this.#turn = this.#turn.then(() => nextTurn()))
      controller.signal.throwIfAborted()
      const value = await handlers[handler](input, this.#contextOf(id, controller.signal))
      this.#reply({ type: 'result', id, packed: packer.pack(value).toString('base64') })
    } catch (error) {
      this.#reply({ type: 'failure', id, message: messageOf(error) })
    } finally {
      this.#running.delete(id)
      if (performance.now() - beganMs > slowMs) collectSoon()
    }
  }

  #contextOf(id: number, signal: AbortSignal): Context {
    const runs = this.#runs
    return {
      get library() {
        return runs.library
      },
      open: (ref) => runs.open(ref),
      signal,
      progress: (progress) => this.#reply({ type: 'progress', id, progress }),
    }
  }
}
