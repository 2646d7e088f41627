import { extentOf, figuresOf } from '../analysis/figures/figures.ts'
import { headline, type Described } from '../analysis/headline.ts'
import type { Summary } from '../run/summary.ts'
import { groupings } from '../queries/statistics-model.ts'
import { statisticsTable } from '../queries/statistics-table.ts'
import { statisticsOf } from '../queries/statistics.ts'
import type { Run } from '../run/model.ts'
import type { TimeRange } from '../timeline/model.ts'
import { textGantt } from '../timeline/text.ts'
import { buildTimeline } from '../timeline/build.ts'
import { openingScope } from '../timeline/opening.ts'
import type { Trace } from '../trace/model.ts'
import { commandsInScope, defaultScope, describeScope, isNamed, type Scope } from '../trace/scope.ts'
import { formatNs, plural } from '../units.ts'
import type { Report, SpanShare } from './model.ts'
import { rangeTimeline } from './range-timeline.ts'
import { devicesTable, figuresTable, idleTable, runTable } from './run-tables.ts'
import { leadingFindings, shortened } from './wording.ts'

/** One repetition of a run, in one scope. */
export interface Subject {
  readonly run: Run
  readonly repetition: number
  readonly trace: Trace
  readonly scope: Scope
  /** Of the scope; for a range, of the whole run. */
  readonly summary: Summary
}

const maxShares = 8

/** What a chart of the scope shows. */
export function stretchOf({ trace, scope }: Subject): TimeRange {
  if (scope.type === 'range') return scope
  const extent = extentOf(trace, scope)
  return extent.endNs > extent.startNs ? extent : { startNs: 0, endNs: trace.endNs }
}

function shareOf({ label: name, spanNs, computeNs, overlapNs, idleNs }: Described): SpanShare {
  return { name, computeNs: computeNs - overlapNs, bothNs: overlapNs, transferNs: spanNs - idleNs - computeNs, idleNs }
}

function subtitleOf(
  { run, repetition, trace, scope }: Subject,
  drawn: Scope,
  inScope: Uint8Array,
  originNs: number,
): string {
  const names = [...new Set(trace.devices.map(({ name }) => name))]
  return [
    names.length > 2 ? plural(trace.devices.length, 'device') : names.join(', '),
    plural(
      inScope.reduce((sum, one) => sum + one, 0),
      'command',
    ),
    isNamed(scope) && describeScope(scope),
    scope.type === 'range' && `${formatNs(scope.endNs - scope.startNs)} from ${formatNs(scope.startNs - originNs)}`,
    drawn !== scope && 'drawn between set-up and tear-down',
    run.repetitions.length > 1 &&
      (repetition === run.shown && run.status === 'complete'
        ? `the median of ${run.repetitions.length} repetitions`
        : `repetition ${repetition + 1}`),
  ]
    .filter(Boolean)
    .join(' · ')
}

export function runReport(subject: Subject): Report {
  const { run, trace, scope, summary } = subject
  const range = scope.type === 'range' ? scope : null
  const inScope = commandsInScope(trace, scope)
  const all: readonly Described[] = range ? figuresOf(trace, range) : summary.devices
  const devices = all.filter(({ spanNs, untimedCommands }) => spanNs > 0 || untimedCommands > 0)
  const drawn = openingScope(trace, scope)
  const stretch = stretchOf({ ...subject, scope: drawn })
  // A range keeps the axis that it was selected on.
  const originNs = range ? extentOf(trace, defaultScope(trace)).startNs : stretchOf(subject).startNs
  const { findings, notes } = leadingFindings(summary.findings)
  const statistics = (trace.has.kinds ? groupings : (['kernel', 'queue'] as const)).map((by) =>
    statisticsTable(statisticsOf(trace, scope, by)),
  )
  const spans = run.repetitions.filter(({ complete }) => complete).map(({ spanNs }) => spanNs)
  return {
    title: run.name,
    subtitle: subtitleOf(subject, drawn, inScope, originNs),
    verdicts: [range ? headline(trace, all, run.status) : summary.headline],
    notes: [...trace.notes, ...notes, ...(range && findings.length > 0 ? ['The findings are of the whole run.'] : [])],
    shares: devices
      .filter(({ spanNs, missing }) => !missing && spanNs > 0)
      .slice(0, maxShares)
      .map(shareOf),
    charts: [
      {
        cropped: range !== null,
        stretch,
        originNs,
        timeline: () => (range ? rangeTimeline(trace, range) : buildTimeline(trace)),
        text: (width) => textGantt(trace, drawn, width),
      },
    ],
    plots:
      spans.length > 1 && !range
        ? [{ title: 'Span of each repetition', rows: [{ name: run.name, timesNs: spans }] }]
        : [],
    findings,
    tables: [
      figuresTable(trace.has.kinds ? devices : []),
      ...(range || !trace.has.kinds ? [] : [idleTable(summary.devices)]),
      ...statistics,
      devicesTable(trace.devices),
      runTable(run),
    ]
      .filter(({ rows }) => rows.length > 0)
      .map(shortened),
  }
}
