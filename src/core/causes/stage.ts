import type { Figures } from '../analysis/summary.ts'
import { Kind, none } from '../trace/model.ts'
import type { Scope } from '../trace/scope.ts'
import type { Holds } from './holds.ts'

/** One device's work in one scope. */
export interface Stage {
  readonly figures: Figures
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
}

export function stageOf(holds: Holds, figures: Figures, scope: Scope, inScope: Uint8Array): Stage {
  const { kind, startNs, endNs } = holds.trace.commands
  const all = holds.occupancy.byStart[figures.device]
  const work = scope.type === 'run' ? all : all.filter((command) => inScope[command])
  const hasKernels = figures.computeNs > 0
  let last = none
  let setUpUntilNs = Infinity
  let tearDownFromNs = -Infinity
  for (let i = 0; i < work.length; i++) {
    const command = work[i]
    if (last === none || endNs[command] >= endNs[last]) last = command
    const isMain = hasKernels
      ? kind[command] === Kind.kernel
      : kind[command] !== Kind.map && kind[command] !== Kind.unmap
    if (!isMain) continue
    setUpUntilNs = Math.min(setUpUntilNs, startNs[command])
    tearDownFromNs = Math.max(tearDownFromNs, endNs[command])
  }
  const hasPhases = scope.type === 'run' && setUpUntilNs <= tearDownFromNs
  return {
    figures,
    work,
    last,
    startNs: figures.startNs,
    endNs: figures.startNs + figures.spanNs,
    setUpUntilNs: hasPhases ? setUpUntilNs : -Infinity,
    tearDownFromNs: hasPhases ? tearDownFromNs : Infinity,
  }
}
