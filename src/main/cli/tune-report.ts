import { bandwidthOf, calibrationSentences, directionTitles } from '../../core/calibration/sentences.ts'
import type { Calibration } from '../../core/run/model.ts'
import type { Tuning } from '../../core/tune/model.ts'
import { bestFirst, standingOf } from '../../core/tune/ranking.ts'
import { formatBandwidth, formatBytes, formatNs } from '../../core/units.ts'
import { formatParameters, shortValue } from '../../core/workload/parameters.ts'
import { colors } from './colors.ts'
import { table, wrap } from './text.ts'
import { plain } from '../../core/text.ts'

export function calibrationText(calibration: Calibration): string {
  const curves = (['toDevice', 'fromDevice'] as const).flatMap((direction) =>
    (['pinned', 'pageable'] as const).map((kind) => ({
      title: kind === 'pinned' ? `${directionTitles[direction]}: pinned` : kind,
      points: calibration[direction][kind],
    })),
  )
  const columns = ['Size', ...curves.map(({ title }) => title)].map((title) => ({ title, numeric: true }))
  const rows = curves[0].points.map(({ bytes }, row) => [
    formatBytes(bytes),
    ...curves.map(({ points }) => formatBandwidth(bandwidthOf(points[row]))),
  ])
  return [
    colors.bold(plain(`${calibration.device.name}, driver ${calibration.device.driver}`)),
    calibrationSentences(calibration)
      .map((sentence) => wrap(sentence))
      .join('\n'),
    table(columns, rows),
    colors.dim('Stored. Findings and predictions for this device now use it.'),
  ].join('\n\n')
}

export function tuningText({ summary, axes, settings, best }: Tuning): string {
  const ranked = bestFirst(settings)
  const columns = [
    ...axes.map(({ name, values }) => ({ title: plain(name), numeric: typeof values[0] === 'number' })),
    ...['Span', 'Of best', 'Run'].map((title) => ({ title, numeric: true })),
    { title: 'Verdict' },
    { title: '' },
  ]
  const rows = ranked.map((setting) => [
    ...axes.map(({ name }) => shortValue(setting.params[name])),
    setting.spanNs === null ? '' : formatNs(setting.spanNs),
    best && setting.rank ? `${(setting.spanNs! / best.spanNs!).toFixed(2)}×` : '',
    String(setting.runId ?? ''),
    setting.spanNs === null ? '' : setting.verdict,
    standingOf(setting),
  ])
  const reasons = [
    ...Map.groupBy(
      ranked.filter(({ reason }) => reason),
      ({ reason }) => reason,
    ),
  ].map(([reason, [{ params }, ...more]]) =>
    wrap(`${formatParameters(params)}${more.length > 0 ? ` and ${more.length} more` : ''}: ${reason}`),
  )
  const hint =
    best &&
    colors.dim(`Each setting is a stored run: "queuescope show ${best.runId}", or "queuescope open ${best.runId}".`)
  return [colors.bold(wrap(summary)), table(columns, rows), reasons.join('\n'), hint].filter(Boolean).join('\n\n')
}
