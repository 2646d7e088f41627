import { color, extent, interpolateViridis, range, scaleBand, scaleSequentialSymlog } from 'd3'
import { textOn } from '../../core/timeline/palette.ts'
import { areaOf, LeftLabel, Titles } from './Axes.tsx'
import { Figure, markProps, type FigureProps } from './Figure.tsx'
import type { Point } from './XYPlot.tsx'

export interface Cell extends Pick<Point, 'mark' | 'tip' | 'onPick'> {
  /** Positions in the two lists of labels. */
  readonly column: number
  readonly row: number
  /** Null when it has none: not yet measured, or failed. */
  readonly value: number | null
}

interface Categories {
  readonly title?: string
  readonly labels: readonly string[]
}

interface Props extends FigureProps {
  readonly columns: Categories
  readonly rows: Categories
  readonly cells: readonly Cell[]
  format(value: number): string
}

/** Narrower cells show their value only in the tooltip. */
const labelledWidth = 46

/** Lower values are brighter. A `failed` cell takes no part in the colours. */
export function HeatMap({ columns, rows, cells, format, ...figure }: Props) {
  const valueOf = (cell: Cell) => (cell.mark === 'failed' ? null : cell.value)
  const [least, most] = extent(cells, valueOf)
  // Shades follow ratios, so that one very slow cell does not make all the others look alike.
  const shade = scaleSequentialSymlog([most ?? 1, least ?? 0], interpolateViridis)
  const legend = least !== undefined && (
    <span>
      {format(least)}
      <span
        className="plot-ramp"
        style={{ background: `linear-gradient(to left, ${range(0, 1.01, 0.2).map(interpolateViridis)})` }}
      />
      {format(most)}
    </span>
  )
  return (
    <Figure {...figure} legend={legend}>
      {(size) => {
        const area = areaOf(size, rows.labels, columns.title, rows.title)
        const x = scaleBand([...columns.labels.keys()], [area.left, area.right])
        const y = scaleBand([...rows.labels.keys()], [area.bottom, area.top])
        const [width, height] = [x.bandwidth(), y.bandwidth()]
        return (
          <>
            {columns.labels.map((label, column) => (
              <text key={column} x={x(column)! + width / 2} y={area.bottom + 15} textAnchor="middle">
                {label}
              </text>
            ))}
            {rows.labels.map((label, row) => (
              <LeftLabel key={row} area={area} y={y(row)! + height / 2}>
                {label}
              </LeftLabel>
            ))}
            <Titles area={area} x={columns.title} y={rows.title} />
            {cells.map((cell) => {
              const value = valueOf(cell)
              const fill = value === null ? undefined : color(shade(value))!.formatHex()
              const text = value === null ? (cell.mark === 'failed' ? '✕' : '') : format(value)
              return (
                <g
                  key={`${cell.column} ${cell.row}`}
                  className={`plot-cell ${cell.mark ?? ''}`}
                  style={{ color: fill && textOn(fill) }}
                  transform={`translate(${x(cell.column)} ${y(cell.row)})`}
                  {...markProps(
                    cell.tip ?? `${columns.labels[cell.column]}, ${rows.labels[cell.row]}: ${text}`,
                    cell.onPick,
                  )}
                >
                  <rect
                    x={1}
                    y={1}
                    width={Math.max(1, width - 2)}
                    height={Math.max(1, height - 2)}
                    rx={3}
                    style={{ fill }}
                  />
                  <rect
                    className="plot-ring"
                    x={4}
                    y={4}
                    width={Math.max(1, width - 8)}
                    height={Math.max(1, height - 8)}
                    rx={2}
                  />
                  <text x={width / 2} y={height / 2} dy="0.32em">
                    {value === null || width >= labelledWidth ? text : ''}
                  </text>
                </g>
              )
            })}
          </>
        )
      }}
    </Figure>
  )
}
