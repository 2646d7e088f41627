import Papa from 'papaparse'
import type { Group, Statistics } from '../../core/queries/statistics-model.ts'
import { buildLogsOf, groupingTitles, statisticsTable } from '../../core/queries/statistics-table.ts'
import type { Run } from '../../core/run/model.ts'
import { describeScope, isNamed, type Scope } from '../../core/trace/scope.ts'
import { formatNs } from '../../core/units.ts'
import { colors } from './colors.ts'
import { table } from './text.ts'
import { plain } from '../../core/text.ts'

/** Without what only the window's plots need. */
function rowOf({ direction: _direction, search: _search, histogram: _histogram, bySize: _bySize, ...row }: Group) {
  return {
    ...row,
    ...(row.launches && { launches: row.launches.map(({ global, local, count }) => ({ global, local, count })) }),
  }
}

/** One value in each cell: a kernel's costliest launch size and its limits get columns, and lists are joined. */
function flatRowOf(group: Group): object {
  const { launches, otherLaunches: _other, limits, kernels, calls, ...row } = rowOf(group)
  const [global, local] = [launches?.at(0)?.global, launches?.at(0)?.local].map((size) => size?.join('x'))
  return {
    ...row,
    ...(launches && { global, local, ...limits }),
    ...(kernels && { kernels: kernels.join(';') }),
    ...(calls && { calls: calls.join(';') }),
  }
}

export function statisticsDocument({ id, status }: Run, { by, groups, omitted }: Statistics): object {
  return { id, status, by, rows: groups.map(rowOf), omitted }
}

export function statisticsCsv({ groups }: Statistics): string {
  const rows = groups.map(flatRowOf)
  const fields = [...new Set(['name', 'count', 'totalNs', ...rows.flatMap(Object.keys)])]
  return `${Papa.unparse({ fields, data: rows }, { newline: '\n', escapeFormulae: true }).trimEnd()}\n`
}

function scopeWords(scope: Scope | null): string {
  if (scope?.type === 'range') return `a range of ${formatNs(scope.endNs - scope.startNs)}`
  return scope && isNamed(scope) ? describeScope(scope) : 'the whole run'
}

export function statisticsText(run: Run, scope: Scope | null, statistics: Statistics): string {
  const where = plain(`${scopeWords(scope)}${run.status === 'recording' ? ', so far' : ''}`)
  if (statistics.groups.length === 0) return `${groupingTitles[statistics.by].nothing} in ${where}.`
  const { title, columns, rows } = statisticsTable(statistics)
  const logs = buildLogsOf(statistics).map((each) => `${colors.bold(plain(each.title))}\n${plain(each.log)}`)
  return [
    `${colors.bold(title)} ${colors.dim(`of run ${run.id}, in ${where}`)}\n${table(columns, rows)}`,
    ...logs,
  ].join('\n\n')
}
