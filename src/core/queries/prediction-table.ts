import { cell, textTable, type TextTable } from './text-table.ts'
import { formatNs, plural } from '../units.ts'
import { gainAmong } from '../analysis/predict/gains.ts'
import { changeTitles, type PredictedChange, type Prediction } from '../analysis/predict/model.ts'

export const changesTable = ({ changes }: Prediction): TextTable =>
  textTable<PredictedChange>(
    'What each change would gain',
    [
      { title: 'Change', text: ({ change }) => changeTitles[change] },
      { title: 'Span', numeric: true, text: ({ mainPhaseNs, spanNs }) => formatNs(mainPhaseNs ?? spanNs) },
      { title: 'Gain', text: (change) => gainAmong(change, changes) },
      { title: 'One-time cost', numeric: true, text: ({ oneTimeNs }) => cell(oneTimeNs, formatNs) },
      {
        title: 'Pays after',
        numeric: true,
        text: ({ paysAfterIterations, isFloor }) =>
          cell(paysAfterIterations, (count) => `${isFloor ? 'at most ' : ''}${plural(count, 'iteration')}`),
      },
    ],
    changes,
  )
