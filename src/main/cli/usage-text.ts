import type { OpenRun } from '../../core/open-run.ts'
import { topKernelsTable } from '../../core/queries/statistics-table.ts'
import { largestInWords, memoryInWords, wallRows, wallTitle } from '../../core/queries/usage-tables.ts'
import type { Scope } from '../../core/trace/scope.ts'
import { formatNs, formatPercent, plural } from '../../core/units.ts'
import { colors } from './colors.ts'
import { table, wrap } from './text.ts'

const kernelsShown = 5
const devicesShown = 4

/** The parts of a hundredth or more, the largest first. */
export function wallText(open: OpenRun): string {
  const wall = open.wall()
  if (!wall || wall.totalNs === 0) return ''
  const parts = wallRows(wall)
    .filter(({ share }) => share >= 0.005)
    .sort((a, b) => b.ns - a.ns)
    .map(
      ({ title, ns, share, remark }) =>
        `${formatPercent(share)} ${title} (${formatNs(ns)}${remark ? `, ${remark}` : ''})`,
    )
  return wrap(`${wallTitle(wall)} ${formatNs(wall.totalNs)}: ${parts.join(', ')}.`)
}

/** Of a job, it tells of the rank that needs most. */
export function memoryText(open: OpenRun): string {
  const isJob = open.header.devices.some(({ rank }) => rank !== undefined)
  const memories = isJob ? open.memory().toSorted((a, b) => (b.peakBytes ?? 0) - (a.peakBytes ?? 0)) : open.memory()
  const lines = memories.slice(0, isJob ? 1 : devicesShown).map((memory) => {
    const largest = largestInWords(memory).slice(0, 2).join(', ')
    return wrap(
      `Memory${memories.length > 1 ? ` of ${memory.label}` : ''}: ${memoryInWords(memory).join(', ')}. Largest: ${largest}.`,
    )
  })
  const more = memories.length - lines.length
  return [
    ...lines,
    ...(more > 0 ? [`"stats --by memory" lists the allocations of ${plural(more, 'more device')} too.`] : []),
  ].join('\n')
}

export function kernelsText(open: OpenRun, scope: Scope): string {
  const statistics = open.statistics(scope, 'kernel', false)
  if (statistics.groups.length === 0) return ''
  const { title, columns, rows } = topKernelsTable(statistics, kernelsShown)
  const compilingNs = statistics.groups.reduce((sum, group) => sum + (group.compilingNs ?? 0), 0)
  const leftOut =
    compilingNs > 0
      ? [colors.dim(`Left out: about ${formatNs(compilingNs)} of compilation inside first launches.`)]
      : []
  return [table([{ ...columns[0], title }, ...columns.slice(1)], rows), ...leftOut].join('\n')
}
