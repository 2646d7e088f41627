import { none } from '../../../trace/model.ts'
import type { TraceSource } from '../../../trace/source.ts'
import { Follower } from './follower.ts'
import type { Lane } from './lane.ts'
import type { Loop } from './model.ts'
import { readSteps } from './steps.ts'

/** Where each iteration of one lane begins and ends. */
class Bounds {
  readonly #commands: Uint32Array
  #count = 0
  #next = 0

  constructor(iterations: number) {
    this.#commands = new Uint32Array(2 * iterations)
  }

  iteration({ firstCommand, endCommand, mask }: Lane, from: number, to: number): void {
    if (2 * this.#count === this.#commands.length) return
    this.#commands[2 * this.#count] = firstCommand[from & mask]
    this.#commands[2 * this.#count++ + 1] = endCommand[(to - 1) & mask]
  }

  endRound(): void {}

  indexOf(command: number): number {
    while (this.#next < this.#count && this.#commands[2 * this.#next + 1] <= command) this.#next++
    return this.#next < this.#count && this.#commands[2 * this.#next] <= command ? this.#next : none
  }
}

/**
 * Tells each command's iteration of the main loop, on every thread and rank that runs it. One pass serves them all, and
 * leaves eight bytes for each iteration.
 */
export class IterationNumbers {
  readonly #byLane: (Bounds | undefined)[] = []
  readonly #byThread: boolean

  constructor(source: TraceSource, loops: readonly Loop[]) {
    this.#byThread = loops.at(0)?.pattern.lanesBy === 'thread'
    const alike = loops.filter(({ sameAs, pattern }) => sameAs === 0 && pattern.lanesBy === loops[0].pattern.lanesBy)
    for (const group of Map.groupBy(alike, ({ pattern }) => pattern.folded.join()).values()) {
      const followers: { follower: Follower; loop: Loop }[] = []
      for (const loop of group) {
        const { lane } = loop.pattern
        if (this.#byLane[lane]) continue
        this.#byLane[lane] = new Bounds(loop.iterations)
        followers[lane] = { loop, follower: new Follower(loop.pattern, this.#byLane[lane]) }
      }
      readSteps(
        source,
        { ...group[0].pattern, firstCommand: 0, endCommand: source.lengths.commands, withTimes: false },
        {
          step(lane) {
            const own = followers[lane.id]
            if (own && lane.endCommand[(lane.length - 1) & lane.mask] > own.loop.firstCommand) own.follower.step(lane)
          },
          interrupt: () => followers.forEach(({ follower }) => follower.interrupt()),
        },
      )
    }
  }

  get isEmpty(): boolean {
    return this.#byLane.length === 0
  }

  /** `none` outside the loop. Ask in the order of the commands. */
  of(command: number, thread: number, process: number): number {
    return this.#byLane[this.#byThread ? thread : process]?.indexOf(command) ?? none
  }
}
