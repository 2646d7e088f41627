import { extentOf } from '../analysis/figures/figures.ts'
import type { RunReader } from '../run-reader.ts'
import { scopeGantt, type Drawable } from '../timeline/gantt.ts'
import type { TimeRange } from '../timeline/model.ts'
import { slowestRankFirst } from '../timeline/slowest-first.ts'
import { lengthOf } from '../timeline/viewport.ts'
import type { Scope } from '../trace/scope.ts'
import type { ReportChart } from './model.ts'

/** What the labels take of a chart in characters. */
const labelWidth = 19

/** What a chart of the scope shows. */
export function stretchOf({ source, remember }: RunReader, scope: Scope): TimeRange {
  if (scope.type === 'range') return scope
  const extent = extentOf(source, scope, remember)
  return extent.endNs > extent.startNs ? extent : { startNs: 0, endNs: source.header.endNs }
}

interface Stacked extends Pick<ReportChart, 'caption'> {
  readonly run: Drawable
  readonly scope: Scope
  readonly slowestRank?: number | null
  /** The time that lines up with the others'. By default, the start of the scope's span. */
  readonly alignedAtNs?: number
}

/** Charts of several runs on one scale. */
export function stackedCharts(runs: readonly Stacked[]): ReportChart[] {
  const stretches = runs.map(({ run, scope }) => stretchOf(run, scope))
  const origins = runs.map(({ alignedAtNs }, at) => alignedAtNs ?? stretches[at].startNs)
  const beforeNs = Math.min(...stretches.map(({ startNs }, at) => startNs - origins[at]))
  const afterNs = Math.max(...stretches.map(({ endNs }, at) => endNs - origins[at]))
  return runs.map(({ caption, run, scope, slowestRank }, at) => ({
    caption,
    stretch: { startNs: origins[at] + beforeNs, endNs: origins[at] + afterNs },
    originNs: origins[at],
    timeline: () => slowestRankFirst(run, slowestRank),
    // A shorter run gets a narrower chart, which keeps the scale.
    text(width) {
      const share = lengthOf(stretches[at]) / (afterNs - beforeNs || 1)
      return scopeGantt(run, scope, origins[at], labelWidth + Math.round((width - labelWidth) * share))
    },
  }))
}
