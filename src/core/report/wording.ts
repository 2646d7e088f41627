import type { Finding } from '../run/summary.ts'
import type { TextTable } from '../queries/text-table.ts'
import { formatCount, formatNs, plural } from '../units.ts'
import { plainLine } from '../text.ts'

const maxRows = 40
const maxFindings = 100

export const noFindings = 'Nothing to report.'

/** For HTML and SVG, as content or as an attribute's value. */
export const escapeMarkup = (text: string): string =>
  plainLine(text).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`)

/** Text and the rule names in it, by turns. */
export const splitAtRules = (sentence: string): string[] => sentence.split(/`([a-z]+(?:-[a-z]+)*)`/)

export function findingFacts({ severity, count, costNs }: Finding): string {
  return [severity, costNs > 0 && `cost ${formatNs(costNs)}`, count > 1 && plural(count, 'time')]
    .filter(Boolean)
    .join(', ')
}

export function shortened(table: TextTable): TextTable {
  if (table.rows.length <= maxRows) return table
  const title = `${table.title}: the first ${maxRows} of ${formatCount(table.rows.length)}`
  return { ...table, title, rows: table.rows.slice(0, maxRows) }
}

/** The findings that a report shows, and a note if there are more. */
export function leadingFindings(findings: readonly Finding[]): { findings: readonly Finding[]; notes: string[] } {
  const notes =
    findings.length > maxFindings ? [`The first ${maxFindings} of ${findings.length} findings are shown.`] : []
  return { findings: findings.slice(0, maxFindings), notes }
}

export const rangeNote = 'Lost time is that of the range. Faults, such as races, are those of the whole run.'
