import { extentOf } from '../../../core/analysis/figures/figures.ts'
import type { predictCalls } from '../../../protocol/predict.ts'
import { buildTimeline } from '../../../core/timeline/build.ts'
import { packTimeline } from '../../../core/timeline/pack.ts'
import type { Handlers } from '../context.ts'
import { readerOf } from '../../../core/run-reader.ts'
import { sourceOf } from '../../../core/trace/source.ts'

const packedBytes = 8e6

export const handlers: Handlers<typeof predictCalls> = {
  prediction: ({ trace, scope }, { open }) => open(trace).predictor(scope).prediction(),

  timeline({ trace, scope, change }, { open }) {
    const predictor = open(trace).predictor(scope)
    const predicted = predictor.trace(change)
    const { startNs } = extentOf(sourceOf(predicted), predictor.drawnRows)
    return { packed: packTimeline(buildTimeline(readerOf(predicted)), packedBytes), startNs }
  },
}
