import type { Loop } from '../analysis/phases/loops/model.ts'
import type { FindingChange } from '../compare/model.ts'
import type { OpenRun } from '../open-run.ts'
import type { Link } from '../queries/details.ts'
import type { Run } from '../run/model.ts'
import type { Finding, Summary } from '../run/summary.ts'
import type { TextTable } from '../queries/text-table.ts'
import type { Slice, TimeRange } from '../timeline/model.ts'
import type { Timeline } from '../timeline/timeline.ts'
import type { Scope } from '../trace/scope.ts'

/** What a report is made from: one repetition of a run, in one scope. */
export interface Subject {
  readonly run: Run
  readonly repetition: number
  readonly open: OpenRun
  readonly scope: Scope
  readonly summary: Summary
}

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
  /** Null if the run has only this device. */
  readonly name: string | null
  readonly computeNs: number
  readonly bothNs: number
  readonly transferNs: number
  readonly idleNs: number
  /** The recorder timed only some commands. */
  readonly estimated: boolean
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

export interface ReportFinding extends Pick<Finding, 'rule' | 'severity' | 'message'> {
  /** Such as `warning, cost 3 ms, 12 times`. */
  readonly facts: string
  /** Null for one that is gone. */
  readonly fix: string | null
  readonly change?: FindingChange['change']
  readonly evidence: {
    /** Which of the report's charts has its commands, and where. */
    readonly chart: number
    readonly places: () => readonly Slice[]
    /** The titles by which the text may name them. */
    readonly links: () => readonly Link[]
  }
}

export interface ReportList {
  readonly title: string
  readonly numbered: boolean
  readonly items: readonly string[]
}

/** The changes to one source file, as the lines of a unified diff. */
export interface ReportPatch {
  readonly title: string
  readonly lines: readonly string[]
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
  readonly lists: readonly ReportList[]
  /** Null where findings do not apply. */
  readonly findings: readonly ReportFinding[] | null
  readonly plots: readonly (SamplePlot | LoopPlot)[]
  readonly tables: readonly TextTable[]
  readonly patches: readonly ReportPatch[]
}
