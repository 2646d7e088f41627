import { cell, noValue, textTable, type TextColumn, type TextTable } from '../queries/text-table.ts'
import { formatBandwidth, formatCount, formatNs } from '../units.ts'
import type { Comparison, Difference, FigureChange, FindingChange, GroupChange, GroupFigures } from './model.ts'
import { factor, signedPercent } from './sentence.ts'

const figureTitles: Record<FigureChange['name'], string> = {
  wall: 'Wall time',
  span: 'Span',
  iteration: 'Iteration, median',
  'iteration-p99': 'Iteration, 99th percentile',
  compute: 'Compute',
  transfer: 'Transfer',
  overlap: 'Overlap',
  idle: 'Idle',
}

/** A percentage, and a factor from double on. */
const formatChange = (ratio: number): string => (ratio >= 2 ? `${factor(ratio)}×` : signedPercent(ratio))

/** Such as `12 → 24`, or just the value when both sides show the same. */
function fromTo(first: string, second: string): string {
  return first === second ? first : `${first} → ${second}`
}

export function figuresTable({ figures, spanInterval, wallInterval }: Comparison): TextTable {
  const intervalOf = ({ name }: FigureChange) =>
    name === 'span' ? spanInterval : name === 'wall' ? wallInterval : null
  return textTable<FigureChange>(
    'Figures',
    [
      { title: 'Figure', text: ({ name }) => figureTitles[name] },
      { title: 'Baseline', numeric: true, text: ({ firstNs }) => cell(firstNs, formatNs) },
      { title: 'Compared', numeric: true, text: ({ secondNs }) => cell(secondNs, formatNs) },
      { title: 'Change', numeric: true, text: ({ ratio }) => cell(ratio, formatChange) },
      {
        title: '95% interval',
        numeric: true,
        text: (figure) => intervalOf(figure)?.map(formatChange).join(' to ') ?? noValue,
      },
    ],
    figures.filter(({ firstNs, secondNs }) => firstNs !== null || secondNs !== null),
  )
}

export function groupsTable({ kernels, transfers }: Comparison): TextTable {
  const both = (
    heading: string,
    key: keyof GroupFigures,
    format: (value: number) => string,
  ): TextColumn<GroupChange> => ({
    title: heading,
    numeric: true,
    text: ({ first, second }) => fromTo(cell(first?.[key], format), cell(second?.[key], format)),
  })
  return textTable<GroupChange>(
    'Kernels and transfers',
    [
      { title: 'Kernel or transfer', text: ({ name }) => name },
      both('Count', 'count', formatCount),
      both('Total', 'totalNs', formatNs),
      both('Median', 'medianNs', formatNs),
      { title: 'Change', numeric: true, text: ({ ratio }) => cell(ratio, formatChange) },
      both('Spread (IQR)', 'spreadNs', formatNs),
      both('Bandwidth', 'bandwidth', formatBandwidth),
    ],
    [...kernels, ...transfers],
  )
}

export function costChange({ firstCostNs, secondCostNs }: FindingChange): string {
  const costs = [firstCostNs, secondCostNs].filter((cost) => cost !== null)
  return costs.some((cost) => cost > 0) ? costs.map(formatNs).reduce(fromTo) : noValue
}

function findingsTable({ findings }: Comparison): TextTable {
  return textTable<FindingChange>(
    'Findings',
    [
      { title: 'Finding', text: ({ rule }) => rule },
      { title: 'Change', text: ({ change }) => change },
      { title: 'Severity', text: ({ severity }) => severity },
      { title: 'Cost', numeric: true, text: costChange },
    ],
    findings,
  )
}

export function differencesTable({ differences }: Comparison): TextTable {
  return textTable<Difference>(
    'What differs',
    [
      { title: 'Difference', text: ({ topic, name }) => (name === topic ? topic : `${topic} ${name}`) },
      { title: 'Baseline', text: ({ first }) => first ?? 'none' },
      { title: 'Compared', text: ({ second }) => second ?? 'none' },
    ],
    differences,
  )
}

/** Everything below the sentence, without the tables that would be empty. */
export function comparisonTables(comparison: Comparison): TextTable[] {
  const tables = [
    figuresTable(comparison),
    groupsTable(comparison),
    findingsTable(comparison),
    differencesTable(comparison),
  ]
  return tables.filter((table) => table.rows.length > 0)
}
