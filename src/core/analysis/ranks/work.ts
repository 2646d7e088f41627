import type { Remember } from '../../byte-cache.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { isWork, Kind, Timing } from '../../trace/model.ts'
import { recordedRanks } from '../../trace/ranks.ts'
import type { Scope } from '../../trace/scope.ts'
import type { TraceSource } from '../../trace/source.ts'
import { queuesWith } from '../device/traits.ts'
import { commandsOfScope } from '../figures/scope-commands.ts'

/** One rank's kernels or transfers of one name. */
export interface NamedWork {
  readonly name: string
  readonly count: number
  /** Their durations added up. Those that the recorder left untimed count with the mean of the others. */
  readonly totalNs: number
  readonly estimated: boolean
}

class Sum {
  timed = 0
  skipped = 0
  timedNs = 0
  /** Of a launch in which the driver may have compiled the kernel, which is no work of the rank's. */
  firstNs = NaN

  describe(name: string): NamedWork {
    const count = this.timed + this.skipped
    const leavesFirstOut = this.timed > 1 && this.firstNs > this.timedNs / this.timed
    const meanNs = leavesFirstOut ? (this.timedNs - this.firstNs) / (this.timed - 1) : this.timedNs / this.timed || 0
    return { name, count, totalNs: Math.round(count * meanNs), estimated: this.skipped > 0 }
  }
}

/** By queue: the place of its rank among `ranks`, or -1. */
export function rankPlacesOfQueues({ queues, processes }: TraceHeader, ranks: readonly number[]): Int32Array {
  const places = new Map<number | undefined, number>(ranks.map((rank, place) => [rank, place]))
  return Int32Array.from(queues, ({ process }) => places.get(processes[process].rank) ?? -1)
}

/** For each of the `recordedRanks`, what its devices ran in a scope. Commands that cross a range's edge count whole. */
export function workByRank(source: TraceSource, scope: Scope, remember: Remember): NamedWork[][] {
  const ranks = recordedRanks(source.header)
  if (ranks.length === 0) return []
  const compute = () => addUp(source, ranks, scope, remember)
  return scope.type === 'range' ? compute() : remember('rank-work', scope, compute)
}

function addUp(source: TraceSource, ranks: readonly number[], scope: Scope, remember: Remember): NamedWork[][] {
  const { header } = source
  const placeOf = rankPlacesOfQueues(header, ranks)
  const compiles = queuesWith(header, 'compilesAtFirstLaunch')
  const sums = ranks.map((): Sum[] => [])
  const inScope = commandsOfScope(source, scope, remember)
  for (const { first, end } of inScope.blocks()) {
    const columns = ['kind', 'queue', 'name', 'timing', 'startNs', 'endNs'] as const
    const { kind, queue, name, timing, startNs, endNs } = source.load('commands', columns, first, end)
    const mask = inScope.maskIn(first)
    for (let row = 0; row < mask.length; row++) {
      const place = placeOf[queue[row]]
      if (!mask[row] || place < 0 || !isWork(kind[row])) continue
      const sum = (sums[place][name[row]] ??= new Sum())
      const ns = endNs[row] - startNs[row]
      if (timing[row] === Timing.skipped) sum.skipped++
      if (!(ns >= 0)) continue
      if (sum.timed++ === 0 && kind[row] === Kind.kernel && compiles[queue[row]]) sum.firstNs = ns
      sum.timedNs += ns
    }
  }
  return sums.map((byName) => byName.flatMap((sum, name) => sum.describe(header.strings[name])))
}
