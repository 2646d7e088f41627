import type { Region, TraceHeader } from '../../../../core/trace/header.ts'
import { none } from '../../../../core/trace/model.ts'

/** The regions of one thread, met in the order of its commands. */
class Nesting {
  readonly #regions: readonly Region[]
  readonly #waiting: number[]
  readonly #open: number[] = []

  constructor(regions: readonly Region[], own: readonly number[]) {
    this.#regions = regions
    this.#waiting = own.toSorted((a, b) => regions[b].firstCommand - regions[a].firstCommand || b - a)
  }

  innermost(command: number): number {
    const [regions, waiting, open] = [this.#regions, this.#waiting, this.#open]
    while (waiting.length > 0 && regions[waiting.at(-1)!].firstCommand <= command) open.push(waiting.pop()!)
    while (open.length > 0 && regions[open.at(-1)!].endCommand <= command) open.pop()
    return open.at(-1) ?? none
  }
}

/**
 * Gives the innermost region of the thread that enqueued a command, or `none`. Ask in the order of the commands.
 * NVTX ranges are not among them, since a command's `regionSet` names those.
 */
export function regionFinder({ regions, threads }: TraceHeader): (command: number, thread: number) => number {
  const byThread = Map.groupBy(
    regions.keys().filter((region) => regions[region].rangeCount === undefined),
    (region) => regions[region].thread,
  )
  const nestings = threads.map((_, thread) => byThread.has(thread) && new Nesting(regions, byThread.get(thread)!))
  return (command, thread) => {
    const nesting = nestings[thread]
    return nesting ? nesting.innermost(command) : none
  }
}
