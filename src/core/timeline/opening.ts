import { spanOf } from '../analysis/figures/figures.ts'
import { outlineOf } from '../analysis/phases/find-phases.ts'
import { loopsIn, mainLoopOfRank } from '../analysis/phases/loops/in-scope.ts'
import { iterationsOf } from '../analysis/phases/loops/iterations.ts'
import { mainPhaseOf } from '../analysis/phases/phases.ts'
import type { RunReader } from '../run-reader.ts'
import type { Phase, Scope } from '../trace/scope.ts'
import { formatCount } from '../units.ts'

/** A loop of no more commands than this can be read whole. */
const mostCommandsWhole = 120
/** About so many are shown of a longer one. */
const commandsShown = 36

/** All of `scope`, or its main phase where set-up and tear-down would dwarf that. */
export function fittedScope(run: RunReader, scope: Scope): Scope {
  const phase = mainPhaseOf(outlineOf(run.source, run.remember), scope)
  const phaseNs = phase ? spanOf(run.source, phase, run.remember) : 0
  return phase && phaseNs > 0 && phaseNs < spanOf(run.source, scope, run.remember) / 2 ? phase : scope
}

/**
 * A few iterations around the typical one. Null if the scope has no loop, or shows it well as it is. Ranks need not be in
 * step, so a chart that leads with one `rank` gets that rank's iterations.
 */
export function openingIterations(run: RunReader, scope: Scope, rank?: number | null): Phase | null {
  const { source, remember } = run
  const loops = loopsIn(source.header, run.phases(), scope)
  const loop = typeof rank === 'number' ? mainLoopOfRank(source.header, loops, rank) : loops.at(0)
  if (!loop) return null
  const { iterations, warmUpIterations, commandsPerIteration, typical } = loop
  const warm = iterations - warmUpIterations
  const isShort = warm * commandsPerIteration <= mostCommandsWhole
  const count = isShort ? warm : Math.min(Math.max(Math.round(commandsShown / commandsPerIteration), 3), 12, warm)
  const [from, to] = [Math.max(typical - count + 1, warmUpIterations), Math.min(typical + count, iterations)]
  const near = remember('iterations', [from, to], () => [...iterationsOf(source, loop, from, to)])
  // Untimed iterations have no bars, and one slow neighbour would squeeze the others into a corner.
  const stretches = near.slice(count - 1).map((_, at) => near.slice(at, at + count))
  const untimedIn = (stretch: typeof near) => stretch.filter(({ skipped }) => skipped).length
  const lengthOf = (stretch: typeof near) => stretch.at(-1)!.endNs - stretch[0].startNs
  const [shown = near] = stretches.sort((a, b) => untimedIn(a) - untimedIn(b) || lengthOf(a) - lengthOf(b))
  const [{ firstCommand, startNs }, { endCommand, endNs, index }] = [shown[0], shown.at(-1)!]
  const name = `iterations #${shown[0].index} to #${index} of ${formatCount(iterations)}`
  const phase = { type: 'phase', name, firstCommand, endCommand, startNs, endNs } as const
  const phaseNs = spanOf(source, phase, remember)
  return phaseNs > 0 && phaseNs < spanOf(source, fittedScope(run, scope), remember) / 2 ? phase : null
}

/** What a chart of `scope` shows first, and in words what that is if it is not all of it. */
export function openingOf(
  run: RunReader,
  scope: Scope,
  rank?: number | null,
): { scope: Scope; caption: string | null } {
  const iterations = openingIterations(run, scope, rank)
  if (iterations) return { scope: iterations, caption: iterations.name }
  const fitted = fittedScope(run, scope)
  return { scope: fitted, caption: fitted === scope ? null : 'the part between set-up and tear-down' }
}
