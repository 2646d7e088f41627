import { awaitedEventFailed } from '../../../trace/error-names.ts'
import { CommandFlag, none, Role } from '../../../trace/model.ts'
import { scan, type TraceSource } from '../../../trace/source.ts'
import { ColumnReader } from '../../segments/gather.ts'

export interface Flush {
  /** The run's id. */
  readonly call: number
  readonly thread: number
  readonly enterNs: number
}

/** Each queue may cost a pass over the calls. */
const mostQueues = 16

/** Looks beyond a segment for the call that flushes a queue at last. */
export class NextFlushes {
  readonly #source: TraceSource
  readonly #found = new Map<number, Flush | null>()

  constructor(source: TraceSource) {
    this.#source = source
  }

  /** `fromCall` must not decrease from one use to the next. */
  of(queue: number, fromCall: number): Flush | null {
    const known = this.#found.get(queue)
    const isStale = known === undefined ? this.#found.size < mostQueues : known !== null && known.call < fromCall
    if (isStale) this.#found.set(queue, this.#search(queue, fromCall))
    return this.#found.get(queue) ?? null
  }

  #search(queue: number, fromCall: number): Flush | null {
    const source = this.#source
    const [queues, flags] = ['queue', 'flags'].map((name) => new ColumnReader(source, 'commands', name))
    const lists = new ColumnReader(source, 'eventLists', 'value')
    const flushes = (role: number, target: number, status: number) => {
      if (target === none) return false
      if (role === Role.enqueue) return (flags.at(target) & CommandFlag.blocking) !== 0 && queues.at(target) === queue
      if (status !== 0 && status !== awaitedEventFailed) return false
      if (role !== Role.wait) return (role === Role.flush || role === Role.finish) && target === queue
      for (let at = target + lists.at(target); at > target; at--) {
        if (lists.at(at) >= 0 && queues.at(lists.at(at)) === queue) return true
      }
      return false
    }
    for (const { role, target, status, first } of scan(source, 'calls', ['role', 'target', 'status'], fromCall)) {
      const row = role.findIndex((_, i) => flushes(role[i], target[i], status[i]))
      if (row === none) continue
      const { thread, enterNs } = source.load('calls', ['thread', 'enterNs'], first + row, first + row + 1)
      return { call: first + row, thread: thread[0], enterNs: enterNs[0] }
    }
    return null
  }
}
