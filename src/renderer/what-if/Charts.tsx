import { useMemo, useState } from 'react'
import type { TraceRef } from '../../protocol/protocol.ts'
import { changeTitles, type ChangeName } from '../../core/analysis/predict/model.ts'
import { unpackTimeline } from '../../core/timeline/pack.ts'
import { localSource } from '../../core/timeline/timeline.ts'
import { Viewport } from '../../core/timeline/viewport.ts'
import type { Scope } from '../../core/trace/scope.ts'
import { useQuery } from '../bridge/queries.ts'
import { Loading } from '../controls/Empty.tsx'
import { SourceChart, TimelineChart } from '../timeline/TimelineChart.tsx'

interface ChartsProps {
  readonly trace: TraceRef
  readonly scope: Scope
  /** The part of the scope that the predicted timeline covers. */
  readonly drawn: Scope
  readonly change: ChangeName | null
}

/** The measured timeline, and the predicted one under it on the same scale. */
export function Charts({ trace, scope, drawn, change }: ChartsProps) {
  const [viewport] = useState(() => new Viewport())
  const { data, error } = useQuery('predict.timeline', { trace, scope, change })
  const predicted = useMemo(() => {
    const timeline = data && unpackTimeline(data.packed)
    return timeline && { info: timeline.info, source: localSource(timeline), offsetNs: data.startNs }
  }, [data])
  return (
    <div className="what-if-charts">
      <article aria-label="Measured timeline">
        <header className="toolbar">
          <b>Measured</b>
          <span className="spacer" />
          <button className="link" onClick={() => viewport.jump(null)}>
            Fit
          </button>
        </header>
        <div>
          <TimelineChart trace={trace} scope={drawn} viewport={viewport} compact />
        </div>
      </article>
      <article className="predicted" aria-label="Predicted timeline">
        <header className="toolbar">
          <b>Predicted, not measured</b>
          <span className="muted clip">{change ? changeTitles[change] : 'The unchanged run on the model'}</span>
        </header>
        <div>
          {predicted && <SourceChart {...predicted} viewport={viewport} compact />}
          {!predicted && (error ? <p className="error-text">{error}</p> : <Loading text="Replaying…" />)}
        </div>
      </article>
    </div>
  )
}
