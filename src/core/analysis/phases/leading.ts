import { sum } from 'simple-statistics'
import type { Remember } from '../../byte-cache.ts'
import { wholeRun, type Phase, type Scope } from '../../trace/scope.ts'
import type { TraceSource } from '../../trace/source.ts'
import { figuresOf, spanOf } from '../figures/figures.ts'
import type { Phases } from './phases.ts'

/** With more work than this beside the loop, as a part of its span, a change in that work must not be overlooked. */
const mostOtherWork = 0.25

/** The loop of a run that does little else, once it has set up and warmed up. Comparisons and predictions lead with it. */
export function leadingLoop(
  source: TraceSource,
  { loop, loops, main, devices }: Phases,
  remember: Remember,
): Phase | null {
  if (!loop) return null
  const workNs = (scope: Scope) => sum(figuresOf(source, scope, remember).map((one) => one.computeNs + one.transferNs))
  const compilingNs = sum(devices.flatMap((device) => device?.compilingLaunches.map(({ excessNs }) => excessNs) ?? []))
  const otherNs = workNs(main ?? wholeRun) - workNs(loop) - Math.max(compilingNs, loops[0].warmUpNs)
  return otherNs < mostOtherWork * spanOf(source, loop, remember) ? loop : null
}
