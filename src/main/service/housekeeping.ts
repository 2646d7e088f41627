import { Thread } from './thread.ts'

/** Long enough for a new run's timeline and verdict to have the cores to themselves. */
const delayMs = 2500

/** Runs `library.tidy` when the service has nothing else to do. It resumes where it stopped. */
export class Housekeeping {
  #timer: NodeJS.Timeout | undefined
  #thread: Thread | undefined

  startSoon(): void {
    this.stop()
    this.#timer = setTimeout(() => {
      // A library that refuses the work loses nothing, so the reply is of no interest.
      const thread = new Thread((reply) => reply.type !== 'progress' && void thread.end())
      thread.send({ type: 'call', id: 1, name: 'library.tidy', input: {} })
      this.#thread = thread
    }, delayMs)
  }

  /** Above all, nothing may disturb a recording's timings. */
  stop(): void {
    clearTimeout(this.#timer)
    void this.#thread?.end()
  }
}
