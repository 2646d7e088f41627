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

/** How a file writes its numbers. */
export interface Notation {
  readonly delimiter: string
  /** For a column of times: the power of ten that turns its unit into nanoseconds. */
  readonly scales: Readonly<Partial<Record<ColumnName, number>>>
}

const unitScales: Readonly<Record<string, number>> = { ns: 0, us: 3, ms: 6, s: 9 }

/** A title without its case and punctuation, and with any unit of time as `ns`: `Start (µs)` is `startns` at scale 3. */
function readTitle(title: string): { key: string; scale: number } {
  const text = title
    .normalize('NFKC')
    .toLowerCase()
    .replace('μ', 'u')
    .replace(/[^a-z0-9]/g, '')
  const [, stamp, unit] = /^(queued|submit|start|end|complete|hostenter|hostexit)([num]?s)(?:ec)?$/.exec(text) ?? []
  return stamp ? { key: `${stamp}ns`, scale: unitScales[unit] } : { key: text, scale: 0 }
}

const bare = (title: string) => readTitle(title).key

/** Beside `start_ns`, a column `start_ms` is an extra one. */
function placeOf(name: ColumnName, titles: readonly { key: string; scale: number }[]): number {
  const places = [...titles.keys()].filter((place) => titles[place].key === bare(name))
  const [first = -1, second] = places.toSorted((a, b) => titles[a].scale - titles[b].scale)
  if (second !== undefined && titles[first].scale === titles[second].scale) {
    throw new InputError(`The header has two columns named ${name}.`)
  }
  return first
}

function headerOf(cells: readonly string[], delimiter: string): [Header, Notation] {
  const titles = cells.map(readTitle)
  const places = [...standardColumns, ...extraColumns].map((name) => [name, placeOf(name, titles)] as const)
  const scales = Object.fromEntries(places.map(([name, place]) => [name, titles[place]?.scale]))
  return [Object.fromEntries(places) as Header, { delimiter, scales }]
}

/** The line and delimiter that give most of these columns, and those that are missing there. */
export function findHeader(head: string, columns: readonly string[]): Layout & { missing: string[] } {
  const newline: Layout['newline'] = head.includes('\n') || !head.includes('\r') ? '\n' : '\r'
  const candidates = head.split(newline, linesSearched).flatMap((text, skippedLines) =>
    delimiters.map((delimiter) => {
      const titles = text.split(delimiter).map(bare)
      return { delimiter, newline, skippedLines, missing: columns.filter((name) => !titles.includes(bare(name))) }
    }),
  )
  return candidates.reduce((a, b) => (b.missing.length < a.missing.length ? b : a))
}

function layoutOf(head: string): Layout {
  const { missing, ...layout } = findHeader(head, requiredColumns)
  if (missing.length === 0) return layout
  const needed = requiredColumns.join(', ')
  throw new InputError(
    missing.length === requiredColumns.length
      ? `This is not a .qscope file, a Chrome trace, or a CSV file with the columns ${needed}.`
      : `Line ${layout.skippedLines + 1}: The header lacks ${missing.join(' and ')}. A CSV file needs the columns ${needed}.`,
  )
}

interface Layout {
  readonly delimiter: string
  readonly newline: '\n' | '\r'
  /** They lie in the first chunk. */
  readonly skippedLines: number
}

/** Gives each row to `take`. A refusal from it gains the row's line number. */
export async function parseRows(
  chunks: AsyncIterable<string>,
  { delimiter, newline, skippedLines }: Layout,
  take: (cells: readonly string[]) => void,
): Promise<void> {
  const parser = new Papa.Parser({ delimiter, newline })
  let line = skippedLines + 1
  let pending = ''
  let leftOver = 0

  function parse(more: boolean): void {
    try {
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
    } catch (error) {
      throw located(`Line ${line}`, error)
    }
  }

  let toSkip = skippedLines
  for await (const chunk of chunks) {
    pending += chunk.slice(chunk.split(newline, toSkip).reduce((sum, text) => sum + text.length + 1, 0))
    toSkip = 0
    // Trying a long unfinished row again only when it has doubled keeps the time linear.
    if (pending.length >= 2 * leftOver) parse(true)
  }
  parse(false)
}

/** Finds the header, and gives each data row to the function that `begin` returns. */
export async function readRows(
  { head = '', chunks }: Source<string>,
  begin: (header: Header, notation: Notation) => (cells: readonly string[]) => void,
): Promise<void> {
  const layout = layoutOf(head)
  let addRow: ((cells: readonly string[]) => void) | undefined
  let titles: readonly string[] = []
  let width = 0
  await parseRows(chunks, layout, (cells) => {
    if (!addRow) {
      const [header, notation] = headerOf((titles = cells), layout.delimiter)
      width = Math.max(...Object.values(header)) + 1
      addRow = begin(header, notation)
    } else if (cells.some((cell) => cell.trim() !== '') && !cells.every((cell, i) => cell === titles[i])) {
      if (cells.length < width || (cells.length > titles.length && cells.slice(titles.length).join('').trim())) {
        throw new InputError(`The row has ${plural(cells.length, 'field')}, but the header has ${titles.length}.`)
      }
      addRow(cells)
    }
  })
}
