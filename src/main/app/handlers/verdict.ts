import { figuresOf } from '../../../core/analysis/figures.ts'
import { headline } from '../../../core/analysis/headline.ts'
import type { verdictCalls } from '../../../core/bridge/verdict.ts'
import type { Handlers } from '../service/context.ts'
import { rangeFigures, storeActivity } from '../service/range-figures.ts'

export const handlers: Handlers<typeof verdictCalls> = {
  summary: ({ trace, scope }, { library, open }) =>
    library.summary(trace.run, trace.repetition, scope, () => open(trace).analysis(scope).summary),
  glance({ trace, scope }, context) {
    const open = context.open(trace)
    const devices = scope.type === 'range' ? rangeFigures(context.library, open, scope) : figuresOf(open.trace, scope)
    return { devices, headline: headline(open.trace, devices, open.live ? 'recording' : 'complete') }
  },
  prepare: ({ trace }, { library, open }) => storeActivity(library, open(trace)),
}
