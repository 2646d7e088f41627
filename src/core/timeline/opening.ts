import { spanOf } from '../analysis/figures/figures.ts'
import { mainPhaseOf } from '../analysis/phases/phases.ts'
import type { RunReader } from '../run-reader.ts'
import type { Scope } from '../trace/scope.ts'

/** What a chart of `scope` shows first: all of it, or its main phase where set-up and tear-down would dwarf that. */
export function openingScope(run: RunReader, scope: Scope): Scope {
  const phase = mainPhaseOf(run.phases(), scope)
  const phaseNs = phase ? spanOf(run.source, phase, run.remember) : 0
  return phase && phaseNs > 0 && phaseNs < spanOf(run.source, scope, run.remember) / 2 ? phase : scope
}
