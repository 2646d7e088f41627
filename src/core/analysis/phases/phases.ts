import { InputError } from '../../errors.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { Kind } from '../../trace/model.ts'
import { defaultScope, regionScopes, wholeRun, type NamedScope, type Phase, type Scope } from '../../trace/scope.ts'
import { loopScopeName, type Loops } from './loops/model.ts'

const mostListed = 30

export const mainPhaseName = 'main-phase'

/** Maps and unmaps are for the host's sake, so they never begin or end a device's work. */
export const isMapping = (kind: number): boolean => kind === Kind.map || kind === Kind.unmap

/** A kernel's first launch, which took `excessNs` longer than any later one because the driver compiled it there. */
export interface CompilingLaunch {
  readonly command: number
  readonly excessNs: number
}

/** A first launch that was ready on an idle device, and started only once the driver had compiled it. */
export interface LateStart {
  readonly command: number
  readonly readyNs: number
  readonly startNs: number
}

/** A shorter delay may be the scheduler's. */
export const leastCompilationNs = 20_000_000

/** On one device, set-up lasts until the first kernel starts, and tear-down begins when the last one ends. */
export interface DevicePhases {
  readonly setUpUntilNs: number
  readonly tearDownFromNs: number
  /** Set-up that lies inside kernels. */
  readonly compilingLaunches: readonly CompilingLaunch[]
  /** Set-up that lies just before them. */
  readonly lateStarts: readonly LateStart[]
}

/**
 * How a run divides into set-up, its main phase with its loops, and tear-down. Set-up is what precedes the first kernel, and tear-down
 * what follows the last. The writes, reads and copies in them feed or drain the kernels, so those commands count as part
 * of the main phase. It is plain JSON, derived by `findPhases`.
 */
export interface Phases extends Outline, Loops {}

/** The phases without the loops, which take several times as long to find. */
export interface Outline {
  /** The parts that can be chosen as a scope, in the order of time. Empty if the run is all of one piece. */
  readonly parts: readonly Phase[]
  /** The one of them with which answers about the whole run lead. */
  readonly main: Phase | null
  /** By device. Null for one that did no timed work but maps. */
  readonly devices: readonly (DevicePhases | null)[]
  /**
   * A pause in which the host creates objects sets up the next stage of the program, unless it recurs. These are the
   * names of the kernels after which it does, as indices of strings; 0 stands for "before any kernel".
   */
  readonly createsRepeatedlyAfter: readonly number[]
}

/** The main phase, if `scope` is a whole run that has one. */
export const mainPhaseOf = (phases: Outline, scope: Scope): Phase | null => (scope.type === 'run' ? phases.main : null)

/** Every scope that has a name, apart from the whole run. A region hides a phase of the same name. */
export function namedScopes(header: TraceHeader, { parts, loop }: Phases): NamedScope[] {
  const regions = regionScopes(header)
  return [
    ...regions,
    ...[...parts, ...(loop ? [loop] : [])].filter((phase) => !regions.some(({ name }) => name === phase.name)),
  ]
}

/** The scope that `--scope` names. The phases are asked for only if the name may be one of theirs. */
export function scopeNamed(header: TraceHeader, phases: () => Phases, name: string | undefined): Scope {
  if (name === undefined) return defaultScope(header)
  if (name === 'run') return wholeRun
  if (header.regions.some((region) => region.name === name)) return { type: 'region', name }
  const scopes = namedScopes(header, phases())
  const found = scopes.find((scope) => scope.name === name)
  if (found) return found
  // A run with no set-up or tear-down is all main phase, and so compares with that of a run that has them.
  if (name === mainPhaseName) return defaultScope(header)
  const names = ['run', ...scopes.map((scope) => scope.name)]
  const lacking = name === loopScopeName ? 'loop' : `region "${name}"`
  const more = names.length > mostListed ? `, and ${names.length - mostListed} more` : ''
  throw new InputError(`This run has no ${lacking}. Its scopes are: ${names.slice(0, mostListed).join(', ')}${more}.`)
}
