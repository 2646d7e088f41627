import type { Rule } from './rule.ts'

/** The rules on faults, as opposed to lost time. They need nothing but the graph. */
export const correctnessRules: readonly Rule[] = []
