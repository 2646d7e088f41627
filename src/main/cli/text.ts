import { plain, plainLine } from '../../core/text.ts'
import { colors } from './colors.ts'
import { destination } from './destination.ts'

export const terminalWidth = (): number => Math.min(Math.max(destination().columns || 100, 60), 120)

/** Not between a number and its unit. */
const breakableSpace = / +(?!(?:[nµm]?s|[kKMGT]?i?B)\b)/.source

/** Breaks a paragraph at spaces for a terminal. Piped output keeps one line a paragraph, for `grep`. */
export function wrap(text: string, indent = ''): string {
  const lines = new RegExp(`(\\S.{0,${terminalWidth() - indent.length - 2}}|\\S+)(?:${breakableSpace}|$)`, 'gm')
  const broken = destination().isTTY
    ? plain(text)
        .replace(lines, '$1\n')
        .replace(/\n(\n|$)/g, '$1')
    : plain(text)
  return broken.replace(/^/gm, indent)
}

/** Aligned columns under a dim heading. `numeric` columns align to the right. */
export function table(
  columns: readonly { title: string; numeric?: boolean }[],
  rows: readonly (readonly string[])[],
): string {
  const lines = [columns.map(({ title }) => title), ...rows.map((row) => row.map((cell) => plainLine(cell)))]
  const widths = columns.map((_, i) => lines.reduce((widest, line) => Math.max(widest, line[i].length), 0))
  const [heading, ...body] = lines.map((line) =>
    line
      .map((cell, i) => (columns[i].numeric ? cell.padStart(widths[i]) : cell.padEnd(widths[i])))
      .join('  ')
      .trimEnd(),
  )
  return [colors.dim(heading), ...body].join('\n')
}
