import type { Overview } from '../run/overview.ts'
import { lazyTrace } from '../trace/lazy-trace.ts'
import { commandsInScope, defaultScope } from '../trace/scope.ts'
import type { TraceSource } from '../trace/source.ts'
import { figuresOf, spanOf } from './figures/figures.ts'

/** The source's times are on the axis. */
export function overviewOf(source: TraceSource): Overview {
  const trace = lazyTrace(source)
  const scope = defaultScope(trace)
  const busiest = figuresOf(trace, scope).toSorted((a, b) => b.computeNs + b.transferNs - a.computeNs - a.transferNs)[0]
  const commandCount =
    scope.type === 'run' ? trace.commands.length : commandsInScope(trace, scope).reduce((a, b) => a + b, 0)
  return { commandCount, spanNs: spanOf(trace, scope), verdict: busiest?.verdict ?? 'not-applicable' }
}
