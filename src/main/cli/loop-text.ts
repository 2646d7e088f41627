import type { Loop } from '../../core/analysis/phases/loops/model.ts'
import type { OpenRun } from '../../core/open-run.ts'
import { loopFigures, loopTitle } from '../../core/queries/loop-tables.ts'
import { formatNs, plural } from '../../core/units.ts'
import { colors } from './colors.ts'
import { wrap } from './text.ts'

const slowShown = 3
const otherLoopsShown = 3

/** The main loop with its slowest iterations, and a line for each other loop. */
export function loopText(open: OpenRun, loops: readonly Loop[]): string {
  if (loops.length === 0) return ''
  const line = (loop: Loop) => wrap(`${loopTitle(loops, loops.indexOf(loop))}: ${loopFigures(loop)}`)
  const slow = open.slowIterations(0).slice(0, slowShown)
  const others = loops.filter(({ sameAs }, at) => at > 0 && sameAs === at)
  return [
    line(loops[0]),
    ...slow.map(({ index, startNs, endNs, difference }) =>
      wrap(`#${index} took ${formatNs(endNs - startNs)}. ${difference}`, '  '),
    ),
    ...others.slice(0, otherLoopsShown).map((loop) => colors.dim(line(loop))),
    ...(others.length > otherLoopsShown
      ? [colors.dim(`And ${plural(others.length - otherLoopsShown, 'more loop')}.`)]
      : []),
  ].join('\n')
}
