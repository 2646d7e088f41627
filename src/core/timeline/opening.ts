import { spanOf } from '../analysis/figures/figures.ts'
import type { Trace } from '../trace/model.ts'
import { mainPhaseOf } from '../analysis/phases/phases.ts'
import type { Scope } from '../trace/scope.ts'
import { findPhases } from '../analysis/phases/find-phases.ts'
import { sourceOf } from '../trace/source.ts'

/** What a chart of `scope` shows first: all of it, or its main phase where set-up and tear-down would dwarf that. */
export function openingScope(trace: Trace, scope: Scope): Scope {
  const phase = mainPhaseOf(findPhases(sourceOf(trace)), scope)
  const phaseNs = phase ? spanOf(trace, phase) : 0
  return phase && phaseNs > 0 && phaseNs < spanOf(trace, scope) / 2 ? phase : scope
}
