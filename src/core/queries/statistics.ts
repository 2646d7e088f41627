import type { Trace } from '../trace/model.ts'
import type { Scope } from '../trace/scope.ts'
import { histogramOf, jitteredPlace, quartilesOf } from './distribution.ts'
import { populationOf, type Population } from './populations.ts'
import type { Group, Grouping, SizePoint, Statistics } from './statistics-model.ts'

/** A generated program, or another tool's trace, can give every command a name of its own. */
export const maxGroups = 2000

/** Up to this many commands an exact answer is quick too. */
const quickCommands = 500_000
/** Its median is off by less than one percentile, 99 times in 100. */
const quickSample = 20_000

const blockSize = 8192

/** By group. */
type Totals = Record<'timed' | 'untimed' | 'longest', Uint32Array> &
  Record<'totalNs' | 'minNs' | 'maxNs' | 'bytes' | 'movingNs', Float64Array>

/** Takes the distribution of a group of more than `sampleSize` from that many of its members. */
export function statisticsOf(trace: Trace, scope: Scope, by: Grouping, sampleSize = Infinity): Statistics {
  const population = populationOf(trace, scope, by)
  const totals = addUp(population)
  const present = [...totals.timed.keys()]
    .filter((group) => totals.timed[group] + totals.untimed[group] > 0)
    .sort((a, b) => totals.totalNs[b] - totals.totalNs[a])
  const shown = present.slice(0, maxGroups)
  const samples = sampleRows(population, totals, shown, sampleSize)
  return {
    by,
    groups: shown.map((group, place) => ({
      ...describeGroup(population, totals, group, samples[place]),
      bySize: by === 'transfer' ? bandwidthBySize(population, samples[place], totals.timed[group]) : [],
    })),
    omitted: present.length - shown.length,
    exact: shown.every((group) => totals.timed[group] <= sampleSize),
  }
}

/** A first answer for the window, from samples if the run is large. */
export function quickStatisticsOf(trace: Trace, scope: Scope, by: Grouping): Statistics {
  return statisticsOf(trace, scope, by, trace.commands.length > quickCommands ? quickSample : Infinity)
}

/** Also drops untimed rows from `members`. */
function addUp(population: Population): Totals {
  const counts = () => new Uint32Array(population.groupCount)
  const sums = () => new Float64Array(population.groupCount)
  const totals = {
    timed: counts(),
    untimed: counts(),
    longest: counts(),
    totalNs: sums(),
    minNs: sums().fill(Infinity),
    maxNs: sums().fill(-1),
    bytes: sums(),
    movingNs: sums(),
  }
  // In blocks: the engine optimises a function that is called often far better than one long loop.
  const { length } = population.members
  for (let from = 0; from < length; from += blockSize)
    addBlock(population, totals, from, Math.min(from + blockSize, length))
  return totals
}

function addBlock(
  { members, groupOf, startNs, endNs, movedBytes }: Population,
  totals: Totals,
  from: number,
  to: number,
): void {
  const { timed, untimed, longest, totalNs, minNs, maxNs, bytes, movingNs } = totals
  for (let row = from; row < to; row++) {
    if (members[row] === 0) continue
    const group = groupOf[row]
    const ns = endNs[row] - startNs[row]
    if (!(ns >= 0)) {
      untimed[group]++
      members[row] = 0
      continue
    }
    timed[group]++
    totalNs[group] += ns
    if (ns < minNs[group]) minNs[group] = ns
    if (ns > maxNs[group]) {
      maxNs[group] = ns
      longest[group] = row
    }
    if (movedBytes === null) continue
    const moved = movedBytes.of(row)
    if (moved > 0) {
      bytes[group] += moved
      movingNs[group] += ns
    }
  }
}

/** The timed rows of each of `groups`, or an even sample of them. */
function sampleRows(population: Population, { timed }: Totals, groups: readonly number[], sampleSize: number) {
  const { members, groupOf, groupCount } = population
  const [next, first, seen] = Array.from({ length: 3 }, () => new Uint32Array(groupCount))
  const wanted = new Int32Array(groupCount).fill(-1)
  const sizeOf = (group: number) => Math.min(timed[group], sampleSize)
  let total = 0
  for (const group of groups) {
    first[group] = next[group] = total
    wanted[group] = 0
    total += sizeOf(group)
  }
  const rows = new Uint32Array(total)
  for (let row = 0; row < members.length; row++) {
    if (members[row] === 0) continue
    const group = groupOf[row]
    if (seen[group]++ !== wanted[group]) continue
    rows[next[group]++] = row
    const taken = next[group] - first[group]
    wanted[group] = timed[group] <= sampleSize ? taken : jitteredPlace(taken, sampleSize, timed[group])
  }
  return groups.map((group) => rows.subarray(first[group], next[group]))
}

function describeGroup(
  population: Population,
  totals: Totals,
  group: number,
  rows: Uint32Array,
): Omit<Group, 'bySize'> {
  const counted = {
    ...population.describe(group),
    count: totals.timed[group] + totals.untimed[group],
    untimed: totals.untimed[group],
    totalNs: totals.totalNs[group],
    bytes: totals.bytes[group] || null,
    bandwidth: totals.bytes[group] / totals.movingNs[group] || null,
  }
  if (rows.length === 0) {
    const histogram = { edgesNs: [], counts: [] }
    return { ...counted, minNs: null, medianNs: null, maxNs: null, spreadNs: null, longest: null, histogram }
  }
  const { startNs, endNs } = population
  const durations = new Float64Array(rows.length)
  for (let i = 0; i < rows.length; i++) durations[i] = endNs[rows[i]] - startNs[rows[i]]
  const [minNs, maxNs] = [totals.minNs[group], totals.maxNs[group]]
  const [lower, median, upper] = quartilesOf(durations)
  return {
    ...counted,
    minNs,
    medianNs: Math.round(median),
    maxNs,
    spreadNs: Math.round(upper - lower),
    longest: population.commandOf(totals.longest[group]),
    histogram: histogramOf(durations, totals.timed[group], minNs, maxNs),
  }
}

/** One point for each power of two. */
function bandwidthBySize({ startNs, endNs, movedBytes }: Population, rows: Uint32Array, timed: number): SizePoint[] {
  const [counts, bytes, ns] = Array.from({ length: 3 }, () => new Float64Array(65))
  for (let i = 0; movedBytes && i < rows.length; i++) {
    const moved = movedBytes.of(rows[i])
    if (moved === 0) continue
    const size = Math.round(Math.log2(moved))
    counts[size]++
    bytes[size] += moved
    ns[size] += endNs[rows[i]] - startNs[rows[i]]
  }
  return [...counts.keys()]
    .filter((size) => counts[size] > 0)
    .map((size) => ({
      bytes: Math.round(bytes[size] / counts[size]),
      count: Math.round((counts[size] * timed) / rows.length),
      bandwidth: bytes[size] / ns[size],
    }))
}
