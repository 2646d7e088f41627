import { headlineOf } from '../../../core/analysis/headline/headline.ts'
import { findFaults } from '../../../core/analysis/rules/faults/faults.ts'
import type { verdictCalls } from '../../../protocol/verdict.ts'
import type { Handlers } from '../context.ts'

export const handlers: Handlers<typeof verdictCalls> = {
  summary: ({ trace, scope }, { open }) => open(trace).summary(scope),
  faultsOfComplete({ trace }, context) {
    const open = context.open(trace)
    return findFaults(open.source, { ...open.circumstances(), status: 'complete' })
  },
  rankActivity: ({ trace, scope }, { open }) => open(trace).rankActivity(scope),
  glance({ trace, scope }, context) {
    const open = context.open(trace)
    const devices = open.figures(scope)
    const { headline } = headlineOf({ header: open.header, status: open.circumstances().status, devices })
    return { devices, headline }
  },
}
