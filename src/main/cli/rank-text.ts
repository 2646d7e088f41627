import { rankTable } from '../../core/queries/rank-table.ts'
import type { Summary } from '../../core/run/summary.ts'
import { colors } from './colors.ts'
import { table } from './text.ts'

const ranksShown = 8

/** Empty unless the run is of a job. */
export function ranksText({ ranks, slowestRank = null }: Summary): string {
  if (!ranks) return ''
  const { title, columns, rows } = rankTable({ ranks, slowestRank }, ranksShown)
  const rest = ranks.length > ranksShown ? [colors.dim(`${title}; "stats --by rank" lists all.`)] : []
  return [table(columns, rows), ...rest].join('\n')
}
