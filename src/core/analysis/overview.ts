import type { Remember } from '../byte-cache.ts'
import type { Overview } from '../run/overview.ts'
import { defaultScope } from '../trace/scope.ts'
import type { TraceSource } from '../trace/source.ts'
import { scopeStretches } from './figures/scope-stretches.ts'
import { figuresOf, spanOf } from './figures/figures.ts'

/** The source's times are on the axis. */
export function overviewOf(source: TraceSource, remember: Remember): Overview {
  const scope = defaultScope(source.header)
  const figures = figuresOf(source, scope, remember)
  const used = figures.filter(({ spanNs, untimedCommands, missing }) => spanNs > 0 || untimedCommands > 0 || missing)
  const verdicts = [...new Set(used.map(({ verdict }) => verdict))]
  const stretches = scopeStretches(source, scope).within({ first: 0, end: source.lengths.commands })
  return {
    commandCount: stretches.reduce((sum, [from, to]) => sum + to - from, 0),
    spanNs: spanOf(source, scope, remember),
    verdict: verdicts.length > 1 ? 'mixed' : (verdicts[0] ?? figures[0]?.verdict ?? 'not-applicable'),
  }
}
