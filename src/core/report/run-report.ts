import { commandsOfScope } from '../analysis/figures/scope-commands.ts'
import type { Described } from '../analysis/headline/overlap.ts'
import { loopsIn } from '../analysis/phases/loops/in-scope.ts'
import { loopsTable, slowTable, typicalTable } from '../queries/loop-tables.ts'
import type { OpenRun } from '../open-run.ts'
import { leadingDevices } from '../run/job.ts'
import { rankTable } from '../queries/rank-table.ts'
import { groupings } from '../queries/statistics-model.ts'
import type { TextTable } from '../queries/text-table.ts'
import { memoryTable, wallTable } from '../queries/usage-tables.ts'
import { buildLogTables, kernelTables, statisticsTable } from '../queries/statistics-table.ts'
import { scopeGantt } from '../timeline/gantt.ts'
import { openingOf } from '../timeline/opening.ts'
import { describeScope, isNamed, type Scope } from '../trace/scope.ts'
import { formatNs, plural } from '../units.ts'
import { findingsOfRun, leadingFindings } from './findings.ts'
import type { Report, SpanShare, Subject } from './model.ts'
import { devicesTable, figuresTable, idleTable, runTable } from './run-tables.ts'
import { slowestRankFirst } from '../timeline/slowest-first.ts'
import { stretchOf } from './stacked-charts.ts'
import { rangeNote, shortened } from './wording.ts'
import { timeOriginOf } from '../timeline/origin.ts'
import { formatEnds } from '../timeline/axis.ts'

const maxShares = 8

function shareOf(device: Described, named: boolean): SpanShare {
  const { label, spanNs, computeNs, overlapNs, idleNs, pausedNs = 0, estimated } = device
  return {
    name: named ? label : null,
    computeNs: computeNs - overlapNs,
    bothNs: overlapNs,
    transferNs: spanNs - pausedNs - idleNs - computeNs,
    idleNs,
    estimated: Boolean(estimated),
  }
}

function subtitleOf({ run, repetition, open, scope }: Subject, drawn: string | null, originNs: number): string {
  const names = [...new Set(open.header.devices.map(({ name }) => name))]
  return [
    names.length > 2 ? plural(open.header.devices.length, 'device') : names.join(', '),
    plural(commandsOfScope(open.source, scope, open.remember).count, 'command'),
    isNamed(scope) && describeScope(scope),
    scope.type === 'range' &&
      `${formatNs(scope.endNs - scope.startNs)} from ${formatEnds(scope, originNs).join(' to ')}`,
    drawn && `the chart is of ${drawn}`,
    run.repetitions.length > 1 &&
      (repetition === run.shown && run.status === 'complete'
        ? `the median of ${run.repetitions.length} repetitions`
        : `repetition ${repetition + 1}`),
  ]
    .filter(Boolean)
    .join(' · ')
}

/** The loop's own tables tell of its iterations, and the ranks have theirs. */
function statisticsTables(open: OpenRun, scope: Scope): TextTable[] {
  const { has, sites } = open.header
  const wanted = groupings.filter((by) => by !== 'iteration' && by !== 'rank' && (by !== 'site' || sites.length > 0))
  return (has.kinds ? wanted : (['kernel', 'queue'] as const)).flatMap((by) => {
    const statistics = open.statistics(scope, by)
    return by === 'kernel' ? kernelTables(statistics) : [statisticsTable(statistics), ...buildLogTables(statistics)]
  })
}

export function runReport(subject: Subject): Report {
  const { run, open, scope, summary } = subject
  const range = scope.type === 'range' ? scope : null
  const leading = leadingDevices(summary, summary.devices)
  const devices = leading.filter(({ spanNs, untimedCommands }) => spanNs > 0 || untimedCommands > 0)
  const { scope: drawn, caption } = openingOf(open, scope, summary.slowestRank)
  const loops = loopsIn(open.header, open.phases(), scope)
  const stretch = stretchOf(open, drawn)
  const originNs = timeOriginOf(open)
  const { findings, notes } = leadingFindings(findingsOfRun(subject))
  const spans = run.repetitions.filter(({ complete }) => complete).map(({ spanNs }) => spanNs)
  return {
    title: run.name,
    subtitle: subtitleOf(subject, caption, originNs),
    verdicts: [summary.headline],
    notes: [
      ...new Set([...(summary.remarks ?? []), ...open.header.notes]),
      ...notes,
      ...(range && findings.length > 0 ? [rangeNote] : []),
    ],
    shares: devices
      .filter(({ spanNs, missing }) => !missing && spanNs > 0)
      .slice(0, maxShares)
      .map((device) => shareOf(device, summary.devices.length > 1)),
    charts: [
      {
        cropped: range !== null,
        stretch,
        originNs,
        timeline() {
          const whole = slowestRankFirst(open, summary.slowestRank)
          return range ? whole.within(range) : whole
        },
        text: (width) =>
          scopeGantt(open, drawn, originNs, width, undefined, summary.ranks && leading.map(({ device }) => device)),
      },
    ],
    lists: [],
    findings,
    plots: [
      ...loops.slice(0, 1).map((loop) => ({ title: 'Time of each iteration', loop })),
      ...(spans.length > 1 && !range
        ? [{ title: 'Span of each repetition', rows: [{ name: run.name, timesNs: spans }] }]
        : []),
    ],
    tables: [
      ...(summary.ranks && !range
        ? [rankTable({ ranks: summary.ranks, slowestRank: summary.slowestRank ?? null })]
        : []),
      wallTable(scope.type === 'run' ? open.wall() : null),
      ...(loops.length > 0
        ? [loopsTable(loops), slowTable(open.slowIterations(0)), typicalTable(open.typicalIteration(0))]
        : []),
      figuresTable(open.header.has.kinds ? devices : []),
      ...(open.header.has.kinds ? [idleTable(leading)] : []),
      ...statisticsTables(open, scope),
      memoryTable(open.memory()),
      devicesTable(open.header.devices),
      runTable(run),
    ]
      .filter(({ rows }) => rows.length > 0)
      .map(shortened),
    patches: [],
  }
}
