import type { CallOrigin } from '../../../run/summary.ts'
import type { TraceSource } from '../../../trace/source.ts'
import type { Loop } from '../../phases/loops/model.ts'
import type { Allocation } from '../../usage/allocations.ts'
import type { Limits } from '../../usage/kernel-limits.ts'
import type { LaunchSize } from '../../usage/launch-sizes.ts'
import type { Lines } from '../../usage/lines.ts'
import type { Losses } from '../lost-time/lost-time.ts'
import type { LossFinding } from '../lost-time/rule.ts'

/** What the statistics tell of one kernel. */
export interface KernelTotals {
  readonly name: string
  readonly totalNs: number
  readonly longest: number | null
  readonly launches?: readonly LaunchSize[]
  readonly limits?: Limits | null
}

export interface ResourceInput {
  readonly source: TraceSource
  readonly loops: readonly Loop[]
  /** For the scope, and each device's model and figures. */
  readonly losses: Losses
  readonly kernels: readonly KernelTotals[]
}

export interface ResourceContext extends ResourceInput {
  readonly lines: Lines
  /** The scope's first and last moment. */
  readonly startNs: number
  readonly endNs: number
  /** Whether a call that was entered then belongs to the scope. */
  holds(timeNs: number): boolean
  /** The loops of a process that were running then. */
  loopsAt(process: number, timeNs: number): Loop[]
}

/** A rule on what a program builds, allocates and launches. It needs no segments. List a new one in `resources.ts`. */
export type ResourceRule = (context: ResourceContext) => {
  /** Sees each allocation that was made in the scope while a loop ran, once for each such loop. */
  allocation?(allocation: Allocation, loop: Loop): void
  findings(): LossFinding[]
}

/** The time and the iterations of a loop that lie in the scope. */
export function partOfLoop(
  { startNs, endNs }: ResourceContext,
  { groups, iterations }: Loop,
): { ns: number; iterations: number } {
  const part = { ns: 0, iterations: 0 }
  groups.startNs.forEach((fromNs, group) => {
    const lengthNs = groups.totalNs[group]
    const insideNs = Math.max(Math.min(fromNs + lengthNs, endNs) - Math.max(fromNs, startNs), 0)
    part.ns += insideNs
    part.iterations += (Math.min(groups.size, iterations - group * groups.size) * insideNs) / lengthNs || 0
  })
  return { ns: part.ns, iterations: Math.round(part.iterations) }
}

/** A call's time if it came before its loop's first command, and so is missing from the loop's time. */
export const beforeLoopNs = ({ startNs }: Loop, enterNs: number, ns: number): number => (enterNs < startNs ? ns : 0)

/** One tally for each loop and each line that calls a function. */
export class LineTallies<Tally> {
  readonly #byLoop = new Map<Loop, Map<number, { origin: CallOrigin; line: number; tally: Tally }>>()
  readonly #context: ResourceContext
  readonly #create: () => Tally

  constructor(context: ResourceContext, create: () => Tally) {
    this.#context = context
    this.#create = create
  }

  of(loop: Loop, api: number, site: number): Tally {
    const { lines } = this.#context
    if (!this.#byLoop.has(loop)) this.#byLoop.set(loop, new Map())
    const tallies = this.#byLoop.get(loop)!
    const line = lines.of(site)
    const key = api * lines.count + line
    if (!tallies.has(key)) tallies.set(key, { origin: { site, name: api }, line, tally: this.#create() })
    return tallies.get(key)!.tally
  }

  /** `call` is such as `clCreateBuffer (main.c:42)`. */
  all(): { loop: Loop; call: string; origin: CallOrigin; tally: Tally }[] {
    const { lines, source } = this.#context
    return [...this.#byLoop].flatMap(([loop, tallies]) =>
      Array.from(tallies.values(), ({ origin, line, tally }) => ({
        loop,
        origin,
        tally,
        call: lines.call(source.header.strings[origin.name], line),
      })),
    )
  }
}

/** Of the candidates for one call, as in nested loops or on several ranks, the heaviest; and those by their weight. */
export function heaviestByCall<Candidate extends { readonly call: string }>(
  candidates: readonly Candidate[],
  weightOf: (candidate: Candidate) => number,
): Candidate[] {
  const ranked = candidates.toSorted((a, b) => weightOf(b) - weightOf(a))
  return Array.from(Map.groupBy(ranked, ({ call }) => call).values(), ([heaviest]) => heaviest)
}

/** How much of the time a cost must be for a note, and for a warning. */
export const noteShare = 0.03
export const warningShare = 0.1
