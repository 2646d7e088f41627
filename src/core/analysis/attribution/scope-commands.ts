import type { Remember } from '../../byte-cache.ts'
import type { Scope } from '../../trace/scope.ts'
import type { TraceSource } from '../../trace/source.ts'
import { commandBlocks } from '../figures/command-blocks.ts'
import { scopeStretches } from '../figures/scope-stretches.ts'

/** Ascending stretches `[first, end)` that hold all of a scope's timed work. For a range they hold other commands too. */
export function stretchesWithWork(
  source: TraceSource,
  scope: Scope,
  remember: Remember,
): [first: number, end: number][] {
  const stretches = scopeStretches(source, scope)
  const { startNs, endNs } = scope.type === 'range' ? scope : { startNs: 0, endNs: Infinity }
  return commandBlocks(source, remember)
    .filter(({ work }) => work && work.startNs < endNs && work.endNs >= startNs)
    .flatMap((block) =>
      stretches.within(block).map(([from, to]): [number, number] => [block.first + from, block.first + to]),
    )
}
