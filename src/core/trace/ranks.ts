import { formatCount } from '../units.ts'
import type { TraceHeader } from './header.ts'

const mostPartsNamed = 8

function listOfRanges(ranges: readonly (readonly [first: number, last: number])[]): string {
  const parts = ranges.flatMap(([first, last]) =>
    last - first > 1
      ? [{ text: `${first} to ${last}`, count: last - first + 1 }]
      : [...new Set([first, last])].map((rank) => ({ text: `${rank}`, count: 1 })),
  )
  const more = parts.slice(mostPartsNamed).reduce((sum, { count }) => sum + count, 0)
  const texts = [
    ...parts.slice(0, mostPartsNamed).map(({ text }) => text),
    ...(more > 0 ? [`${formatCount(more)} more`] : []),
  ]
  const list = texts.length > 1 ? `${texts.slice(0, -1).join(', ')} and ${texts.at(-1)}` : texts[0]
  return `${parts.length > 1 || parts[0].count > 1 ? 'ranks' : 'rank'} ${list}`
}

const ascending = (ranks: Iterable<number>) => [...new Set(ranks)].sort((a, b) => a - b)

/** Such as `rank 2` or `ranks 0, 1 and 4 to 9`. There must be at least one. */
export function rankList(ranks: Iterable<number>): string {
  const ranges: [number, number][] = []
  for (const rank of ascending(ranks)) {
    if (ranges.at(-1)?.[1] === rank - 1) ranges.at(-1)![1] = rank
    else ranges.push([rank, rank])
  }
  return listOfRanges(ranges)
}

/** Those that have a recorded process, ascending. */
export const recordedRanks = ({ processes }: Pick<TraceHeader, 'processes'>): number[] =>
  ascending(processes.flatMap(({ rank }) => rank ?? []))

/** Names the ranks that the launcher started and the run lacks. */
export function missingRanksNote(header: Pick<TraceHeader, 'processes'>): string | undefined {
  const total = header.processes.reduce((most, { rankCount = 0 }) => Math.max(most, rankCount), 0)
  const edges = [-1, ...recordedRanks(header), total]
  const gaps = edges
    .slice(1)
    .map((next, i) => [edges[i] + 1, next - 1] as const)
    .filter(([first, last]) => first <= last)
  if (gaps.length === 0) return undefined
  return `Of the job's ${formatCount(total)} ranks, the run is missing ${listOfRanges(gaps)}, from which no OpenCL call was recorded.`
}

export const hostsOfRanks = ({ processes }: Pick<TraceHeader, 'processes'>): Map<number | undefined, string | null> =>
  new Map(processes.map(({ rank, host }) => [rank, host ?? null]))

/** The indices of these devices or threads. Those of one rank, or of none, keep their order. */
export const inOrderOfRank = (items: readonly { readonly rank?: number }[]): number[] =>
  [...items.keys()].sort((a, b) => (items[a].rank ?? -1) - (items[b].rank ?? -1))
