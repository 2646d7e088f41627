import { bestChange, gainAmong, leastGain, paybackText } from '../../core/analysis/predict/gains.ts'
import { changeTitles, type PredictedChange, type Prediction } from '../../core/analysis/predict/model.ts'
import { formatNs } from '../../core/units.ts'
import { Callout } from '../controls/Callout.tsx'
import { Loaded } from '../controls/Empty.tsx'
import { useView } from '../state/view.ts'
import { Charts } from './Charts.tsx'
import { useChoice, usePrediction } from './state.ts'
import './what-if.css'

interface OptionProps {
  readonly title: string
  readonly ns: number
  readonly longestNs: number
  readonly change?: PredictedChange
  readonly gain?: string
  readonly chosen: boolean
}

function Option({ title, ns, longestNs, change, gain, chosen }: OptionProps) {
  const payback = change && paybackText(change)
  return (
    <label className="what-if-option">
      <input
        type="radio"
        name="change"
        checked={chosen}
        onChange={() => useChoice.setState({ choice: change?.change ?? 'replay' })}
      />
      <span>{title}</span>
      <span className="num">{formatNs(ns)}</span>
      <span className="bar" style={{ width: `${(100 * ns) / longestNs}%` }} />
      {change && <span className={change.speedup >= leastGain ? 'gain num' : 'muted num'}>{gain}</span>}
      {change?.oneTimeNs && change.speedup >= leastGain ? (
        <small className="muted">
          {formatNs(change.oneTimeNs)} once{payback && `; pays after ${payback}`}
        </small>
      ) : null}
    </label>
  )
}

function Answer({ prediction }: { prediction: Prediction }) {
  const { match, reliable, outlook, changes, assumptions, mainPhase } = prediction
  const trace = useView((view) => view.trace)
  const scope = useView((view) => view.scope)
  const { choice } = useChoice()
  const chosen =
    choice === 'replay' ? undefined : (changes.find(({ change }) => change === choice) ?? bestChange(changes))
  const { unrecordedNs } = mainPhase ?? prediction
  const timeOf = (change: PredictedChange) => change.mainPhaseNs ?? change.spanNs
  const longestNs = Math.max(unrecordedNs, ...changes.map(timeOf), 1)
  // With one change, "all" would only repeat it.
  const offered = changes.length === 2 ? changes.slice(0, 1) : changes
  return (
    <div className="what-if">
      <header>
        {reliable ? <p className="muted">{match}</p> : <Callout tone="warning">{match}</Callout>}
        <h2>{outlook}</h2>
      </header>
      <aside>
        <div role="radiogroup" aria-label="Changes">
          <Option title="Unchanged" ns={unrecordedNs} longestNs={longestNs} chosen={!chosen} />
          {offered.map((change) => (
            <Option
              key={change.change}
              title={changeTitles[change.change]}
              ns={timeOf(change)}
              longestNs={longestNs}
              change={change}
              gain={gainAmong(change, changes)}
              chosen={change === chosen}
            />
          ))}
        </div>
        {chosen && (
          <section>
            <h3>What to do</h3>
            <ol>
              {chosen.steps.map((step) => (
                <li key={step}>{step}</li>
              ))}
            </ol>
          </section>
        )}
        {assumptions.length > 0 && (
          <section className="muted">
            <h3>Assumptions</h3>
            <ul>
              {assumptions.map((text) => (
                <li key={text}>{text}</li>
              ))}
            </ul>
          </section>
        )}
      </aside>
      {trace && <Charts trace={trace} scope={scope} drawn={prediction.drawn} change={chosen?.change ?? null} />}
    </div>
  )
}

export function WhatIfPage() {
  return (
    <Loaded answer={usePrediction()} waiting="Replaying the run on a model of the device…">
      {(prediction) => <Answer prediction={prediction} />}
    </Loaded>
  )
}
