import { figuresOf } from '../figures/figures.ts'
import type { Figures } from '../../run/summary.ts'
import { Kind, none, type Trace } from '../../trace/model.ts'
import type { Scope } from '../../trace/scope.ts'
import { sourceOf } from '../../trace/source.ts'
import { compilingLaunches } from './first-launches.ts'
import type { Holds } from './holds.ts'

/** One device's work in one scope. */
export interface Stage {
  readonly figures: Figures
  /** 1 for each command in the scope, on any device. */
  readonly inScope: Uint8Array
  /** Its timed kernels and transfers, by START. */
  readonly work: Uint32Array
  /** The one that ends last, or `none`. */
  readonly last: number
  /** The span. */
  readonly startNs: number
  readonly endNs: number
  /** A whole run sets up until its first kernel, and tears down after its last. A region or a range does neither. */
  readonly setUpUntilNs: number
  readonly tearDownFromNs: number
  /** See `compilingLaunches`. Empty but for a whole run on a CPU device. */
  readonly compiling: ReadonlyMap<number, number>
}

const isMapping = (kind: number): boolean => kind === Kind.map || kind === Kind.unmap

/** The maps of set-up and tear-down are for the host's sake, so no schedule can move them. */
export const cannotMove = (stage: Stage, kind: number, startNs: number, endNs: number): boolean =>
  isMapping(kind) && (endNs <= stage.setUpUntilNs || startNs >= stage.tearDownFromNs)

/** How long those maps ran with nothing beside them but each other. */
export function mappingNsOf({ commands }: Trace, stage: Stage): number {
  const { kind, startNs, endNs } = commands
  let busyUntil = 0
  let mappingUntil = 0
  let mappingNs = 0
  for (let i = 0; i < stage.work.length; i++) {
    const command = stage.work[i]
    const start = startNs[command]
    const end = endNs[command]
    if (cannotMove(stage, kind[command], start, end)) {
      mappingNs += Math.max(end - Math.max(start, busyUntil, mappingUntil), 0)
      mappingUntil = Math.max(mappingUntil, end)
    } else {
      mappingNs -= Math.max(Math.min(end, mappingUntil) - Math.max(start, busyUntil), 0)
      busyUntil = Math.max(busyUntil, end)
    }
  }
  return mappingNs
}

/** In the order of `trace.devices`. */
export function stagesOf({ trace, occupancy }: Holds, scope: Scope, inScope: Uint8Array): Stage[] {
  const allFigures = figuresOf(sourceOf(trace), scope)
  return occupancy.byStart.map((all, device) => {
    const work = scope.type === 'run' ? all : all.filter((command) => inScope[command])
    const figures = allFigures[device]
    const mayCompile = scope.type === 'run' && trace.devices[device].type === 'cpu'
    const compiling = mayCompile ? compilingLaunches(trace, work) : new Map<number, number>()
    return { figures, inScope, work, compiling, ...phasesOf(trace, figures, work, scope) }
  })
}

function phasesOf(trace: Trace, figures: Figures, work: Uint32Array, scope: Scope) {
  const { kind, startNs, endNs } = trace.commands
  const hasKernels = figures.computeNs > 0
  let last = none
  let setUpUntilNs = Infinity
  let tearDownFromNs = -Infinity
  for (let i = 0; i < work.length; i++) {
    const command = work[i]
    if (last === none || endNs[command] >= endNs[last]) last = command
    const isMain = hasKernels ? kind[command] === Kind.kernel : !isMapping(kind[command])
    if (!isMain) continue
    setUpUntilNs = Math.min(setUpUntilNs, startNs[command])
    tearDownFromNs = Math.max(tearDownFromNs, endNs[command])
  }
  const hasPhases = scope.type === 'run' && setUpUntilNs <= tearDownFromNs
  return {
    last,
    startNs: figures.startNs,
    endNs: figures.startNs + figures.spanNs,
    setUpUntilNs: hasPhases ? setUpUntilNs : -Infinity,
    tearDownFromNs: hasPhases ? tearDownFromNs : Infinity,
  }
}
