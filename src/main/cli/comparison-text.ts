import type { ComparedRun, Comparison, FindingChange } from '../../core/compare/model.ts'
import { comparisonTables } from '../../core/compare/tables.ts'
import { plural } from '../../core/units.ts'
import { colors } from './colors.ts'
import { table, wrap } from './text.ts'
import { plain } from '../../core/text.ts'

const verdictColors = { faster: colors.green, slower: colors.red, 'no-change': String, inconclusive: colors.yellow }
const lineColors: Partial<Record<string, (text: string) => string>> = {
  '+': colors.green,
  '-': colors.red,
  '@': colors.dim,
}
const maxPatchLines = 40

function runLine(role: string, { id, name, scope, spansNs }: ComparedRun): string {
  const facts = [plural(spansNs.length, 'repetition'), ...(scope === 'run' ? [] : [`in "${scope}"`])]
  return `${colors.dim(role)}  #${id} ${plain(name)} ${colors.dim(`(${plain(facts.join(', '))})`)}`
}

function patchText(name: string, patch: readonly string[]): string {
  const lines = patch.slice(0, maxPatchLines).map((line) => (lineColors[line[0]] ?? String)(plain(line.trimEnd())))
  if (patch.length > lines.length) lines.push(colors.dim(`… and ${plural(patch.length - lines.length, 'more line')}`))
  return [colors.bold(plain(name)), ...lines].join('\n')
}

const newFindingText = ({ rule, message, fix }: FindingChange): string =>
  [`New: ${colors.bold(rule)}`, wrap(message, '  '), wrap(`Fix: ${fix}`, '  ')].join('\n')

/** What `compare` prints: the sentence first. */
export function comparisonText(comparison: Comparison): string {
  const { verdict, sentence, notes, first, second, findings, differences } = comparison
  return [
    [colors.bold(verdictColors[verdict](wrap(sentence))), ...notes.map((note) => wrap(note))].join('\n'),
    `${runLine('Baseline', first)}\n${runLine('Compared', second)}`,
    ...comparisonTables(comparison).map(({ columns, rows }) => table(columns, rows)),
    ...findings.filter(({ change, severity }) => change === 'new' && severity !== 'note').map(newFindingText),
    ...differences.flatMap(({ name, patch }) => (patch ? [patchText(name, patch)] : [])),
  ].join('\n\n')
}
