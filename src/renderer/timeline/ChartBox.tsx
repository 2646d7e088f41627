import { ChartGantt, TriangleAlert } from 'lucide-react'
import type { Ref } from 'react'
import type { TimelineInfo } from '../../core/timeline/model.ts'
import { Empty, Loading } from '../controls/Empty.tsx'
import './timeline.css'

interface ChartBoxProps {
  readonly mount: Ref<HTMLDivElement>
  readonly info?: TimelineInfo
  readonly error?: string
}

function Cover({ info, error }: Omit<ChartBoxProps, 'mount'>) {
  if (error !== undefined) {
    return (
      <Empty icon={TriangleAlert} tone="error" title="The timeline could not be shown">
        {error}
      </Empty>
    )
  }
  if (!info) return <Loading text="Indexing the timeline…" />
  return (
    <Empty icon={ChartGantt} title="Nothing to draw">
      No commands or host calls were recorded.
    </Empty>
  )
}

/** Holds a chart, and covers it while it is loading, broken or empty. */
export function ChartBox({ mount, info, error }: ChartBoxProps) {
  return (
    <div className="chart-box">
      <div ref={mount} />
      {(error !== undefined || !info?.groups.length) && (
        <div className="chart-cover">
          <Cover info={info} error={error} />
        </div>
      )}
    </div>
  )
}
