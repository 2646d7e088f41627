import type { Job, RankSummary } from '../run/job.ts'
import { formatCount, formatNs } from '../units.ts'
import { noValue, textTable, type TextColumn, type TextTable } from './text-table.ts'

/** The slowest first, then by their work. */
export const slowestFirst = ({ ranks, slowestRank }: Pick<Job, 'ranks' | 'slowestRank'>): RankSummary[] =>
  ranks.toSorted((a, b) => Number(b.rank === slowestRank) - Number(a.rank === slowestRank) || b.workNs - a.workNs)

const time = (title: string, value: (rank: RankSummary) => number): TextColumn<RankSummary> => ({
  title,
  numeric: true,
  text: (rank) => (rank.spanNs > 0 ? formatNs(value(rank)) : noValue),
})

const ofDevices = (title: string, figure: 'computeNs' | 'transferNs' | 'idleNs') =>
  time(title, ({ devices }) => devices.reduce((sum, device) => sum + device[figure], 0))

export function rankTable(job: Pick<Job, 'ranks' | 'slowestRank'>, most = Infinity): TextTable {
  const { length } = job.ranks
  const idle = ofDevices('Idle', 'idleNs')
  const columns: TextColumn<RankSummary>[] = [
    { title: 'Rank', numeric: true, text: ({ rank }) => String(rank) },
    { title: 'Host', text: ({ host }) => host ?? noValue },
    { title: 'Commands', numeric: true, text: ({ commandCount }) => formatCount(commandCount) },
    { title: 'Work', numeric: true, text: ({ workNs, estimated }) => `${estimated ? '~' : ''}${formatNs(workNs)}` },
    ofDevices('Compute', 'computeNs'),
    ofDevices('Transfer', 'transferNs'),
    { ...idle, text: (rank) => (rank.devices.some(({ missing }) => missing) ? noValue : idle.text(rank)) },
    time('Span', ({ spanNs }) => spanNs),
    { title: 'Verdict', text: ({ verdict }) => verdict },
  ]
  const title = length > most ? `The slowest ${most} of ${formatCount(length)} ranks` : 'Ranks, the slowest first'
  return textTable(title, columns, slowestFirst(job).slice(0, most))
}
