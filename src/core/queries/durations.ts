import type { Interval } from '../analysis/figures/figures.ts'
import type { TraceHeader } from '../trace/header.ts'
import { movesBytes } from '../trace/model.ts'
import type { Scope } from '../trace/scope.ts'
import { movedBytes } from './bandwidth.ts'
import { Distribution } from './distribution.ts'
import type { Block, Population } from './populations.ts'
import { maxGroups, plainGroup, type Group, type SizePoint, type Statistics } from './statistics-model.ts'

/** Up to this many durations, the second pass that makes medians exact is too quick to leave out. */
const alwaysExactUpTo = 500_000

const sizeClasses = 65

/** What one pass adds up, by group. */
class Totals {
  readonly timed: Uint32Array
  readonly untimed: Uint32Array
  readonly totalNs: Float64Array
  /** Of the part of the total that is estimated; NaN for a group that has none. */
  readonly errorNs: Float64Array
  readonly longest: Uint32Array
  readonly bytes: Float64Array
  readonly movingNs: Float64Array
  /** Only `maxGroups` groups get one. */
  readonly distributions: (Distribution | null)[]
  readonly #longestNs: Float64Array
  /** Count, bytes and time for each power of two of the size; null unless the groups are directions. */
  readonly #bySize: Float64Array | null
  readonly #header: TraceHeader
  readonly #range: Interval
  #spareDistributions = maxGroups

  /** `described` are the groups that get a distribution; by default, the first that occur. */
  constructor(
    header: TraceHeader,
    groups: number,
    range: Interval,
    bySize: boolean,
    described: readonly number[] = [],
  ) {
    ;[this.timed, this.untimed, this.longest] = [0, 1, 2].map(() => new Uint32Array(groups))
    ;[this.totalNs, this.bytes, this.movingNs] = [0, 1, 2].map(() => new Float64Array(groups))
    this.errorNs = new Float64Array(groups).fill(NaN)
    this.#longestNs = new Float64Array(groups).fill(-1)
    this.#bySize = bySize ? new Float64Array(groups * sizeClasses * 3) : null
    this.#header = header
    this.#range = range
    this.distributions = Array<Distribution | null>(groups).fill(null)
    for (const group of described) this.#newDistribution(group)
  }

  add({ first, members, groupOf, startNs, endNs, transfers, skipped }: Block): void {
    const estimates = skipped?.()
    const { startNs: fromNs, endNs: toNs } = this.#range
    for (let i = 0; i < members.length; i++) {
      const row = members[i]
      const group = groupOf[row]
      const ns = endNs[row] - startNs[row]
      if (!(ns >= 0)) {
        this.untimed[group]++
        if (!estimates?.ns[row]) continue
        this.totalNs[group] += estimates.ns[row]
        this.errorNs[group] = (this.errorNs[group] || 0) + estimates.errorNs[row]
        const bytes = transfers && movesBytes(transfers.kind[row]) ? transfers.bytes[row] : 0
        if (bytes > 0) this.#addTransfer(group, bytes, estimates.ns[row], estimates.ns[row])
        continue
      }
      const insideNs = Math.max(Math.min(endNs[row], toNs) - Math.max(startNs[row], fromNs), 0)
      this.timed[group]++
      this.totalNs[group] += insideNs
      ;(this.distributions[group] ?? this.#newDistribution(group))?.add(ns)
      if (ns > this.#longestNs[group]) {
        this.#longestNs[group] = ns
        this.longest[group] = first + row
      }
      const moved = transfers ? movedBytes(this.#header, transfers, row) : 0
      if (moved > 0) this.#addTransfer(group, moved, ns, insideNs)
    }
  }

  /** One point for each power of two. */
  bandwidthBySize(group: number): SizePoint[] {
    const sums = this.#bySize
    if (!sums) return []
    return Array.from({ length: sizeClasses }, (_, size) => sums.subarray((group * sizeClasses + size) * 3))
      .filter(([count]) => count > 0)
      .map(([count, bytes, ns]) => ({ bytes: Math.round(bytes / count), count, bandwidth: bytes / ns }))
  }

  #newDistribution(group: number): Distribution | null {
    if (this.#spareDistributions === 0) return null
    this.#spareDistributions--
    return (this.distributions[group] = new Distribution())
  }

  #addTransfer(group: number, bytes: number, ns: number, insideNs: number): void {
    this.bytes[group] += insideNs === ns ? bytes : (bytes * insideNs) / ns
    this.movingNs[group] += insideNs
    if (!this.#bySize) return
    const at = (group * sizeClasses + Math.round(Math.log2(bytes))) * 3
    this.#bySize[at]++
    this.#bySize[at + 1] += bytes
    this.#bySize[at + 2] += ns
  }
}

function refine({ members, groupOf, startNs, endNs }: Block, distributions: Totals['distributions']): void {
  for (let i = 0; i < members.length; i++) {
    const ns = endNs[members[i]] - startNs[members[i]]
    if (ns >= 0) distributions[groupOf[members[i]]]?.refine(ns)
  }
}

/** One pass, or two if it is to be `exact` or is small. Its memory follows the number of groups, not of commands. */
export function durationsOf(
  header: TraceHeader,
  population: Population,
  scope: Scope,
  exact: boolean,
): Omit<Statistics, 'by'> {
  const range =
    scope.type === 'range'
      ? { startNs: Math.round(scope.startNs), endNs: Math.round(scope.endNs) }
      : { startNs: -Infinity, endNs: Infinity }
  const addUp = (described?: readonly number[]) => {
    const totals = new Totals(header, population.groupCount, range, population.bySize ?? false, described)
    for (const block of population.blocks()) {
      totals.add(block)
      if (!described) population.observe?.(block)
    }
    return totals
  }
  const first = addUp()
  const present = [...first.timed.keys()]
    .filter((group) => first.timed[group] + first.untimed[group] > 0)
    .sort((a, b) => first.totalNs[b] - first.totalNs[a])
  const shown = present.slice(0, maxGroups)
  const totals = present.length > maxGroups ? addUp(shown) : first
  exact ||= shown.reduce((count, group) => count + totals.timed[group], 0) <= alwaysExactUpTo
  if (exact) for (const block of population.blocks()) refine(block, totals.distributions)
  const sumNs = totals.totalNs.reduce((sum, ns) => sum + ns, 0)
  const groups = shown.map((group) => describeGroup(population, totals, group, sumNs))
  return { groups, omitted: present.length - shown.length, exact }
}

function describeGroup(population: Population, totals: Totals, group: number, sumNs: number): Group {
  const totalNs = Math.round(totals.totalNs[group])
  const errorNs = Math.round(totals.errorNs[group])
  const counted = {
    ...plainGroup('', totals.timed[group] + totals.untimed[group], totalNs, totalNs / sumNs || 0),
    ...population.describe(group),
    untimed: totals.untimed[group],
    ...(errorNs >= 0 && { errorNs }),
    bytes: Math.round(totals.bytes[group]) || null,
    bandwidth: totals.bytes[group] / totals.movingNs[group] || null,
    bySize: totals.bandwidthBySize(group),
  }
  const spread = totals.distributions[group]?.describe()
  if (!spread) return counted
  const { quartilesNs, ...rest } = spread
  const [lower, median, upper] = quartilesNs
  const longest = population.commandOf(totals.longest[group])
  return { ...counted, ...rest, medianNs: Math.round(median), spreadNs: Math.round(upper - lower), longest }
}
