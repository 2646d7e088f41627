import type { ComparedRun, Comparison } from '../compare/model.ts'
import { differencesTable, figuresTable, groupsTable } from '../compare/tables.ts'
import type { TextTable } from '../queries/text-table.ts'
import type { Run } from '../run/model.ts'
import { drawnScope } from '../compare/alignment.ts'
import { scopeName } from '../trace/scope.ts'
import { findingsOfComparison, leadingFindings } from './findings.ts'
import type { Report, SamplePlot, Subject } from './model.ts'
import { devicesTable } from './run-tables.ts'
import { stackedCharts } from './stacked-charts.ts'
import { codeLine, shortened } from './wording.ts'

/** Runs of one name are told apart by the parameters that differ, or else by their ids. */
function distinctNames(runs: readonly Run[]): string[] {
  const settings = runs.map(({ origin }) =>
    origin.type === 'workload' ? Object.entries(origin.params).map(([name, value]) => `${name}=${value}`) : [],
  )
  const own = settings.map((list) => list.filter((item) => settings.some((other) => !other.includes(item))).join(' '))
  const choices = [runs.map(({ name }) => name), runs.map(({ name }, at) => `${name} ${own[at]}`.trim())]
  return (
    choices.find((names) => new Set(names).size === runs.length) ?? runs.map(({ name, id }) => `${name} (run ${id})`)
  )
}

function plotsOf(runs: readonly ComparedRun[], names: readonly string[]): SamplePlot[] {
  const plot = (title: string, key: 'spansNs' | 'wallsNs') => ({
    title,
    rows: runs.map((run, at) => ({ name: names[at], timesNs: run[key] })),
  })
  const plots = [plot('Span of each repetition', 'spansNs'), plot('Wall time of each repetition', 'wallsNs')]
  return plots.filter(({ rows }) => rows.some(({ timesNs }) => timesNs.length > 1))
}

/**
 * `comparisons[i]` is of `subjects[i + 1]` against the baseline, `subjects[0]`. `alignedAtNs` gives the time of each
 * run that lines up with the others'; by default, the start of its span.
 */
export function comparisonReport(
  subjects: readonly Subject[],
  comparisons: readonly Comparison[],
  alignedAtNs?: readonly number[],
): Report {
  const names = distinctNames(subjects.map(({ run }) => run))
  const drawn = subjects.map(({ open, scope }) => drawnScope(open, scope))
  const { findings, notes } = leadingFindings(findingsOfComparison(subjects, comparisons, names))
  const about = (at: number, text: string) => (comparisons.length > 1 ? `${names[at + 1]}: ${text}` : text)
  const tablesBy = (...makers: ((comparison: Comparison) => TextTable)[]) =>
    comparisons.flatMap((comparison, at) =>
      makers.map((make) => make(comparison)).map((table) => ({ ...table, title: about(at, table.title) })),
    )
  const devices = new Map(
    subjects.flatMap(({ open }) => open.header.devices.map((one) => [`${one.name} ${one.driver}`, one])),
  )
  return {
    title: `${names.slice(1).join(', ')} against ${names[0]}`,
    subtitle: [...new Set([...devices.values()].map(({ name }) => name))].join(', '),
    verdicts: comparisons.map(({ sentence }, at) => about(at, sentence)),
    notes: [...new Set(comparisons.flatMap((comparison) => comparison.notes)), ...notes],
    shares: [],
    charts: stackedCharts(
      subjects.map(({ open, scope, summary }, at) => ({
        caption: {
          name: `${at === 0 ? 'Baseline: ' : ''}${names[at]}${drawn[at] === scope ? '' : `, ${scopeName(drawn[at])}`}`,
          headline: summary.headline,
        },
        run: open,
        slowestRank: summary.slowestRank,
        scope: drawn[at],
        alignedAtNs: alignedAtNs?.[at],
      })),
    ),
    lists: [],
    findings,
    plots: plotsOf([comparisons[0].first, ...comparisons.map(({ second }) => second)], names),
    tables: [...tablesBy(figuresTable, groupsTable), devicesTable([...devices.values()]), ...tablesBy(differencesTable)]
      .filter(({ rows }) => rows.length > 0)
      .map(shortened),
    patches: comparisons.flatMap(({ differences }, at) =>
      differences.flatMap(({ name, patch }) =>
        patch ? [{ title: about(at, `Changes to ${name}`), lines: patch.map(codeLine) }] : [],
      ),
    ),
  }
}
