import { interpolateRgb, least, range, scaleLinear } from 'd3'
import { useEffect, useRef, useState, type KeyboardEvent, type MouseEvent } from 'react'
import { untimedCell, type RankActivity, type RankRow } from '../../core/analysis/ranks/activity.ts'
import { formatInstant } from '../../core/timeline/axis.ts'
import { usePalette } from '../panels/parts.tsx'
import { useSize } from '../plots/use-size.ts'
import { useView } from '../state/view.ts'

/** Thinner rows could not be hit, so very many ranks scroll. */
const rowHeights = { least: 3, most: 20 }
const labelHeight = 14
const untimedColor = 'rgb(128 128 128 / 35%)'

interface Cell {
  readonly row: number
  readonly column: number
}

/** A cell with any work at all is visible. */
function useShade(): (percent: number) => string {
  const shade = interpolateRgb('transparent', usePalette().compute)
  return (percent) => (percent === untimedCell ? untimedColor : shade(percent === 0 ? 0 : 0.1 + 0.009 * percent))
}

const nameOf = ({ rank, host }: RankRow) => `Rank ${rank}${host ? ` on ${host}` : ''}`

function showInTimeline({ commands }: RankRow, column: number): void {
  const columns = range(commands.length).filter((one) => commands[one] >= 0)
  const nearest = least(columns, (one) => Math.abs(one - column))
  if (nearest !== undefined)
    useView.setState({ reveal: { commands: [commands[nearest]] }, selected: commands[nearest] })
}

export function RankMapLegend({ activity }: { activity: RankActivity }) {
  const shade = useShade()
  return (
    <span className="rank-legend muted">
      Device busy 0% <i style={{ background: `linear-gradient(to right, ${shade(1)}, ${shade(100)})` }} /> 100%
      {activity.rows.some(({ busy }) => busy.includes(untimedCell)) && (
        <>
          <i className="untimed" style={{ background: untimedColor }} /> not timed
        </>
      )}
    </span>
  )
}

/** Ranks against time. The canvas has one pixel for each cell, and is stretched. */
export function RankMap({ activity, slowest }: { activity: RankActivity; slowest: number | null }) {
  const { rows, startNs, endNs } = activity
  const columns = rows[0].busy.length
  const [scroller, { width, height }] = useSize<HTMLDivElement>()
  const canvas = useRef<HTMLCanvasElement>(null)
  const [pointed, setPointed] = useState<Cell | null>(null)
  const originNs = useView((view) => view.outline?.originNs ?? 0)
  const time = scaleLinear([startNs - originNs, endNs - originNs], [0, 100])
  const instant = (ns: number, stepNs: number) => formatInstant(ns, stepNs, Math.max(...time.domain().map(Math.abs)))
  const shade = useShade()
  const colors = range(untimedCell, 101).map(shade).join(';')
  const rowHeight = Math.min(Math.max(Math.floor(height / rows.length), rowHeights.least), rowHeights.most)

  useEffect(() => {
    const [context, styles] = [canvas.current!.getContext('2d')!, colors.split(';')]
    context.clearRect(0, 0, columns, rows.length)
    rows.forEach(({ busy }, row) =>
      busy.forEach((percent, column) => {
        context.fillStyle = styles[percent - untimedCell]
        context.fillRect(column, row, 1, 1)
      }),
    )
  }, [rows, columns, colors])

  const within = (row: number, column: number): Cell => ({
    row: Math.min(Math.max(Math.floor(row), 0), rows.length - 1),
    column: Math.min(Math.max(Math.floor(column), 0), columns - 1),
  })

  function cellAt({ clientX, clientY }: MouseEvent): Cell {
    const box = canvas.current!.getBoundingClientRect()
    return within((clientY - box.top) / rowHeight, ((clientX - box.left) / box.width) * columns)
  }

  const pick = ({ row, column }: Cell) => showInTimeline(rows[row], column)

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key]
    if (step) {
      const next = cell ? within(cell.row + step[0], cell.column + step[1]) : within(0, 0)
      setPointed(next)
      event.currentTarget.scrollTop = next.row * rowHeight - height / 2
    } else if (event.key === 'Enter' && cell) pick(cell)
    else return
    event.preventDefault()
    event.stopPropagation()
  }

  function describe({ row, column }: Cell): string {
    const percent = rows[row].busy[column]
    const at = instant(time.invert((100 * (column + 0.5)) / columns), (endNs - startNs) / columns)
    return `${nameOf(rows[row])}: ${percent === untimedCell ? 'not timed' : `${percent}% busy`} at ${at}`
  }

  const cell = pointed && within(pointed.row, pointed.column)
  const slowestRow = rows.findIndex(({ rank }) => rank === slowest)
  // Among more ranks than fit, the slowest is the one to see first.
  useEffect(() => {
    canvas.current!.closest('.rank-rows')!.scrollTop = slowestRow * rowHeight - height / 2
  }, [slowestRow, rowHeight, height])
  const labelEvery = 2 ** Math.max(Math.ceil(Math.log2(labelHeight / rowHeight)), 0)
  const isLabelled = (row: number) =>
    row === slowestRow ||
    (row % labelEvery === 0 && (slowestRow < 0 || Math.abs(row - slowestRow) * rowHeight >= labelHeight))
  const placeOf = (row: number) => ({ top: row * rowHeight, height: rowHeight })
  const spareHeight = Math.max(height - rows.length * rowHeight, 0)
  const ticks = time.ticks(Math.max(width / 160, 2))
  return (
    <div className="rank-map">
      <div
        ref={scroller}
        className="rank-rows"
        role="application"
        aria-label="Ranks against time"
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div
          className="rank-cells"
          style={{ height: rows.length * rowHeight }}
          onPointerMove={(event) => setPointed(cellAt(event))}
          onPointerLeave={() => setPointed(null)}
          onClick={(event) => pick(cellAt(event))}
        >
          <canvas ref={canvas} width={columns} height={rows.length} />
          {range(rows.length)
            .filter(isLabelled)
            .map((row) => (
              <span
                key={row}
                className={row === slowestRow ? 'rank-label slowest' : 'rank-label'}
                style={{ top: Math.max(row * rowHeight + (rowHeight - labelHeight) / 2, 0) }}
              >
                {nameOf(rows[row])}
              </span>
            ))}
          {slowestRow >= 0 && <div className="rank-mark slowest" style={placeOf(slowestRow)} />}
          {cell && <div className="rank-mark" style={placeOf(cell.row)} />}
        </div>
      </div>
      <div className="rank-axis" style={{ width: `calc(${width}px - var(--gutter) - 12px)`, bottom: spareHeight }}>
        {ticks
          .filter((ns) => time(ns) < 95)
          .map((ns) => (
            <span key={ns} style={{ left: `${time(ns)}%` }}>
              {ns === 0 ? '0' : instant(ns, ticks[1] - ticks[0] || 1)}
            </span>
          ))}
      </div>
      <p className="rank-reading" aria-live="polite">
        {cell && describe(cell)}
      </p>
    </div>
  )
}
