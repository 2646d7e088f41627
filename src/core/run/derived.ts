/** What is derived from a run once it has ended, in the order in which users want it. */
export const derivedNames = ['timeline', 'statistics', 'summary', 'rows'] as const

export type DerivedName = (typeof derivedNames)[number]
