import colors from 'picocolors'
import Papa from 'papaparse'
import type { Group, Statistics } from '../../core/queries/statistics-model.ts'
import { nothingIn, statisticsTable } from '../../core/queries/statistics-table.ts'
import type { Run } from '../../core/run/model.ts'
import { describeScope, isNamed, type Scope } from '../../core/trace/scope.ts'
import { formatNs } from '../../core/units.ts'
import { plain, table } from './text.ts'

/** Without what only the window's plots need. */
const rowOf = ({ direction: _direction, search: _search, histogram: _histogram, bySize: _bySize, ...row }: Group) => row

export function statisticsDocument({ id, status }: Run, { by, groups, omitted }: Statistics): object {
  return { id, status, by, rows: groups.map(rowOf), omitted }
}

export function statisticsCsv({ groups }: Statistics): string {
  const rows = groups.map(rowOf)
  const fields = [...new Set(['name', 'count', 'totalNs', ...rows.flatMap(Object.keys)])]
  return `${Papa.unparse({ fields, data: rows }, { newline: '\n', escapeFormulae: true }).trimEnd()}\n`
}

function scopeWords(scope: Scope | null): string {
  if (scope?.type === 'range') return `a range of ${formatNs(scope.endNs - scope.startNs)}`
  return scope && isNamed(scope) ? describeScope(scope) : 'the whole run'
}

export function statisticsText(run: Run, scope: Scope | null, statistics: Statistics): string {
  const where = plain(`${scopeWords(scope)}${run.status === 'recording' ? ', so far' : ''}`)
  if (statistics.groups.length === 0) return `${nothingIn(statistics.by)} in ${where}.`
  const { title, columns, rows } = statisticsTable(statistics)
  return `${colors.bold(title)} ${colors.dim(`of run ${run.id}, in ${where}`)}\n${table(columns, rows)}`
}
