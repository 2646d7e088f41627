import { workByRank } from '../analysis/ranks/work.ts'
import type { RunReader } from '../run-reader.ts'
import { hostsOfRanks, recordedRanks } from '../trace/ranks.ts'
import type { Scope } from '../trace/scope.ts'
import { plainGroup, type Statistics } from './statistics-model.ts'

export function rankStatistics({ source, remember }: RunReader, scope: Scope): Omit<Statistics, 'by'> {
  const work = workByRank(source, scope, remember).map((named) => named.toSorted((a, b) => b.totalNs - a.totalNs))
  const totals = work.map((named) => named.reduce((sum, { totalNs }) => sum + totalNs, 0))
  const sumNs = totals.reduce((sum, ns) => sum + ns, 0)
  const hosts = hostsOfRanks(source.header)
  const groups = recordedRanks(source.header).map((rank, at) => {
    const count = work[at].reduce((sum, one) => sum + one.count, 0)
    return {
      ...plainGroup(`rank ${rank}`, count, totals[at], totals[at] / sumNs || 0),
      rank,
      host: hosts.get(rank),
      estimated: work[at].some(({ estimated }) => estimated),
      costliest: work[at].at(0)?.name ?? null,
      costliestNs: work[at].at(0)?.totalNs ?? null,
    }
  })
  return { groups: groups.sort((a, b) => b.totalNs - a.totalNs), omitted: 0, exact: true }
}
