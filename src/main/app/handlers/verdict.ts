import { figuresOf } from '../../../core/analysis/figures.ts'
import { headline } from '../../../core/analysis/headline.ts'
import type { verdictCalls } from '../../../core/bridge/verdict.ts'
import { yieldTheCores } from '../service/background.ts'
import type { Handlers } from '../service/context.ts'
import { rangeFigures, storeActivity } from '../service/range-figures.ts'

/** A larger run's graph takes too much memory to keep on the chance that a view will ask for it. */
const analysisKeptUpTo = 2_000_000

export const handlers: Handlers<typeof verdictCalls> = {
  summary({ trace, scope }, { library, open }) {
    const keep = open(trace).trace.commands.length <= analysisKeptUpTo
    return library.summary(
      trace.run,
      trace.repetition,
      scope,
      keep ? () => open(trace).analysis(scope).summary : undefined,
    )
  },
  glance({ trace, scope }, context) {
    const open = context.open(trace)
    const devices = scope.type === 'range' ? rangeFigures(context.library, open, scope) : figuresOf(open.trace, scope)
    return { devices, headline: headline(open.trace, devices, open.live ? 'recording' : 'complete') }
  },
  prepare({ trace }, { library, open }) {
    yieldTheCores()
    storeActivity(library, open(trace))
  },
}
