import { z } from 'zod'
import { changeNames, type Prediction } from '../core/analysis/predict/model.ts'
import { query, scopeInput, traceInput } from './declare.ts'

const scoped = z.object({ trace: traceInput, scope: scopeInput })

export const predictCalls = {
  prediction: query('analysis', scoped).returns<Prediction>(),
  /** The predicted timeline, or the replay for a change of null, for `unpackTimeline`; and where the scope starts in it. */
  timeline: query('analysis', scoped.extend({ change: z.enum(changeNames).nullable() })).returns<{
    readonly packed: Uint8Array
    readonly startNs: number
  }>(),
}
