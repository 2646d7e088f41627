import { hullOf } from '../../../core/timeline/viewport.ts'
import type { loopCalls } from '../../../protocol/loops.ts'
import type { Handlers } from '../context.ts'

export const handlers: Handlers<typeof loopCalls> = {
  list: ({ trace }, { open }) =>
    open(trace)
      .loops()
      .map(({ pattern: _pattern, ...loop }) => loop),
  slow: ({ trace, loop }, { open }) => open(trace).slowIterations(loop),
  typical: ({ trace, loop }, { open }) => open(trace).typicalIteration(loop),
  place({ trace, loop, index }, context) {
    const open = context.open(trace)
    const [iteration] = open.iterations(open.loops()[loop], index, index + 1)
    if (!iteration) return null
    const ran = open.extent({ ...iteration, type: 'phase', name: 'iteration' })
    return hullOf(ran.endNs > 0 ? [iteration, ran] : [iteration])
  },
}
