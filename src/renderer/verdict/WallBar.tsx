import type { WallPart } from '../../core/analysis/usage/wall.ts'
import { wallRows, wallTitle } from '../../core/queries/usage-tables.ts'
import type { Palette } from '../../core/timeline/palette.ts'
import { sentence } from '../../core/trace/describe.ts'
import { formatNs, formatPercent } from '../../core/units.ts'
import { useQuery } from '../bridge/queries.ts'
import { usePalette } from '../panels/parts.tsx'
import { useView } from '../state/view.ts'

/** The colours of the host's lanes, where a part has one there. */
const inks: Record<WallPart, keyof Palette> = {
  startUpNs: 'region',
  buildNs: 'build',
  allocationNs: 'withinDevice',
  deviceWaitNs: 'blocked',
  otherCallsNs: 'enqueue',
  hostNs: 'call',
  recorderNs: 'marker',
}

const partsNamed = 4

/** Where the process's time went, whatever the scope. */
export function WallBar() {
  const trace = useView((view) => view.trace)
  const isRecorded = useView((view) => view.run?.origin.type !== 'file')
  const palette = usePalette()
  const { data: wall, loading } = useQuery('commands.wall', trace && { trace }, { keep: true })
  // Its room is kept while it loads, so that the chart does not move.
  if (!wall?.totalNs) return loading && isRecorded ? <div className="span-bar" /> : null
  const rows = wallRows(wall).map((row) => ({
    ...row,
    color: palette[inks[row.part]],
    tip: `${sentence(row.title)}: ${formatNs(row.ns)}, ${formatPercent(row.share)}${row.remark ? ` (${row.remark})` : ''}`,
  }))
  const largest = rows.toSorted((a, b) => b.ns - a.ns).slice(0, partsNamed)
  return (
    <div className="span-bar toolbar" role="group" aria-label="Wall time">
      <div className="span-parts">
        {rows.map(({ part, share, color, tip }) => (
          <div key={part} title={tip} style={{ flexGrow: 100 * share, background: color }} />
        ))}
      </div>
      {rows
        .filter((row) => largest.includes(row) && row.share >= 0.01)
        .map((row) => (
          <span key={row.part} className="span-figure" data-rank={largest.indexOf(row)} title={row.tip}>
            <i style={{ background: row.color }} />
            {sentence(row.title)} <b>{formatNs(row.ns)}</b>
          </span>
        ))}
      <span className="span-figure" title={rows.map(({ tip }) => tip).join('\n')}>
        {wallTitle(wall)} <b>{formatNs(wall.totalNs)}</b>
      </span>
    </div>
  )
}
