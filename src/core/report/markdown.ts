import type { Finding } from '../run/summary.ts'
import { iterationLine } from '../queries/iteration-bars.ts'
import type { TextTable } from '../queries/text-table.ts'
import { formatNs } from '../units.ts'
import type { LoopPlot, Report, ReportChart, SamplePlot } from './model.ts'
import { findingFacts, noFindings, splitAtRules } from './wording.ts'
import { plainLine } from '../text.ts'

const chartWidth = 96

/** A word joiner after `@` and `#` keeps a code host from reading a name as a mention or a reference. */
function escape(text: string): string {
  return plainLine(text)
    .replace(/[\\`*_[\]<>|~&#$]|:(?=\/\/|\w+:)|(?<=www)\./g, '\\$&')
    .replace(/@|#(?=\d)/g, '$&\u2060')
}

const sentence = (text: string): string =>
  splitAtRules(text)
    .map((part, at) => (at % 2 === 1 ? `\`${part}\`` : escape(part)))
    .join('')
    .replace(/^\s*(\d*)([-+=]|[.)](?= ))/, '$1\\$2')

function table({ title, columns, rows }: TextTable): string {
  const line = (cells: readonly string[]) => `| ${cells.join(' | ')} |`
  return [
    `## ${escape(title)}\n`,
    line(columns.map((column) => escape(column.title))),
    line(columns.map(({ numeric }) => (numeric ? '--:' : '---'))),
    ...rows.map((row) => line(row.map(escape))),
  ].join('\n')
}

function chart({ caption, text }: ReportChart): string[] {
  const drawn = text(chartWidth)
  const longest = (drawn.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return [
    caption ? `## ${escape(caption.name)}\n\n${sentence(caption.headline)}` : '',
    drawn && `${fence}text\n${drawn}\n${fence}`,
  ]
}

function plot({ title, rows }: SamplePlot): string[] {
  const lines = rows.map(({ name, timesNs }) => `- ${sentence(name)}: ${timesNs.map(formatNs).join(', ') || 'none'}`)
  return [`## ${title}`, lines.join('\n')]
}

const loopPlot = ({ title, loop }: LoopPlot): string[] => [
  `## ${title}`,
  `\`\`\`text\n${iterationLine(loop, chartWidth)}\n\`\`\``,
]

function finding(item: Finding): string {
  return `- **\`${item.rule}\`** (${findingFacts(item)}): ${sentence(item.message)}  \n  Fix: ${sentence(item.fix)}`
}

export function markdownOf(report: Report): string {
  const { findings } = report
  const blocks = [
    `# ${escape(report.title)}`,
    sentence(report.subtitle),
    ...report.verdicts.map((verdict) => `**${sentence(verdict).trim()}**`),
    ...report.notes.map((note) => `> ${sentence(note)}`),
    ...report.charts.flatMap(chart),
    ...report.plots.flatMap((one) => ('loop' in one ? loopPlot(one) : plot(one))),
    ...(findings ? ['## Findings', findings.map(finding).join('\n') || noFindings] : []),
    ...report.tables.map(table),
  ]
  return `${blocks.filter(Boolean).join('\n\n')}\n`
}
