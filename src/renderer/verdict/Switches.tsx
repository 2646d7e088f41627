import { X } from 'lucide-react'
import type { Repetition, Run } from '../../core/run/model.ts'
import { describeScope, isNamed, wholeRun } from '../../core/trace/scope.ts'
import { formatNs } from '../../core/units.ts'
import { useActions } from '../actions/registry.ts'
import { showRun } from '../state/navigate.ts'
import { unmarked, useView } from '../state/view.ts'
import { sentence } from '../../core/trace/describe.ts'

export function ScopeSwitch() {
  const scope = useView((view) => view.scope)
  const range = useView((view) => view.range)
  const named = useView((view) => view.outline?.namedScopes) ?? []
  if (range) {
    return (
      <button aria-pressed title="Clear the selected range (Esc)" onClick={() => useView.setState({ range: null })}>
        Selected {formatNs(range.endNs - range.startNs)}
        <X size={13} />
      </button>
    )
  }
  if (named.length === 0) return null
  return (
    <select
      aria-label="Scope"
      title="What the figures and findings cover"
      value={isNamed(scope) ? named.findIndex(({ name }) => name === scope.name) : -1}
      onChange={(event) => useView.setState({ ...unmarked, scope: named[Number(event.target.value)] ?? wholeRun })}
    >
      <option value={-1}>Whole run</option>
      {named.map((each, index) => (
        <option key={each.name} value={index}>
          {sentence(describeScope(each))}
        </option>
      ))}
    </select>
  )
}

function titleOf({ index, warmup, complete, spanNs }: Repetition, { repetitions, shown }: Run): string {
  const remark = !complete ? ', cut short' : index === shown && repetitions.length > 2 ? ', median' : ''
  return `${warmup ? 'Warm-up' : `${index + 1} of ${repetitions.length}`}: ${formatNs(spanNs)}${remark}`
}

export function RepetitionSwitch({ run }: { run: Run }) {
  const shown = useView((view) => view.trace?.repetition)
  const place = run.repetitions.findIndex(({ index }) => index === shown)
  const stepTo = (target: Repetition | undefined) => ({
    menu: 'Run' as const,
    enabled: target !== undefined,
    run: () => showRun(run.id, target!.index),
  })
  useActions([
    { id: 'repetition.next', name: 'Next Repetition', keys: ['}'], ...stepTo(run.repetitions[place + 1]) },
    { id: 'repetition.previous', name: 'Previous Repetition', keys: ['{'], ...stepTo(run.repetitions[place - 1]) },
  ])
  if (run.repetitions.length < 2) return null
  return (
    <select
      aria-label="Repetition"
      title="Repetition"
      value={shown}
      onChange={(event) => showRun(run.id, Number(event.target.value))}
    >
      {run.repetitions.map((repetition) => (
        <option key={repetition.index} value={repetition.index}>
          {titleOf(repetition, run)}
        </option>
      ))}
    </select>
  )
}
