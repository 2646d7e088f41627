import type { Region, TraceHeader } from './header.ts'
import type { Trace } from './model.ts'
import { setsInScope } from './regions.ts'

/** The commands `[firstCommand, endCommand)`, and the time in which they were enqueued. */
export type Stretch = Pick<Region, 'firstCommand' | 'endCommand' | 'startNs' | 'endNs' | 'rangesNs' | 'commandCount'>

/** A part of a run that analysis found. It carries its own commands, so it belongs to one repetition. */
export interface Phase extends Stretch {
  readonly type: 'phase'
  readonly name: string
}

export type NamedScope = { readonly type: 'region'; readonly name: string } | Phase

export type Scope =
  { readonly type: 'run' } | NamedScope | { readonly type: 'range'; readonly startNs: number; readonly endNs: number }

export const wholeRun: Scope = { type: 'run' }

/** The measured region if there is one, else the whole run. */
export function defaultScope({ regions }: TraceHeader): Scope {
  const measured = regions.find((region) => region.measured)
  return measured ? { type: 'region', name: measured.name } : wholeRun
}

export const regionScopes = ({ regions }: TraceHeader): NamedScope[] =>
  [...new Set(regions.map(({ name }) => name))].map((name) => ({ type: 'region', name }))

export const isNamed = (scope: Scope): scope is NamedScope => scope.type === 'region' || scope.type === 'phase'

export const scopeName = (scope: Scope): string => (isNamed(scope) ? scope.name : scope.type)

/** Such as `region loop` or `main phase`. */
export const describeScope = ({ type, name }: NamedScope): string =>
  type === 'region' ? `region ${name}` : name.replace('-phase', ' phase')

/**
 * What a region or a phase consists of. The stretches of a region may overlap, and are in no particular order.
 * For NVTX ranges it is one that covers them all; see `regionStretches`.
 */
export function stretchesOf({ regions }: TraceHeader, scope: NamedScope): readonly Stretch[] {
  return scope.type === 'phase' ? [scope] : regions.filter(({ name }) => name === scope.name)
}

/**
 * 1 for each command in the scope. A region holds the commands enqueued while it was open, whole. A range holds those
 * that ran in it, which figures clip to it, and the untimed ones enqueued in it.
 */
export function commandsInScope(trace: Trace, scope: Scope): Uint8Array {
  const inScope = new Uint8Array(trace.commands.length)
  if (scope.type === 'run') return inScope.fill(1)
  if (isNamed(scope)) {
    const sets = setsInScope(trace, scope)
    if (sets) return inScope.map((_, command) => sets[trace.commands.regionSet[command]] ?? 0)
    for (const { firstCommand, endCommand } of stretchesOf(trace, scope)) inScope.fill(1, firstCommand, endCommand)
    return inScope
  }
  const { startNs, endNs } = trace.commands
  for (let command = 0; command < inScope.length; command++) {
    const untimed = Number.isNaN(startNs[command])
    const from = untimed ? trace.calls.enterNs[trace.commands.call[command]] : startNs[command]
    if (from < scope.endNs && (from >= scope.startNs || endNs[command] > scope.startNs)) inScope[command] = 1
  }
  return inScope
}
