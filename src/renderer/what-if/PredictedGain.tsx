import type { RuleName } from '../../core/run/summary.ts'
import { changeOfRule } from '../../core/analysis/predict/model.ts'
import { gainText, leastGain } from '../../core/analysis/predict/gains.ts'
import { showPage } from '../state/layout.ts'
import { useView } from '../state/view.ts'
import { useSummary } from '../verdict/useSummary.ts'
import { useChoice, usePrediction } from './state.ts'

/** A larger run takes seconds to replay, so that waits until the user asks. */
const predictedUpTo = 200_000

/** What fixing a finding would gain, as a way into the What-if page. */
export function PredictedGain({ rule }: { rule: RuleName }) {
  const change = changeOfRule[rule]
  const small = useSummary(({ data }) => (data?.commandCount ?? Infinity) <= predictedUpTo)
  const { data } = usePrediction(change !== undefined && small)
  // What if is of the scope, and its gain would be mistaken for the range's.
  const inRange = useView((view) => view.range !== null)
  if (!change || inRange) return null
  const gaining = data?.reliable ? data.changes.filter(({ speedup, isFloor }) => speedup >= leastGain || isFloor) : []
  const shown = gaining.find((one) => one.change === change) ?? gaining.find((one) => one.change === 'all')
  if (small && !(shown && data?.changes.some((one) => one.change === change))) return null
  const open = () => {
    useChoice.setState({ choice: shown?.change ?? change })
    showPage('what-if')
  }
  return (
    <button title="A prediction: see it in What if" onClick={open}>
      {shown
        ? `${shown.change === change ? 'If fixed' : 'With other fixes'}: ${data?.calibrated || shown.isFloor ? '' : 'up to '}${gainText(shown)}`
        : 'What if…'}
    </button>
  )
}
