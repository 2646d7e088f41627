/**
 * The simplest driver that keeps OpenCL's promises: a command starts as soon as what it follows has ended and its engine
 * is free. A command is `{ queue, engine, ns, follows, enqueuedAt }`; it gains `submit`, `start` and `end`.
 */
export class SimulatedDevice {
  #waiting = []
  #freeAt = new Map()
  #options

  constructor(options) {
    this.#options = options
  }

  add(command) {
    if (!this.#options.needsFlush) command.submit = command.enqueuedAt
    this.#waiting.push(command)
  }

  flush(queue, now) {
    for (const command of this.#waiting) if (command.queue === queue) command.submit ??= now
  }

  /** Starts commands until all of `events` have ended, and returns when that is: Infinity for never. */
  runUntilEnded(events) {
    const endedAt = () => Math.max(0, ...events.map((event) => event.end ?? Infinity))
    while (this.#startNext(endedAt()));
    return endedAt()
  }

  runUntil(time) {
    while (this.#startNext(time));
  }

  #enginesOf({ engine, queue }) {
    if (!engine) return []
    if (this.#options.oneEngine) return [`${queue.device}`]
    const own = engine === 'compute' && this.#options.concurrentKernels ? [] : [`${queue.device} ${engine}`]
    return this.#options.serialQueues ? [...own, queue] : own
  }

  #startOf(command) {
    const ends = command.follows.map((event) => event.end ?? Infinity)
    const engines = this.#enginesOf(command).map((engine) => this.#freeAt.get(engine) ?? 0)
    return Math.max(command.submit ?? Infinity, ...ends, ...engines) + (this.#options.latencyNs ?? 0)
  }

  #startNext(before) {
    const starts = this.#waiting.map((command) => this.#startOf(command))
    const start = Math.min(...starts)
    if (!(start < Infinity && start <= before)) return false
    const [command] = this.#waiting.splice(starts.indexOf(start), 1)
    command.start = start
    command.end = start + command.ns
    for (const engine of this.#enginesOf(command)) this.#freeAt.set(engine, command.end)
    return true
  }
}
