import type { Remember } from '../../byte-cache.ts'
import { rowOf, runId } from '../../trace/ids.ts'
import { isWork, none } from '../../trace/model.ts'
import type { Scope } from '../../trace/scope.ts'
import type { TraceSource } from '../../trace/source.ts'
import { segmentAround } from '../segments/segments.ts'
import { criticalPath } from './critical-path.ts'
import { Readiness } from './readiness.ts'
import { stretchesWithWork } from './scope-commands.ts'
import { rowsInScope } from './segment-facts.ts'

/** The critical path to a scope's last END, by the run's ids and the latest first. It holds one segment at a time. */
export function* criticalPathOf(source: TraceSource, scope: Scope, remember: Remember): Generator<number> {
  for (let next = lastToEndIn(source, scope, remember); next !== none;) {
    const segment = segmentAround(source, next)
    const { trace, graph, own, isFirst } = segment
    const last = rowOf(trace, 'commands', next)
    const path = criticalPath(new Readiness(trace, graph), rowsInScope(segment, scope), last)
    // What held the segment's first commands may lie before it, so the next segment takes over in good time.
    const firstSure = isFirst ? 0 : own.firstCommand + (last - own.firstCommand) / 8
    next = none
    for (let i = path.length - 1; i >= 0 && next === none; i--) {
      const isSure = path[i] === last || (path[i] >= firstSure && path[i] < own.endCommand)
      if (isSure) yield runId(trace, 'commands', path[i])
      else next = runId(trace, 'commands', path[i])
    }
  }
}

function lastToEndIn(source: TraceSource, scope: Scope, remember: Remember): number {
  const { startNs: fromNs, endNs: toNs } = scope.type === 'range' ? scope : { startNs: 0, endNs: Infinity }
  let last = none
  let lastNs = fromNs
  for (const [first, end] of stretchesWithWork(source, scope, remember)) {
    const { kind, startNs, endNs } = source.load('commands', ['kind', 'startNs', 'endNs'], first, end)
    for (let row = 0; row < end - first; row++) {
      if (!isWork(kind[row]) || !(startNs[row] < toNs && endNs[row] >= lastNs)) continue
      last = first + row
      lastNs = endNs[row]
    }
  }
  return last
}
