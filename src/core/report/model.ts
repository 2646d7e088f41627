import type { Loop } from '../analysis/phases/loops/model.ts'
import type { Finding } from '../run/summary.ts'
import type { TextTable } from '../queries/text-table.ts'
import type { TimeRange } from '../timeline/model.ts'
import type { Timeline } from '../timeline/timeline.ts'

/** One run's timeline. The charts of a report show stretches of equal length, and so one scale. */
export interface ReportChart {
  /** The run's name and its own verdict, when the report has several charts. */
  readonly caption?: { readonly name: string; readonly headline: string }
  /** The timeline holds nothing outside `stretch`. */
  readonly cropped?: boolean
  readonly stretch: TimeRange
  /** The time that the axis calls zero. */
  readonly originNs: number
  readonly timeline: () => Timeline
  /** The chart in characters. */
  readonly text: (width: number) => string
}

/** How one device's span divides. */
export interface SpanShare {
  readonly name: string
  readonly computeNs: number
  readonly bothNs: number
  readonly transferNs: number
  readonly idleNs: number
}

/** The times of one run's repetitions. */
export interface Samples {
  readonly name: string
  readonly timesNs: readonly number[]
}

export interface SamplePlot {
  readonly title: string
  readonly rows: readonly Samples[]
}

/** The times of a loop's iterations. */
export interface LoopPlot {
  readonly title: string
  readonly loop: Pick<Loop, 'iterations' | 'medianNs' | 'p99Ns' | 'groups'>
}

/** What every report format lays out, in this order. Sentences may hold rule names between backquotes. */
export interface Report {
  readonly title: string
  readonly subtitle: string
  /** The answer; one for each run that is compared with the baseline. */
  readonly verdicts: readonly string[]
  /** What limits the answer. */
  readonly notes: readonly string[]
  readonly shares: readonly SpanShare[]
  readonly charts: readonly ReportChart[]
  readonly plots: readonly (SamplePlot | LoopPlot)[]
  /** Null where findings do not apply. */
  readonly findings: readonly Finding[] | null
  readonly tables: readonly TextTable[]
}
