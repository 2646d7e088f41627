import type { Setting, Tuning } from '../../core/tune/model.ts'
import { standingOf } from '../../core/tune/ranking.ts'
import { formatNs } from '../../core/units.ts'
import { formatParameters, shortValue } from '../../core/workload/parameters.ts'
import { HeatMap } from '../plots/HeatMap.tsx'
import { XYPlot, type Point } from '../plots/XYPlot.tsx'
import { showRun } from '../state/navigate.ts'

function marksOf(setting: Setting): Pick<Point, 'mark' | 'tip' | 'onPick'> {
  const { params, spanNs, rank, status, runId } = setting
  const outcome = [spanNs !== null && formatNs(spanNs), standingOf(setting)].filter(Boolean).join(', ')
  const barred = status !== 'ok' && status !== 'unfinished'
  return {
    mark: barred ? 'failed' : rank === 'best' ? 'best' : rank === 'within-noise' ? 'near' : undefined,
    tip: `${formatParameters(params)}\n${outcome}`,
    onPick: runId === null ? undefined : () => void showRun(runId),
  }
}

/** The values stand evenly spaced, in the order given: grids mostly double. */
function Line({
  tuning: {
    axes: [{ name, values }],
    settings,
  },
}: {
  tuning: Tuning
}) {
  const points = settings.flatMap((setting, place): Point[] => {
    if (setting.status === 'unfinished') return []
    const range = setting.rank ? ([Math.min(...setting.spansNs), Math.max(...setting.spansNs)] as const) : undefined
    return [{ x: place, y: setting.spanNs ?? 0, range, ...marksOf(setting) }]
  })
  return (
    <XYPlot
      label={`Span against ${name}`}
      height={280}
      series={[
        { name: 'Span', color: 'var(--accent)', points, line: typeof values[0] === 'number' ? 'solid' : 'none' },
      ]}
      x={{ title: name, format: (place) => shortValue(values[place] ?? ''), ticks: [...values.keys()], tight: true }}
      y={{ title: 'Span', format: formatNs }}
    />
  )
}

/** The first axis runs across; each row is one combination of the others. */
function Grid({
  tuning: {
    axes: [across, ...down],
    settings,
  },
}: {
  tuning: Tuning
}) {
  const rowCount = settings.length / across.values.length
  const labelOf = ({ params }: Setting) =>
    down.map(({ name }) => (down.length > 1 ? `${name} ` : '') + shortValue(params[name])).join(', ')
  return (
    <HeatMap
      label="Span of each setting"
      height={Math.max(200, 70 + rowCount * 26)}
      columns={{ title: across.name, labels: across.values.map(shortValue) }}
      rows={{ title: down.length === 1 ? down[0].name : undefined, labels: settings.slice(0, rowCount).map(labelOf) }}
      cells={settings.map((setting, place) => ({
        column: Math.floor(place / rowCount),
        row: place % rowCount,
        value: setting.spanNs,
        ...marksOf(setting),
      }))}
      format={formatNs}
    />
  )
}

export function TunePlot({ tuning }: { tuning: Tuning }) {
  return (
    <section className="card">
      {tuning.axes.length === 1 ? <Line tuning={tuning} /> : <Grid tuning={tuning} />}
      <p className="muted">
        Median spans. A solid ring marks the best and a dashed one those within its noise; ✕ cannot win. Click a setting
        for its timeline.
      </p>
    </section>
  )
}
