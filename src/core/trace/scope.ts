import { InputError } from '../errors.ts'
import type { Trace, TraceHeader } from './model.ts'
import { mainPhase } from '../analysis/phases/phases.ts'

export type Scope =
  | { readonly type: 'run' }
  | { readonly type: 'region'; readonly name: string }
  | { readonly type: 'range'; readonly startNs: number; readonly endNs: number }

export const wholeRun: Scope = { type: 'run' }

/** The measured region if there is one, else the whole run. */
export function defaultScope({ regions }: TraceHeader): Scope {
  const measured = regions.find((region) => region.measured)
  return measured ? { type: 'region', name: measured.name } : wholeRun
}

/** The scope that `--scope` names. */
export function scopeNamed(trace: TraceHeader, name: string | undefined): Scope {
  if (name === undefined) return defaultScope(trace)
  // With no set-up or tear-down, all of a run is its main phase, and compares with that of a run that has them.
  if (name === 'run' || (name === mainPhase.name && trace.regions.length === 0)) return wholeRun
  const names = new Set(trace.regions.map((region) => region.name))
  if (names.has(name)) return { type: 'region', name }
  throw new InputError(`This run has no region "${name}". Its scopes are: ${['run', ...names].join(', ')}.`)
}

export function scopeName(scope: Scope): string {
  return scope.type === 'region' ? scope.name : scope.type
}

/**
 * 1 for each command in the scope. A region holds the commands enqueued while it was open, whole. A range holds those
 * that ran in it, which figures clip to it, and the untimed ones enqueued in it.
 */
export function commandsInScope(trace: Trace, scope: Scope): Uint8Array {
  const inScope = new Uint8Array(trace.commands.length)
  if (scope.type === 'run') return inScope.fill(1)
  if (scope.type === 'region') {
    for (const region of trace.regions) {
      if (region.name === scope.name) inScope.fill(1, region.firstCommand, region.endCommand)
    }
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
