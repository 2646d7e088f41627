import type { DeviceSummary, Figures } from '../../run/summary.ts'

/** Figures, with whatever more is known of them. */
export type KnownFigures = Figures &
  Partial<Pick<DeviceSummary, 'hideableNs' | 'compilingNs' | 'mappingNs' | 'breakdown'>>

/** Overlap is not worth pursuing for less than this part of the working time. */
export const worthHiding = 0.05

/** Idle time in set-up and tear-down. */
export const asideNs = ({ breakdown }: KnownFigures): number =>
  breakdown ? breakdown.setUpNs + breakdown.tearDownNs : 0

/** The span less set-up, compilation and tear-down, which can dwarf a pipeline. Costs are weighed against this. */
export const workingNs = (figures: KnownFigures): number =>
  figures.spanNs - asideNs(figures) - (figures.compilingNs ?? 0) - (figures.mappingNs ?? 0)

export function hasNothingToGain(figures: KnownFigures): boolean {
  const mostNs = figures.hideableNs ?? Math.min(figures.computeNs, figures.transferNs) - figures.overlapNs
  return mostNs < worthHiding * workingNs(figures)
}
