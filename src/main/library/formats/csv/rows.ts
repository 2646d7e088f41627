import Papa from 'papaparse'
import { InputError } from '../../../../core/errors.ts'
import { plural } from '../../../../core/units.ts'
import { maxRecordLength } from '../limits.ts'
import { countLineEnds, located } from '../refusal.ts'
import type { Source } from '../source.ts'
import { extraColumns, requiredColumns, standardColumns, type ColumnName } from './columns.ts'

/** Each column's place in a row, or -1. */
export type Header = Readonly<Record<ColumnName, number>>

const delimiters = [',', ';', '\t', '|']
/** Titles and notes may stand above the header. */
const linesSearched = 50

const bare = (title: string) => title.toLowerCase().replace(/[^a-z0-9]/g, '')

function headerOf(cells: readonly string[]): Header {
  const titles = cells.map(bare)
  const places = [...standardColumns, ...extraColumns].map((name) => {
    const place = titles.indexOf(bare(name))
    if (place !== titles.lastIndexOf(bare(name))) throw new InputError(`The header has two columns named ${name}.`)
    return [name, place]
  })
  return Object.fromEntries(places)
}

/** The line and delimiter that give most of the required columns. */
function findHeader(head: string, newline: string) {
  const candidates = head.split(newline, linesSearched).flatMap((text, line) =>
    delimiters.map((delimiter) => {
      const titles = text.split(delimiter).map(bare)
      return { line, delimiter, missing: requiredColumns.filter((name) => !titles.includes(bare(name))) }
    }),
  )
  const best = candidates.reduce((a, b) => (b.missing.length < a.missing.length ? b : a))
  if (best.missing.length === 0) return best
  const needed = requiredColumns.join(', ')
  throw new InputError(
    best.missing.length === requiredColumns.length
      ? `This is not a .qscope file, a Chrome trace, or a CSV file with the columns ${needed}.`
      : `Line ${best.line + 1}: The header lacks ${best.missing.join(' and ')}. A CSV file needs the columns ${needed}.`,
  )
}

/** Gives each data row to the function that `begin` returns. A refusal from it gains the row's line number. */
export async function readRows(
  { head = '', chunks }: Source<string>,
  begin: (header: Header) => (cells: readonly string[]) => void,
): Promise<void> {
  const newline = head.includes('\n') || !head.includes('\r') ? '\n' : '\r'
  const { line: headerLine, delimiter } = findHeader(head, newline)
  const parser = new Papa.Parser({ delimiter, newline })
  let addRow: ((cells: readonly string[]) => void) | undefined
  let titles: readonly string[] = []
  let width = 0
  let line = headerLine + 1
  let pending = ''
  let leftOver = 0

  function take(cells: readonly string[]): void {
    if (!addRow) {
      const header = headerOf((titles = cells))
      width = Math.max(...Object.values(header)) + 1
      addRow = begin(header)
    } else if (cells.some((cell) => cell.trim() !== '') && !cells.every((cell, i) => cell === titles[i])) {
      if (cells.length < width || (cells.length > titles.length && cells.slice(titles.length).join('').trim())) {
        throw new InputError(`The row has ${plural(cells.length, 'field')}, but the header has ${titles.length}.`)
      }
      addRow(cells)
    }
  }

  function parse(more: boolean): void {
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(pending, 0, more)
    const hasQuotes = pending.includes('"')
    for (let row = 0; row < data.length; row++) {
      if (errors[0]?.row === row) throw new InputError('A quoted field is not closed properly.')
      take(data[row])
      line += hasQuotes ? 1 + countLineEnds(data[row].join(''), newline) : 1
    }
    pending = pending.slice(meta.cursor)
    leftOver = pending.length
    if (leftOver > maxRecordLength) throw new InputError('The row never ends. Is a quote left open?')
  }

  const parseHere = (more: boolean) => {
    try {
      parse(more)
    } catch (error) {
      throw located(`Line ${line}`, error)
    }
  }
  let skipped = head.split(newline, headerLine).reduce((sum, text) => sum + text.length + 1, 0)
  for await (const chunk of chunks) {
    pending += chunk.slice(skipped)
    skipped = 0
    // Trying a long unfinished row again only when it has doubled keeps the time linear.
    if (pending.length >= 2 * leftOver) parseHere(true)
  }
  parseHere(false)
}
