import { firstAbove } from '../../columns/order.ts'
import type { TraceHeader } from '../../trace/model.ts'
import { stretchesOf, type Scope } from '../../trace/scope.ts'

/** A region holds the calls that any thread entered while it was open; a range holds those in progress in it. */
export function callTest(header: TraceHeader, scope: Scope): (enterNs: number, exitNs: number) => boolean {
  if (scope.type === 'run') return () => true
  if (scope.type === 'range') {
    const { startNs, endNs } = scope
    return (enterNs, exitNs) => enterNs < endNs && !(enterNs < startNs && exitNs <= startNs)
  }
  const regions = stretchesOf(header, scope)
    .filter(({ startNs }) => !Number.isNaN(startNs))
    .sort((a, b) => a.startNs - b.startNs)
  const starts = Float64Array.from(regions, (region) => region.startNs)
  let reach = 0
  const reaches = Float64Array.from(
    regions,
    ({ endNs }) => (reach = Math.max(reach, Number.isNaN(endNs) ? Infinity : endNs)),
  )
  return (enterNs) => {
    const opened = firstAbove(starts, enterNs)
    return opened > 0 && enterNs <= reaches[opened - 1]
  }
}

/** From the first to the last moment of a scope. */
export function boundsOf(header: TraceHeader, scope: Scope): { startNs: number; endNs: number } {
  if (scope.type === 'run') return { startNs: 0, endNs: header.endNs }
  if (scope.type === 'range') return scope
  const stretches = stretchesOf(header, scope)
  return {
    startNs: stretches.reduce((first, { startNs }) => Math.min(first, startNs), header.endNs),
    endNs: stretches.reduce((last, { endNs }) => Math.max(last, endNs), 0),
  }
}
