import { ChartNoAxesGantt, SlidersHorizontal } from 'lucide-react'
import type { Setting, Tuning } from '../../core/tune/model.ts'
import { bestFirst, standingOf } from '../../core/tune/ranking.ts'
import { formatNs } from '../../core/units.ts'
import { shortValue } from '../../core/workload/parameters.ts'
import { Empty, Loading } from '../controls/Empty.tsx'
import { fileNameOf } from '../library/transfer.ts'
import { showRun } from '../state/navigate.ts'
import { useTune } from './state.ts'
import { TuneForm } from './TuneForm.tsx'
import { TunePlot } from './TunePlot.tsx'
import './tune.css'

function toneOf({ rank, status }: Setting): string {
  if (rank) return rank === 'best' ? 'tone-good' : 'tone-note'
  return status === 'unfinished' ? '' : 'tone-error'
}

function Row({ setting, tuning: { axes, best } }: { setting: Setting; tuning: Tuning }) {
  const { params, spanNs, rank, verdict, reason, runId } = setting
  const standing = standingOf(setting)
  return (
    <tr>
      {axes.map(({ name }) => (
        <td key={name}>{shortValue(params[name])}</td>
      ))}
      <td className="num">{spanNs !== null && formatNs(spanNs)}</td>
      <td className="num">{best && rank && `${(spanNs! / best.spanNs!).toFixed(2)}×`}</td>
      <td>{spanNs !== null && verdict}</td>
      <td className="tune-standing">
        {standing && <span className={`badge ${toneOf(setting)}`}>{standing}</span>}{' '}
        <span className="muted">{reason}</span>
      </td>
      <td className="num">
        {runId !== null && (
          <button className="quiet" title="Show its timeline" onClick={() => void showRun(runId)}>
            <ChartNoAxesGantt size={14} />
            Timeline
          </button>
        )}
      </td>
    </tr>
  )
}

function Result({ tuning }: { tuning: Tuning }) {
  return (
    <div className="page tune-result">
      <header>
        <p className="tune-summary">{tuning.summary}</p>
        <p className="muted">
          {fileNameOf(tuning.workload)} on {tuning.device}
          {tuning.status === 'cancelled' && ', stopped early'}. It is kept in the list, with a run for each setting.
        </p>
      </header>
      {tuning.settings.some(({ spanNs }) => spanNs !== null) && <TunePlot tuning={tuning} />}
      <table className="data">
        <thead>
          <tr>
            {tuning.axes.map(({ name }) => (
              <th key={name}>{name}</th>
            ))}
            <th className="num">Span</th>
            <th className="num">Of best</th>
            <th colSpan={3}>Verdict</th>
          </tr>
        </thead>
        <tbody>
          {bestFirst(tuning.settings).map((setting) => (
            <Row key={JSON.stringify(setting.params)} setting={setting} tuning={tuning} />
          ))}
        </tbody>
      </table>
    </div>
  )
}

export function TunePage() {
  const tuning = useTune((state) => state.tuning)
  const opening = useTune((state) => state.opening)
  return (
    <div className="tune">
      <TuneForm />
      {opening !== null && opening !== tuning?.id ? (
        <Loading text="Reading the tuning…" />
      ) : tuning ? (
        <Result tuning={tuning} />
      ) : (
        <Empty icon={SlidersHorizontal} title="Find the fastest setting">
          Tuning runs a workload with every combination of the values that you list. A file with one element-wise kernel
          is enough to start: choose it as the workload, and it is streamed through the built-in pipeline.
        </Empty>
      )}
    </div>
  )
}
