import { iterationLine } from '../queries/iteration-bars.ts'
import type { TextTable } from '../queries/text-table.ts'
import { formatNs } from '../units.ts'
import type { LoopPlot, Report, ReportChart, ReportFinding, ReportList, SamplePlot } from './model.ts'
import { noFindings, splitAtRules } from './wording.ts'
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

/** The fence is longer than any run of backquotes in the text. */
function fenced(language: string, text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}${language}\n${text}\n${fence}`
}

function chart({ caption, text }: ReportChart): string[] {
  const drawn = text(chartWidth)
  return [caption ? `## ${escape(caption.name)}\n\n${sentence(caption.headline)}` : '', drawn && fenced('text', drawn)]
}

const list = ({ title, numbered, items }: ReportList): string[] => [
  `## ${title}`,
  items.map((item, at) => `${numbered ? `${at + 1}.` : '-'} ${sentence(item)}`).join('\n'),
]

function plot({ title, rows }: SamplePlot): string[] {
  const lines = rows.map(({ name, timesNs }) => `- ${sentence(name)}: ${timesNs.map(formatNs).join(', ') || 'none'}`)
  return [`## ${title}`, lines.join('\n')]
}

const loopPlot = ({ title, loop }: LoopPlot): string[] => [
  `## ${title}`,
  fenced('text', iterationLine(loop, chartWidth)),
]

const finding = ({ rule, facts, message, fix }: ReportFinding): string =>
  `- **\`${rule}\`** (${escape(facts)}): ${sentence(message)}${fix === null ? '' : `  \n  Fix: ${sentence(fix)}`}`

export function markdownOf(report: Report): string {
  const { findings } = report
  const blocks = [
    `# ${escape(report.title)}`,
    sentence(report.subtitle),
    ...report.verdicts.map((verdict) => `**${sentence(verdict).trim()}**`),
    ...report.notes.map((note) => `> ${sentence(note)}`),
    ...report.charts.flatMap(chart),
    ...report.lists.flatMap(list),
    ...(findings ? ['## Findings', findings.map(finding).join('\n') || noFindings] : []),
    ...report.plots.flatMap((one) => ('loop' in one ? loopPlot(one) : plot(one))),
    ...report.tables.map(table),
    ...report.patches.flatMap(({ title, lines }) => [`## ${escape(title)}`, fenced('diff', lines.join('\n'))]),
  ]
  return `${blocks.filter(Boolean).join('\n\n')}\n`
}
