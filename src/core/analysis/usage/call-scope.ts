import { firstAbove } from '../../columns/order.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { stretchesOf, type Scope, type Stretch } from '../../trace/scope.ts'
import { consistsOfRanges, regionStretches } from '../../trace/regions.ts'
import type { TraceSource } from '../../trace/source.ts'

type CallTest = (enterNs: number, exitNs: number, thread?: number) => boolean

/**
 * A workload's region holds the calls that any thread entered while it was open, and an NVTX range those of its own
 * thread. A range of time holds those in progress in it. Without a thread, the test is of the time alone.
 */
export function callTest(source: TraceSource, scope: Scope): CallTest {
  if (scope.type === 'run') return () => true
  if (scope.type === 'range') {
    const { startNs, endNs } = scope
    return (enterNs, exitNs) => enterNs < endNs && !(enterNs < startNs && exitNs <= startNs)
  }
  const anyThread = new OpenTimes()
  if (!consistsOfRanges(source.header, scope)) {
    for (const stretch of stretchesOf(source.header, scope)) anyThread.add(stretch)
    return (enterNs) => anyThread.holds(enterNs)
  }
  const byThread: OpenTimes[] = []
  for (const stretch of regionStretches(source)) {
    if (stretch.name !== scope.name || stretch.mark) continue
    anyThread.add(stretch)
    ;(byThread[stretch.thread] ??= new OpenTimes()).add(stretch)
  }
  return (enterNs, _, thread) => (thread === undefined ? anyThread : byThread[thread])?.holds(enterNs) ?? false
}

/** The moments at which more stretches have begun than have ended. */
class OpenTimes {
  readonly #edges: [starts: number[], ends: number[]] = [[], []]
  #sorted: Float64Array[] | undefined

  add({ startNs, endNs }: Stretch): void {
    if (Number.isNaN(startNs)) return
    this.#edges[0].push(startNs)
    // Times are whole numbers, and a stretch holds its last moment.
    this.#edges[1].push(Number.isNaN(endNs) ? Infinity : endNs + 0.5)
  }

  holds(timeNs: number): boolean {
    const [starts, ends] = (this.#sorted ??= this.#edges.map((times) => Float64Array.from(times.splice(0)).sort()))
    return firstAbove(starts, timeNs) > firstAbove(ends, timeNs)
  }
}

/** From the first to the last moment of a scope. */
export function boundsOf(header: TraceHeader, scope: Scope): { startNs: number; endNs: number } {
  if (scope.type === 'run') return { startNs: 0, endNs: header.endNs }
  if (scope.type === 'range') return scope
  const stretches = stretchesOf(header, scope)
  return {
    startNs: stretches.reduce((first, { startNs }) => Math.min(first, startNs), header.endNs),
    endNs: stretches.reduce((last, { endNs }) => Math.max(last, endNs), 0),
  }
}
