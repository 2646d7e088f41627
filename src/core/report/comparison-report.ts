import type { ComparedRun, Comparison } from '../compare/model.ts'
import { comparisonTables } from '../compare/tables.ts'
import type { Run } from '../run/model.ts'
import { scopeGantt } from '../timeline/gantt.ts'
import { drawnScope } from '../compare/alignment.ts'
import { scopeName } from '../trace/scope.ts'
import type { Report, SamplePlot } from './model.ts'
import { stretchOf, type Subject } from './run-report.ts'
import { devicesTable } from './run-tables.ts'
import { shortened } from './wording.ts'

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
  const stretches = subjects.map((subject, at) => stretchOf({ ...subject, scope: drawn[at] }))
  const origins = stretches.map(({ startNs }, at) => alignedAtNs?.[at] ?? startNs)
  const beforeNs = Math.min(...stretches.map(({ startNs }, at) => startNs - origins[at]))
  const afterNs = Math.max(...stretches.map(({ endNs }, at) => endNs - origins[at]))
  const about = (at: number, text: string) => (comparisons.length > 1 ? `${names[at + 1]}: ${text}` : text)
  const tables = comparisons.flatMap((comparison, at) =>
    comparisonTables(comparison).map((table) => ({ ...table, title: about(at, table.title) })),
  )
  const devices = new Map(
    subjects.flatMap(({ open }) => open.header.devices.map((one) => [`${one.name} ${one.driver}`, one])),
  )
  return {
    title: `${names.slice(1).join(', ')} against ${names[0]}`,
    subtitle: [...new Set([...devices.values()].map(({ name }) => name))].join(', '),
    verdicts: comparisons.map(({ sentence }, at) => about(at, sentence)),
    notes: [...new Set(comparisons.flatMap(({ notes }) => notes))],
    shares: [],
    charts: subjects.map(({ open, scope, summary }, at) => ({
      caption: {
        name: `${at === 0 ? 'Baseline: ' : ''}${names[at]}${drawn[at] === scope ? '' : `, ${scopeName(drawn[at])}`}`,
        headline: summary.headline,
      },
      stretch: { startNs: origins[at] + beforeNs, endNs: origins[at] + afterNs },
      originNs: origins[at],
      timeline: () => open.timeline(),
      // Narrower for a shorter run, which keeps the scale. The labels take 19 characters.
      text: (width) => {
        const { startNs, endNs } = stretches[at]
        return scopeGantt(
          open,
          drawn[at],
          origins[at],
          19 + Math.round(((width - 19) * (endNs - startNs)) / (afterNs - beforeNs || 1)),
        )
      },
    })),
    plots: plotsOf([comparisons[0].first, ...comparisons.map(({ second }) => second)], names),
    findings: null,
    tables: [...tables, devicesTable([...devices.values()])].filter(({ rows }) => rows.length > 0).map(shortened),
  }
}
