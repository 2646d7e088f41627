import { activityOf, workByDevice } from '../../../core/analysis/activity.ts'
import { figuresIn, figuresOf, untimedByDevice } from '../../../core/analysis/figures.ts'
import { headline } from '../../../core/analysis/headline.ts'
import type { verdictCalls } from '../../../core/bridge/verdict.ts'
import { commandsInScope, wholeRun } from '../../../core/trace/scope.ts'
import { type Handlers, perTrace } from '../service/context.ts'

const activitiesOf = perTrace(({ trace }) =>
  workByDevice(trace, commandsInScope(trace, wholeRun)).map((work) => activityOf(trace, work)),
)

export const handlers: Handlers<typeof verdictCalls> = {
  summary: ({ trace, scope }, { library, open }) =>
    library.summary(trace.run, trace.repetition, scope, () => open(trace).analysis(scope).summary),
  glance({ trace: ref, scope }, context) {
    const open = context.open(ref)
    const { trace } = open
    const devices =
      scope.type === 'range'
        ? untimedByDevice(trace, scope).map((untimed, device) =>
            figuresIn(trace, device, activitiesOf(open)[device], untimed, scope),
          )
        : figuresOf(trace, scope)
    return { devices, headline: headline(trace, devices, open.live ? 'recording' : 'complete') }
  },
}
