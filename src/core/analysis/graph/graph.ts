import type { Trace } from '../../trace/model.ts'
import { findConflicts } from './conflicts.ts'
import { buildDependencies } from './dependencies.ts'
import { buildFootprints } from './footprints.ts'
import type { Conflicts, Dependencies, Footprints, Graph, Precedence } from './model.ts'

/** Each part is linear in the trace's commands and accesses. */
export function graphOn(trace: Trace, precedence: Precedence): Graph {
  let footprints: Footprints | undefined
  let conflicts: Conflicts | undefined
  let dependencies: Dependencies | undefined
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
