import type { Trace } from '../../trace/model.ts'
import { findConflicts } from './conflicts.ts'
import { buildDependencies } from './dependencies.ts'
import { buildFootprints } from './footprints.ts'
import type { Conflicts, Dependencies, Footprints, Graph } from './model.ts'
import { buildPrecedence } from './precedence.ts'

/** Linear in the trace's commands, calls, waits and accesses. */
export function buildGraph(trace: Trace): Graph {
  let footprints: Footprints | undefined
  let conflicts: Conflicts | undefined
  let dependencies: Dependencies | undefined
  const precedence = buildPrecedence(trace)
  return {
    ...precedence,
    get footprints() {
      return (footprints ??= buildFootprints(trace))
    },
    get conflicts() {
      return (conflicts ??= findConflicts(trace, precedence, this.footprints, trace.accesses.mode))
    },
    get dependencies() {
      return (dependencies ??= buildDependencies(trace, this))
    },
  }
}
