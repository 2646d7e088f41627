import { allocationsOf, knowsReleases, type Allocation } from '../analysis/usage/allocations.ts'
import { boundsOf } from '../analysis/usage/call-scope.ts'
import { Lines } from '../analysis/usage/lines.ts'
import { LiveBytes } from '../analysis/usage/live-bytes.ts'
import type { RunReader } from '../run-reader.ts'
import { MemoryType } from '../trace/model.ts'
import type { Scope } from '../trace/scope.ts'
import { maxGroups, plainGroup, type Statistics } from './statistics-model.ts'

const typeNames = Object.keys(MemoryType)

/** The allocations of one type and name that one line made. */
class Tally {
  readonly live = new LiveBytes()
  readonly first: Allocation
  count = 0
  totalNs = 0
  readonly sizes = { largestBytes: 0, uploadedBytes: 0 }

  constructor(first: Allocation) {
    this.first = first
  }

  add(allocation: Allocation, madeInScope: boolean): void {
    this.live.add(allocation)
    this.count++
    this.sizes.largestBytes = Math.max(this.sizes.largestBytes, allocation.bytes)
    if (!madeInScope) return
    this.totalNs += allocation.creatingNs + allocation.releasingNs
    this.sizes.uploadedBytes += allocation.uploadedBytes
  }
}

/** The memory that was alive at some time in the scope, by the line that made it. The highest peak comes first. */
export function memoryStatistics({ source }: RunReader, scope: Scope): Omit<Statistics, 'by'> {
  const { header } = source
  const { startNs, endNs } = boundsOf(header, scope)
  const lines = new Lines(header)
  const tallies = new Map<number, Tally>()
  for (const allocation of allocationsOf(source)) {
    const { name, site, type, createdNs, releasedNs } = allocation
    if (createdNs > endNs || releasedNs < startNs) continue
    const key = (name * lines.count + lines.of(site)) * typeNames.length + type
    if (!tallies.has(key)) tallies.set(key, new Tally(allocation))
    tallies.get(key)!.add(allocation, createdNs >= startNs)
  }
  const ranked = [...tallies.values()].sort((a, b) => b.live.peakBytes - a.live.peakBytes)
  const sumBytes = ranked.reduce((sum, { live }) => sum + live.peakBytes, 0)
  const releasesAreKnown = knowsReleases(header)
  const groups = ranked.slice(0, maxGroups).map(({ first, live, count, totalNs, sizes }) => {
    live.finish()
    const line = lines.of(first.site)
    const { name: place, function: inFunction } = lines.describe(line)
    return {
      ...plainGroup(header.strings[first.name] || place, count, totalNs, live.peakBytes / sumBytes),
      type: typeNames[first.type],
      site: lines.title(line),
      function: inFunction,
      peakBytes: releasesAreKnown ? live.peakBytes : null,
      unreleasedBytes: releasesAreKnown ? live.bytes : null,
      ...sizes,
    }
  })
  return { groups, omitted: ranked.length - groups.length, exact: true }
}
