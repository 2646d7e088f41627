import type { TextTable } from '../queries/text-table.ts'
import { formatCount } from '../units.ts'
import { plainLine } from '../text.ts'

const maxRows = 40

export const noFindings = 'Nothing to report.'

export const withEntities = (text: string): string => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`)

/** One line for HTML and SVG, as content or as an attribute's value. */
export const escapeMarkup = (text: string): string => withEntities(plainLine(text))

/** Text and the rule names in it, by turns. */
export const splitAtRules = (sentence: string): string[] => sentence.split(/`([a-z]+(?:-[a-z]+)*)`/)

/** A tab would become one space, and lose the line's indentation. */
export const codeLine = (line: string): string => plainLine(line.trimEnd().replaceAll('\t', '    '))

export function shortened(table: TextTable): TextTable {
  if (table.rows.length <= maxRows) return table
  const title = `${table.title}: the first ${maxRows} of ${formatCount(table.rows.length)}`
  return { ...table, title, rows: table.rows.slice(0, maxRows) }
}

export const rangeNote = 'Lost time is that of the range. Faults, such as races, are those of the whole run.'
