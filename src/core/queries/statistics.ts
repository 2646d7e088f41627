import { groupRows } from '../columns/order.ts'
import type { Trace } from '../trace/model.ts'
import type { Scope } from '../trace/scope.ts'
import { histogramOf, quartilesOf } from './distribution.ts'
import { populationOf, type Block, type Population } from './populations.ts'
import type { Group, Grouping, SizePoint, Statistics } from './statistics-model.ts'

/** A generated program, or another tool's trace, can give every command a name of its own. */
export const maxGroups = 2000

/** Up to this many commands an exact answer is quick too. */
const quickCommands = 500_000
/** Its median is off by less than one percentile, 99 times in 100. */
const quickSample = 20_000

const stride = 4096

/** By group. */
type Totals = Record<'timed' | 'untimed' | 'longest', Uint32Array> &
  Record<'totalNs' | 'minNs' | 'maxNs' | 'bytes' | 'movingNs', Float64Array>

/**
 * Members that may end up in their group's sample. Each draws a number below 1, and stays if that, times the size of
 * its group, is under the size of a sample. So one pass is enough: a member that fails early would fail at the end.
 */
interface Candidates {
  readonly sampleSize: number
  length: number
  readonly group: Uint32Array
  readonly ns: Float64Array
  /** Its place in its group, and the bytes it moved. Each is null where it is not needed. */
  readonly ordinal: Uint32Array | null
  readonly moved: Float64Array | null
}

/** Multiples of the golden ratio spread evenly, and do not fall in step with a program's loop. */
const drawOf = (ordinal: number): number => (Math.imul(ordinal, 0x9e3779b9 | 0) >>> 2) / 0x40000000

/** Takes the distribution of a group of more than `sampleSize` from about that many of its members. */
export function statisticsOf(trace: Trace, scope: Scope, by: Grouping, sampleSize = Infinity): Statistics {
  const population = populationOf(trace, scope, by)
  const { rowCount } = population
  // Room that stays unused costs no memory.
  const candidates = {
    sampleSize,
    length: 0,
    group: new Uint32Array(rowCount),
    ns: new Float64Array(rowCount),
    ordinal: sampleSize < rowCount ? new Uint32Array(rowCount) : null,
    moved: by === 'transfer' ? new Float64Array(rowCount) : null,
  }
  const totals = addUp(population, candidates)
  const present = [...totals.timed.keys()]
    .filter((group) => totals.timed[group] + totals.untimed[group] > 0)
    .sort((a, b) => totals.totalNs[b] - totals.totalNs[a])
  const shown = present.slice(0, maxGroups)
  const samples = samplesOf(candidates, totals, shown)
  return {
    by,
    groups: shown.map((group, place) => ({
      ...describeGroup(population, totals, group, candidates.ns, samples[place]),
      bySize: bandwidthBySize(candidates, samples[place], totals.timed[group]),
    })),
    omitted: present.length - shown.length,
    exact: shown.every((group) => totals.timed[group] <= sampleSize),
  }
}

/** A first answer for the window, from samples if the run is large. */
export function quickStatisticsOf(trace: Trace, scope: Scope, by: Grouping): Statistics {
  return statisticsOf(trace, scope, by, trace.commands.length > quickCommands ? quickSample : Infinity)
}

function addUp(population: Population, candidates: Candidates): Totals {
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
  for (const block of population.blocks) {
    // The engine optimises a function that is called often far better than one long loop.
    for (let from = 0; from < block.members.length; from += stride) {
      addRows(block, block.members.subarray(from, from + stride), totals, candidates)
    }
  }
  return totals
}

function addRows(
  { first, groupOf, startNs, endNs, movedBytes }: Block,
  members: Uint32Array,
  totals: Totals,
  candidates: Candidates,
): void {
  const { timed, untimed, longest, totalNs, minNs, maxNs, bytes, movingNs } = totals
  const { sampleSize } = candidates
  for (let i = 0; i < members.length; i++) {
    const row = members[i]
    const group = groupOf[row]
    const ns = endNs[row] - startNs[row]
    if (!(ns >= 0)) {
      untimed[group]++
      continue
    }
    const ordinal = timed[group]++
    totalNs[group] += ns
    if (ns < minNs[group]) minNs[group] = ns
    if (ns > maxNs[group]) {
      maxNs[group] = ns
      longest[group] = first + row
    }
    const moved = movedBytes === null ? 0 : movedBytes.of(row)
    if (moved > 0) {
      bytes[group] += moved
      movingNs[group] += ns
    }
    if (drawOf(ordinal) * ordinal >= sampleSize) continue
    const at = candidates.length++
    candidates.group[at] = group
    candidates.ns[at] = ns
    if (candidates.ordinal) candidates.ordinal[at] = ordinal
    if (candidates.moved) candidates.moved[at] = moved
  }
}

/** For each of `groups`, its candidates that stay: at least one, if it has any. */
function samplesOf({ sampleSize, length, group, ordinal }: Candidates, { timed }: Totals, groups: readonly number[]) {
  const placeOf = new Int32Array(timed.length).fill(-1)
  groups.forEach((each, place) => (placeOf[each] = place))
  return groupRows(length, groups.length, (row) =>
    !ordinal || drawOf(ordinal[row]) * timed[group[row]] < sampleSize ? placeOf[group[row]] : -1,
  )
}

function describeGroup(
  population: Population,
  totals: Totals,
  group: number,
  ns: Float64Array,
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
  const durations = new Float64Array(rows.length)
  for (let i = 0; i < rows.length; i++) durations[i] = ns[rows[i]]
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
function bandwidthBySize(candidates: Candidates, rows: Uint32Array, timed: number): SizePoint[] {
  if (!candidates.moved) return []
  const [counts, bytes, ns] = Array.from({ length: 3 }, () => new Float64Array(65))
  for (let i = 0; i < rows.length; i++) {
    const moved = candidates.moved[rows[i]]
    if (moved === 0) continue
    const size = Math.round(Math.log2(moved))
    counts[size]++
    bytes[size] += moved
    ns[size] += candidates.ns[rows[i]]
  }
  return [...counts.keys()]
    .filter((size) => counts[size] > 0)
    .map((size) => ({
      bytes: Math.round(bytes[size] / counts[size]),
      count: Math.round((counts[size] * timed) / rows.length),
      bandwidth: bytes[size] / ns[size],
    }))
}
