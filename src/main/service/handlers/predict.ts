import { extentOf } from '../../../core/analysis/figures/figures.ts'
import type { predictCalls } from '../../../protocol/predict.ts'
import { drawable } from '../../../core/timeline/gantt.ts'
import { packTimeline } from '../../../core/timeline/pack.ts'
import { slowestRankFirst } from '../../../core/timeline/slowest-first.ts'
import type { Handlers } from '../context.ts'
import { slowestRankOf } from './timeline.ts'

const packedBytes = 8e6

export const handlers: Handlers<typeof predictCalls> = {
  prediction: ({ trace, scope }, { open }) => open(trace).predictor(scope).prediction(),

  timeline({ trace, scope, change }, { open }) {
    const predictor = open(trace).predictor(scope)
    const predicted = drawable(predictor.trace(change))
    const { startNs } = extentOf(predicted.source, predictor.drawnRows)
    const timeline = slowestRankFirst(predicted, slowestRankOf(open(trace)))
    return { packed: packTimeline(timeline, packedBytes), startNs }
  },
}
