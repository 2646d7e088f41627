import { activityOf, workByDevice } from '../../../core/analysis/figures/activity.ts'
import { figuresIn, figuresOf, type Interval, untimedByDevice } from '../../../core/analysis/figures/figures.ts'
import { headline } from '../../../core/analysis/headline.ts'
import type { Figures } from '../../../core/run/summary.ts'
import type { verdictCalls } from '../../../protocol/verdict.ts'
import { analysedUnaskedUpTo } from '../../../core/limits.ts'
import { oncePer } from '../../../core/once-per.ts'
import type { Library } from '../../library/store/library.ts'
import { prepareAnswers, preparedFigures } from '../../library/store/prepared.ts'
import { yieldTheCores } from '../background.ts'
import type { Handlers, OpenTrace } from '../context.ts'

const activitiesOf = oncePer(({ trace }: OpenTrace) => workByDevice(trace).map((work) => activityOf(trace, work)))

function rangeFigures(library: Library, open: OpenTrace, range: Interval): Figures[] {
  const { trace, ref, live } = open
  return (
    (!live && preparedFigures(library.cacheOf(ref.run, ref.repetition), trace, range)) ||
    untimedByDevice(trace, { type: 'range', ...range }).map((untimed, device) =>
      figuresIn(trace, device, activitiesOf(open)[device], untimed, range),
    )
  )
}

export const handlers: Handlers<typeof verdictCalls> = {
  summary({ trace, scope }, { library, open }) {
    const keep = open(trace).trace.commands.length <= analysedUnaskedUpTo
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
    prepareAnswers(library.cacheOf(trace.run, trace.repetition), open(trace).trace)
  },
}
