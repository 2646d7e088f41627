import { findPhases } from './analysis/phases/find-phases.ts'
import { namedScopes, scopeNamed } from './analysis/phases/phases.ts'
import type { OpenRun } from './open-run.ts'

export const phasesOfRun = (open: OpenRun) => open.kept('phases', null, () => findPhases(open.source))
export const scopeOfRun = (open: OpenRun, name: string | undefined) =>
  scopeNamed(open.header, () => phasesOfRun(open), name)
export const namedScopesOfRun = (open: OpenRun) => namedScopes(open.header, phasesOfRun(open))
