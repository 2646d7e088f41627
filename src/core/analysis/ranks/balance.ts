import type { Balance, Job, RankSummary } from '../../run/job.ts'
import type { Breakdown, DeviceSummary } from '../../run/summary.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { hostsOfRanks, recordedRanks } from '../../trace/ranks.ts'
import { formatNs, formatPercent, plural } from '../../units.ts'
import type { NamedWork } from './work.ts'

/** A rank that is this close to the median is not to blame. */
const evenWithin = 0.05
/** Ranks that wait for each other end about together. One that ends this share of the span later has kept no step. */
const outOfStepFrom = 0.1

const waits: Partial<Record<keyof Breakdown, string>> = {
  setUpNs: 'set-up and compilation',
  tearDownNs: 'tear-down',
  hostBlockedNs: "the host's blocking calls",
  hostBusyNs: "the host's own code",
  unsubmittedNs: 'waiting for a flush',
  dependencyNs: 'waiting for another device',
  launchNs: 'waiting for the driver to start commands',
}

/** The lower one of two, so that one of two ranks can stand out. */
const medianOf = (values: readonly number[]): number => values.toSorted((a, b) => a - b)[(values.length - 1) >> 1]

const largest = <Item>(items: readonly Item[], valueOf: (item: Item) => number): Item =>
  items.reduce((best, item) => (valueOf(item) > valueOf(best) ? item : best))

interface Rank extends RankSummary {
  readonly work: ReadonlyMap<string, number>
}

function describeRank(rank: number, host: string | null, devices: DeviceSummary[], work: readonly NamedWork[]): Rank {
  const used = devices.filter(({ spanNs }) => spanNs > 0)
  const startNs = used.length > 0 ? Math.min(...used.map((device) => device.startNs)) : 0
  return {
    rank,
    host,
    verdict:
      devices.length > 0
        ? largest(devices, ({ computeNs, transferNs }) => computeNs + transferNs).verdict
        : 'not-applicable',
    commandCount: work.reduce((sum, { count }) => sum + count, 0),
    startNs,
    spanNs: Math.max(0, ...used.map((device) => device.startNs + device.spanNs - startNs)),
    workNs: work.reduce((sum, { totalNs }) => sum + totalNs, 0),
    estimated: work.some(({ estimated }) => estimated),
    devices,
    work: new Map(work.map(({ name, totalNs }) => [name, totalNs])),
  }
}

/** The kernel, transfer or wait in which a rank is furthest above the median. */
function largestExcess(slowest: Rank, ranks: readonly Rank[], withWaits: boolean): Balance['where'] {
  const excess = (nsOf: (rank: Rank) => number) => nsOf(slowest) - medianOf(ranks.map(nsOf))
  const idleIn = (part: keyof Breakdown) => (rank: Rank) =>
    Math.max(0, ...rank.devices.map(({ breakdown }) => breakdown[part]))
  const candidates = [
    ...slowest.work
      .keys()
      .map((name) => ({ type: 'work' as const, name, excessNs: excess(({ work }) => work.get(name) ?? 0) })),
    ...Object.entries(withWaits ? waits : {}).map(([part, name]) => ({
      type: 'wait' as const,
      name,
      excessNs: excess(idleIn(part as keyof Breakdown)),
    })),
  ].filter(({ excessNs }) => excessNs > 0)
  return candidates.length > 0 ? largest(candidates, ({ excessNs }) => excessNs) : null
}

function balanceOf(ranks: readonly Rank[]): { slowestRank: number; balance: Balance } {
  const endOf = ({ startNs, spanNs }: Rank) => startNs + spanNs
  const [endNs, spanNs, workNs] = [endOf, (rank: Rank) => rank.spanNs, (rank: Rank) => rank.workNs].map((of) =>
    medianOf(ranks.map(of)),
  )
  // A host's clock may be ahead, and a rank may start early. Neither makes it both end later and take longer.
  const lateNs = (rank: Rank) => Math.min(endOf(rank) - endNs, rank.spanNs - spanNs)
  const [last, busiest] = [largest(ranks, lateNs), largest(ranks, (rank) => rank.workNs)]
  const extraWorkNs = busiest.workNs - workNs
  const endsLast =
    lateNs(last) > (lateNs(last) > extraWorkNs ? evenWithin : outOfStepFrom) * spanNs && lateNs(last) > extraWorkNs / 4
  const [slowest, excessNs, medianNs] = endsLast ? [last, lateNs(last), spanNs] : [busiest, extraWorkNs, workNs]
  // A device that hardly works holds nobody up, whatever its share.
  const even = excessNs <= evenWithin * medianNs || excessNs <= 0.01 * spanNs
  const where = even ? null : largestExcess(slowest, ranks, endsLast)
  return { slowestRank: slowest.rank, balance: { by: endsLast ? 'end' : 'work', even, excessNs, medianNs, where } }
}

/** Undefined unless the run is of a job. `work` is what `workByRank` gave. */
export function jobOf(
  header: TraceHeader,
  devices: readonly DeviceSummary[],
  work: readonly NamedWork[][],
): Job | undefined {
  const hosts = hostsOfRanks(header)
  const byRank = Map.groupBy(devices, ({ device }) => header.devices[device].rank)
  if (work.length === 0) return undefined
  const ranks = recordedRanks(header).map((rank, at) =>
    describeRank(rank, hosts.get(rank)!, byRank.get(rank) ?? [], work[at]),
  )
  const working = ranks.filter(({ spanNs }) => spanNs > 0)
  return {
    ranks: ranks.map(({ work: _work, ...rank }) => rank),
    ...(working.length > 1 ? balanceOf(working) : { slowestRank: working.at(0)?.rank ?? null, balance: null }),
  }
}

export function balanceSentence({ ranks, slowestRank, balance }: Job): string | undefined {
  if (!balance) return undefined
  const { by, even, excessNs, medianNs, where } = balance
  const { host, workNs, estimated } = ranks.find(({ rank }) => rank === slowestRank)!
  const count = ranks.filter(({ spanNs }) => spanNs > 0).length
  const about = estimated ? 'about ' : ''
  if (even) {
    return `The ${plural(count, 'rank')} are in balance: the busiest device, rank ${slowestRank}'s, works for ${about}${formatNs(workNs)}, and the median one for ${formatNs(medianNs)}.`
  }
  const ratio = 1 + excessNs / medianNs
  const more =
    medianNs === 0 ? 'more than' : ratio >= 2 ? `${ratio.toFixed(1)} times` : `${formatPercent(ratio - 1)} more than`
  const how =
    by === 'end'
      ? `it ends ${formatNs(excessNs)} after the median rank`
      : `its device works for ${about}${formatNs(workNs)}, ${more} the median rank's`
  const name = where?.type === 'work' ? `"${where.name}"` : where?.name
  const place = where ? `, with ${formatNs(where.excessNs)} more in ${name}` : ''
  return `Rank ${slowestRank}${host ? ` on ${host}` : ''} is the slowest of ${count}: ${how}${place}.`
}
