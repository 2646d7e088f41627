import { z } from 'zod'
import type { Interval } from '../core/analysis/figures/figures.ts'
import type { Loop } from '../core/analysis/phases/loops/model.ts'
import type { SlowIteration } from '../core/analysis/phases/loops/slow.ts'
import type { TypicalIteration } from '../core/queries/typical-iteration.ts'
import { query, traceInput } from './declare.ts'

export type ListedLoop = Omit<Loop, 'pattern'>

/** `loop` is a place in the list. */
const oneLoop = z.object({ trace: traceInput, loop: z.int().nonnegative() })

export const loopCalls = {
  list: query('tables', z.object({ trace: traceInput })).returns<readonly ListedLoop[]>(),
  slow: query('tables', oneLoop).returns<readonly SlowIteration[]>(),
  typical: query('analysis', oneLoop).returns<TypicalIteration>(),
  /** The iteration's time and that in which its commands ran, which is earlier in a pipeline. Null if there is no such one. */
  place: query('tables', oneLoop.extend({ index: z.int().nonnegative() })).returns<Interval | null>(),
}
