import { verdictOfRatio } from '../../core/analysis/figures/figures.ts'
import { bandwidthOf, concurrencyTests, concurrencyTitles, directionTitles } from '../../core/calibration/sentences.ts'
import type { BandwidthPoint, Calibration, Verdict } from '../../core/run/model.ts'
import { formatBandwidth, formatBytes, formatNs, formatPercent } from '../../core/units.ts'
import { XYPlot, type Series } from '../plots/XYPlot.tsx'

const colors = { toDevice: 'var(--to-device)', fromDevice: 'var(--from-device)' }

export function BandwidthPlot({
  calibration,
  direction,
}: {
  calibration: Calibration
  direction: keyof typeof colors
}) {
  const { pinned, pageable, duplexBandwidth } = calibration[direction]
  const curve = (name: string, points: readonly BandwidthPoint[], line: Series['line']): Series => ({
    name,
    line,
    color: colors[direction],
    points: points.map((point) => ({
      x: point.bytes,
      y: bandwidthOf(point),
      tip: `${name}, ${formatBytes(point.bytes)}\n${formatBandwidth(bandwidthOf(point))}, in ${formatNs(point.durationNs)}`,
    })),
  })
  const duplex = [{ x: pinned.at(-1)!.bytes, y: duplexBandwidth }]
  const series: Series[] = [
    curve('Pinned', pinned, 'solid'),
    curve('Pageable', pageable, 'dashed'),
    { name: 'Pinned, both directions at once', color: 'var(--text)', line: 'none', points: duplex },
  ]
  return (
    <section className="card">
      <h2>{directionTitles[direction]}</h2>
      <XYPlot
        label={`${directionTitles[direction]}: bandwidth against size`}
        height={230}
        series={series}
        x={{ title: 'Size of one transfer', format: formatBytes, log: 2, ticks: pinned.map(({ bytes }) => bytes) }}
        y={{ format: (bandwidth) => (bandwidth === 0 ? '0' : formatBandwidth(bandwidth)) }}
      />
    </section>
  )
}

const answers: Partial<Record<Verdict, { word: string; tone: string }>> = {
  overlapped: { word: 'yes', tone: 'good' },
  partial: { word: 'partly', tone: 'warning' },
  serial: { word: 'no', tone: 'error' },
}

function Answer({ ratio }: { ratio: number | undefined }) {
  if (ratio === undefined) return <td className="muted">not supported</td>
  const { word, tone } = answers[verdictOfRatio(ratio)]!
  return (
    <td>
      <span className={`badge tone-${tone}`}>{word}</span> <span className="muted">{formatPercent(ratio)} overlap</span>
    </td>
  )
}

export function ConcurrencyTable({ calibration: { twoQueues, outOfOrderQueue } }: { calibration: Calibration }) {
  return (
    <table className="data">
      <thead>
        <tr>
          <th>Does this driver run…</th>
          <th>from two queues</th>
          <th>from one out-of-order queue</th>
        </tr>
      </thead>
      <tbody>
        {concurrencyTests.map((test) => (
          <tr key={test}>
            <td>{concurrencyTitles[test]}</td>
            <Answer ratio={twoQueues[test]} />
            <Answer ratio={outOfOrderQueue?.[test]} />
          </tr>
        ))}
      </tbody>
    </table>
  )
}
