import { InputError } from '../../core/errors.ts'
import type { OpenRun } from '../../core/open-run.ts'
import type { Scope } from '../../core/trace/scope.ts'
import { timeOriginOf } from '../../core/timeline/origin.ts'

export interface ScopeFlags {
  readonly scope?: string
  readonly range?: readonly number[]
}

/** A range is given as the axis shows it, in the window and in reports. */
export function chosenScope(open: OpenRun, { scope, range }: ScopeFlags): Scope {
  if (!range) return open.scope(scope)
  const { header } = open
  const [startNs, endNs] = range.map((ns) => ns + timeOriginOf(open))
  if (endNs <= 0 || startNs >= header.endNs) throw new InputError('That range lies outside the run.')
  return { type: 'range', startNs: Math.max(startNs, 0), endNs: Math.min(endNs, header.endNs) }
}
