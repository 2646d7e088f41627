import { sourceOf } from '../../../trace/source.ts'
import { findFaults } from './faults.ts'
import type { ruleContext } from './rule.ts'

/** @deprecated Use `findFaults`. */
export const correctnessRules = [
  ({ trace, circumstances }: ReturnType<typeof ruleContext>) => findFaults(sourceOf(trace), circumstances),
]
