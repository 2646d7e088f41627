import { headlineOf } from '../../../core/analysis/headline/headline.ts'
import type { verdictCalls } from '../../../protocol/verdict.ts'
import type { Handlers } from '../context.ts'

export const handlers: Handlers<typeof verdictCalls> = {
  summary: ({ trace, scope }, { open }) => open(trace).summary(scope),
  faults: ({ trace }, { open }) => open(trace).faults(),
  rankActivity: ({ trace, scope }, { open }) => open(trace).rankActivity(scope),
  glance({ trace, scope }, context) {
    const open = context.open(trace)
    const devices = open.figures(scope)
    const { headline } = headlineOf({ header: open.header, status: open.circumstances().status, devices })
    return { devices, headline }
  },
}
