import type { RunReader } from '../run-reader.ts'
import type { Scope } from '../trace/scope.ts'
import { builds, callsByFunction, callsBySite, regions } from './call-populations.ts'
import { durationsOf } from './durations.ts'
import { iterationStatistics } from './iteration-statistics.ts'
import { memoryStatistics } from './memory-statistics.ts'
import { commandsBySite, kernels, queues, transfers, type Population } from './populations.ts'
import { rankStatistics } from './rank-statistics.ts'
import { maxGroups, type Grouping, type Statistics } from './statistics-model.ts'

type Rows = Omit<Statistics, 'by'>
type RowsOf = (run: RunReader, scope: Scope, exact: boolean) => Rows

const timed =
  (populationOf: (run: RunReader, scope: Scope) => Population): RowsOf =>
  (run, scope, exact) =>
    durationsOf(run.source.header, populationOf(run, scope), scope, exact)

/** A line costs the time of its commands or that of its calls, whichever is more: a blocking call spans its command. */
const sites: RowsOf = (run, scope, exact) => {
  const [onHost, onDevice] = [callsBySite, commandsBySite].map((population) => timed(population)(run, scope, exact))
  const lines = Map.groupBy([...onHost.groups, ...onDevice.groups], ({ name }) => name)
  const commandGroups = new Set(onDevice.groups)
  const groups = [...lines.values()].map((both) => {
    const [host, device] = [false, true].map((wanted) => both.find((group) => commandGroups.has(group) === wanted))
    const costlier = device && device.totalNs > (host?.totalNs ?? -1) ? device : host!
    return { ...costlier, calls: host?.calls ?? [], hostNs: host?.totalNs ?? 0, deviceNs: device?.totalNs ?? 0 }
  })
  const sumNs = groups.reduce((sum, { totalNs }) => sum + totalNs, 0)
  const shown = groups.sort((a, b) => b.totalNs - a.totalNs).slice(0, maxGroups)
  return {
    groups: shown.map((group) => ({ ...group, share: group.totalNs / sumNs || 0 })),
    omitted: Math.max(onHost.groups.length + onHost.omitted - shown.length, 0),
    exact: onHost.exact && onDevice.exact,
  }
}

const rowsBy: Record<Grouping, RowsOf> = {
  kernel: timed(kernels),
  transfer: timed(transfers),
  queue: timed(queues),
  call: timed(callsByFunction),
  site: sites,
  build: timed(builds),
  memory: memoryStatistics,
  iteration: iterationStatistics,
  rank: rankStatistics,
  region: timed(regions),
}

/** Its memory follows the number of groups, not of commands. Unless `exact`, a large run's medians are rounded. */
export const statisticsOf = (run: RunReader, scope: Scope, by: Grouping, exact = true): Statistics => ({
  by,
  ...rowsBy[by](run, scope, exact),
})
