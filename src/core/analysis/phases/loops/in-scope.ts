import type { TraceHeader } from '../../../trace/header.ts'
import { isNamed, stretchesOf, type Scope } from '../../../trace/scope.ts'
import type { Loop, Loops } from './model.ts'

/** The run's loops, if most of the main one lies in the scope. Their figures are of all their iterations, so a range has none. */
export function loopsIn(header: TraceHeader, { loops, loop }: Loops, scope: Scope): readonly Loop[] {
  if (!loop || !isNamed(scope)) return scope.type === 'run' ? loops : []
  const shared = stretchesOf(header, scope).reduce(
    (sum, { firstCommand, endCommand, commandCount = Infinity }) =>
      sum +
      Math.min(
        Math.max(Math.min(endCommand, loop.endCommand) - Math.max(firstCommand, loop.firstCommand), 0),
        commandCount,
      ),
    0,
  )
  return shared >= 0.9 * (loop.endCommand - loop.firstCommand) ? loops : []
}

/** That rank's own run of the main loop, if it has one. */
export const mainLoopOfRank = (
  { processes }: TraceHeader,
  loops: readonly Loop[],
  rank: number | null,
): Loop | undefined => loops.find(({ sameAs, process }) => sameAs === 0 && processes[process].rank === rank)
