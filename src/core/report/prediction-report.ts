import { bestChange, gainText } from '../analysis/predict/gains.ts'
import { changeTitles, type ChangeName, type PredictedChange, type Prediction } from '../analysis/predict/model.ts'
import { changesTable } from '../queries/prediction-table.ts'
import { describeScope, isNamed } from '../trace/scope.ts'
import { formatNs } from '../units.ts'
import { drawable } from '../timeline/gantt.ts'
import type { Report, Subject } from './model.ts'
import { devicesTable, runTable } from './run-tables.ts'
import { stackedCharts } from './stacked-charts.ts'

function gainSentence(prediction: Prediction, change: PredictedChange): string {
  const [fromNs, toNs] = [(prediction.mainPhase ?? prediction).unrecordedNs, change.mainPhaseNs ?? change.spanNs]
  const times = `${formatNs(toNs)}${change.isFloor ? ' or less' : ''} instead of ${formatNs(fromNs)}`
  return `${changeTitles[change.change]}: ${times}, ${gainText(change)}.`
}

/** `wanted` is the change to draw and explain. Without it, or if it does not apply, that is the best one. */
export function predictionReport(subject: Subject, wanted?: ChangeName | 'replay'): Report {
  const { run, open, scope, summary } = subject
  const { slowestRank } = summary
  const predictor = open.predictor(scope)
  const prediction = predictor.prediction()
  const { changes, assumptions, drawn } = prediction
  const chosen =
    wanted === 'replay' ? undefined : (changes.find(({ change }) => change === wanted) ?? bestChange(changes))
  const predicted = {
    name: 'Predicted, not measured',
    headline: chosen ? gainSentence(prediction, chosen) : 'The unchanged run on the model.',
  }
  const devices = [...new Set(open.header.devices.map(({ name }) => name))].join(', ')
  return {
    title: `What if: ${run.name}`,
    subtitle: isNamed(scope) ? `${devices} · ${describeScope(scope)}` : devices,
    verdicts: [prediction.outlook],
    notes: [prediction.match],
    shares: [],
    charts: stackedCharts([
      { caption: { name: 'Measured', headline: summary.headline }, run: open, scope: drawn, slowestRank },
      {
        caption: predicted,
        run: drawable(predictor.trace(chosen?.change ?? null)),
        scope: predictor.drawnRows,
        slowestRank,
      },
    ]),
    lists: [
      { title: 'What to do', numbered: true, items: chosen?.steps ?? [] },
      { title: 'Assumptions', numbered: false, items: assumptions },
    ].filter(({ items }) => items.length > 0),
    findings: null,
    plots: [],
    tables: [changesTable(prediction), devicesTable(open.header.devices), runTable(run)].filter(
      ({ rows }) => rows.length > 0,
    ),
    patches: [],
  }
}
