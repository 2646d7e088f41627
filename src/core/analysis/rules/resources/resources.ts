import { allocationsOf } from '../../usage/allocations.ts'
import { boundsOf, callTest } from '../../usage/call-scope.ts'
import { Lines } from '../../usage/lines.ts'
import type { LossFinding } from '../lost-time/rule.ts'
import { memoryLeak } from './memory-leak.ts'
import { repeatedAllocation } from './repeated-allocation.ts'
import { repeatedBuild } from './repeated-build.ts'
import type { ResourceContext, ResourceInput, ResourceRule } from './rule.ts'
import { smallLaunch } from './small-launch.ts'

const rules: readonly ResourceRule[] = [repeatedBuild, repeatedAllocation, memoryLeak, smallLaunch]

/** A process's shorter loops are left out, so that the work for each allocation is bounded. */
const mostLoops = 8
/** A rule gives one finding for each line or kernel, and only its worst few. */
const mostFindings = 3

/** What a scope wastes on builds, allocations and launches that are too small. */
export function resourceFindings(input: ResourceInput): LossFinding[] {
  const { source, loops } = input
  const { scope } = input.losses
  const holds = callTest(source, scope)
  const loopsOfProcess = Map.groupBy(loops, ({ process }) => process)
  for (const own of loopsOfProcess.values()) own.splice(mostLoops)
  // A loop begins with its first command, but the first iteration made its objects before that.
  const leadsNs = new Map(loops.map((loop) => [loop, 2 * Math.max(loop.p99Ns, loop.medianNs)]))
  const context: ResourceContext = {
    ...input,
    ...boundsOf(source.header, scope),
    lines: new Lines(source.header),
    holds: (timeNs) => holds(timeNs, timeNs),
    loopsAt: (process, timeNs) =>
      loopsOfProcess
        .get(process)
        ?.filter((loop) => timeNs >= loop.startNs - leadsNs.get(loop)! && timeNs < loop.endNs) ?? [],
  }
  const watching = rules.map((rule) => rule(context))
  for (const allocation of loops.length > 0 ? allocationsOf(source) : []) {
    if (!context.holds(allocation.createdNs)) continue
    for (const loop of context.loopsAt(allocation.process, allocation.createdNs))
      for (const rule of watching) rule.allocation?.(allocation, loop)
  }
  return watching.flatMap((rule) => rule.findings().slice(0, mostFindings))
}
