import type { Remember } from '../byte-cache.ts'
import type { Overview } from '../run/overview.ts'
import { defaultScope } from '../trace/scope.ts'
import { blockRows, type TraceSource } from '../trace/source.ts'
import { contentsPass, mayBeSampled } from './attribution/block-sample.ts'
import { runTogether, type Reading } from './figures/block-pass.ts'
import { commandBlocksPass } from './figures/command-blocks.ts'
import { skippedCount, withEstimates } from './figures/estimates/estimated-source.ts'
import { skippedTimePass } from './figures/estimates/skipped-time.ts'
import { surveyPass } from './figures/estimates/survey.ts'
import { outlinePass } from './phases/find-phases.ts'
import { scopeStretches } from './figures/scope-stretches.ts'
import { figuresOf, spanOf } from './figures/figures.ts'

/** Most of a pass over a long run with skipped commands goes to decoding and estimating, so the passes share that work. */
function runPassesTogether(measured: Reading): void {
  if (measured.source.lengths.commands <= blockRows || skippedCount(measured) === 0) return
  runTogether(measured, [commandBlocksPass, surveyPass, ...(mayBeSampled(measured) ? [contentsPass] : [])])
  runTogether(withEstimates(measured), [commandBlocksPass, outlinePass, skippedTimePass])
}

/** The source's times are on the axis. */
export function overviewOf(source: TraceSource, remember: Remember): Overview {
  runPassesTogether({ source, remember })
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
