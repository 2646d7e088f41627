// A region is given in one of two ways. A workload or a file lists each of its stretches in the header. A captured program
// may open millions of NVTX ranges, so those are rows of `ranges`, the header has one entry for each name, and each
// command knows which names were open on its thread.
import type { Region, TraceHeader } from './header.ts'
import { none } from './model.ts'
import { scan, type TraceSource } from './source.ts'

interface NamedScope {
  readonly type: string
  readonly name: string
}

/** By region set: 1 if one of its names passes. Null if no set has such a name. */
export function setsWithName(
  { regionSets = [], strings }: TraceHeader,
  passes: (name: string) => boolean,
): Uint8Array | null {
  const judged: boolean[] = []
  const holds = Uint8Array.from(regionSets, (set) => +set.some((name) => (judged[name] ??= passes(strings[name]))))
  return holds.includes(1) ? holds : null
}

export const consistsOfRanges = ({ regions }: TraceHeader, scope: NamedScope): boolean =>
  scope.type === 'region' && regions.some(({ name, rangeCount }) => name === scope.name && rangeCount !== undefined)

/** By region set: 1 if its commands are in the scope. Null for a scope that holds every command of its stretches. */
export function setsInScope(header: TraceHeader, scope: NamedScope): Uint8Array | null {
  if (!consistsOfRanges(header, scope)) return null
  return setsWithName(header, (name) => name === scope.name) ?? new Uint8Array(0)
}

/** For each of the commands `[first, end)`: the region of the innermost NVTX range that holds it, or `none`. */
export function innermostRanges(source: TraceSource, first: number, end: number): Int32Array {
  const { regions, regionSets, strings } = source.header
  if (!regionSets) return new Int32Array(end - first).fill(none)
  const named = new Map(regions.map(({ name }, index) => [name, index]))
  const ofSet = regionSets.map((set) => named.get(strings[set.at(-1)!]) ?? none)
  return new Int32Array(source.load('commands', ['regionSet'], first, end).regionSet).map((set) => ofSet[set])
}

export interface RegionStretch extends Omit<Region, 'measured'> {
  /** A moment that the program named. It holds nothing, and is no scope. */
  readonly mark: boolean
}

/** Every single stretch of every region, and the marks, in no particular order. */
export function* regionStretches(source: TraceSource): Generator<RegionStretch> {
  const { regions, strings, endNs: lastNs } = source.header
  for (const region of regions) if (region.rangeCount === undefined) yield { ...region, mark: false }
  const columns = ['name', 'thread', 'mark', 'startNs', 'endNs', 'firstCommand', 'endCommand'] as const
  for (const rows of scan(source, 'ranges', columns)) {
    for (let row = 0; row < rows.length; row++) {
      yield {
        name: strings[rows.name[row]],
        thread: rows.thread[row],
        mark: rows.mark[row] === 1,
        startNs: rows.startNs[row],
        endNs: rows.endNs[row] >= 0 ? rows.endNs[row] : lastNs,
        firstCommand: rows.firstCommand[row],
        endCommand: rows.endCommand[row],
      }
    }
  }
}
