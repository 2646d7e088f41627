import { extentOf } from '../../../core/analysis/figures/figures.ts'
import type { Analysis } from '../../../core/analysis/summarize.ts'
import type { predictCalls } from '../../../protocol/predict.ts'
import { Predictor } from '../../../core/analysis/predict/predictor.ts'
import { buildTimeline } from '../../../core/timeline/build.ts'
import { packTimeline } from '../../../core/timeline/pack.ts'
import { mainPhaseOf } from '../../../core/analysis/phases/phases.ts'
import type { Scope } from '../../../core/trace/scope.ts'
import type { Handlers, OpenTrace } from '../context.ts'

const packedBytes = 8e6

const predictors = new WeakMap<Analysis, { calibrations: string; predictor: Predictor }>()

function predictorOf(open: OpenTrace, scope: Scope): Predictor {
  const analysis = open.analysis(scope)
  const circumstances = open.circumstances()
  const calibrations = circumstances.calibrations.map((calibration) => calibration?.measuredAt).join()
  if (predictors.get(analysis)?.calibrations !== calibrations) {
    predictors.set(analysis, { calibrations, predictor: new Predictor(analysis, scope, circumstances) })
  }
  return predictors.get(analysis)!.predictor
}

export const handlers: Handlers<typeof predictCalls> = {
  prediction: ({ trace, scope }, { open }) => predictorOf(open(trace), scope).prediction(),

  timeline({ trace, scope, change }, { open }) {
    const predicted = predictorOf(open(trace), scope).trace(change)
    const { startNs } = extentOf(predicted, mainPhaseOf(predicted, scope) ?? scope)
    return { packed: packTimeline(buildTimeline(predicted), packedBytes), startNs }
  },
}
