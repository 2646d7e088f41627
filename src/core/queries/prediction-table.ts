import { cell, noValue, textTable, type TextTable } from './text-table.ts'
import { formatNs } from '../units.ts'
import { gainAmong, paybackText } from '../analysis/predict/gains.ts'
import { changeTitles, type PredictedChange, type Prediction } from '../analysis/predict/model.ts'

export const changesTable = ({ changes }: Prediction): TextTable =>
  textTable<PredictedChange>(
    'What each change would gain',
    [
      { title: 'Change', text: ({ change }) => changeTitles[change] },
      { title: 'Span', numeric: true, text: ({ mainPhaseNs, spanNs }) => formatNs(mainPhaseNs ?? spanNs) },
      { title: 'Gain', text: (change) => gainAmong(change, changes) },
      { title: 'One-time cost', numeric: true, text: ({ oneTimeNs }) => cell(oneTimeNs, formatNs) },
      { title: 'Pays after', numeric: true, text: (change) => paybackText(change) ?? noValue },
    ],
    changes,
  )
