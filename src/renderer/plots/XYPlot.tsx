import { line } from 'd3'
import { Axes } from './Axes.tsx'
import { Figure, markProps, type FigureProps } from './Figure.tsx'
import type { Axis } from './scales.ts'

export interface Point {
  readonly x: number
  readonly y: number
  /** Drawn as an error bar. */
  readonly range?: readonly [low: number, high: number]
  /** `best` gets a ring, `near` a dashed one, and `failed` is a cross that the line leaves out. */
  readonly mark?: 'best' | 'near' | 'failed'
  /** Instead of the series' name and the two values. */
  readonly tip?: string
  readonly onPick?: () => void
}

export interface Series {
  readonly name: string
  /** Any CSS colour, such as `var(--to-device)`. */
  readonly color: string
  /** In the order of the line. */
  readonly points: readonly Point[]
  /** `none` makes a scatter plot. */
  readonly line?: 'solid' | 'dashed' | 'none'
}

function Legend({ series }: { series: readonly Series[] }) {
  return series.map(({ name, color, line = 'solid' }) => (
    <span key={name}>
      <svg width={20} height={10} style={{ color }} className={`plot-series ${line}`}>
        <path className="plot-line" d="M0,5H20" />
        <circle className="plot-dot" cx={10} cy={5} r={2.5} />
      </svg>
      {name}
    </span>
  ))
}

/** Lines and scattered points. It has a legend when there are several series. */
export function XYPlot({ series, x, y, ...figure }: FigureProps & { series: readonly Series[]; x: Axis; y: Axis }) {
  const drawable = (point: Point) =>
    (!x.log || point.x > 0) && (!y.log || point.y > 0) && Number.isFinite(point.x + point.y)
  const drawn = series.map((each) => ({ ...each, points: each.points.filter(drawable) }))
  const points = drawn.flatMap((each) => each.points)
  const ys = points.flatMap((point) => [point.y, ...(point.range ?? [])])
  return (
    <Figure {...figure} legend={series.length > 1 && <Legend series={series} />}>
      {(size) => (
        <Axes size={size} x={x} y={y} xs={points.map((point) => point.x)} ys={ys}>
          {(atX, atY) =>
            drawn.map(({ name, color, points, line: stroke = 'solid' }) => (
              <g key={name} className={`plot-series ${stroke}`} style={{ color }}>
                <path
                  className="plot-line"
                  d={
                    line<Point>(
                      (point) => atX(point.x),
                      (point) => atY(point.y),
                    )(points.filter(({ mark }) => mark !== 'failed')) ?? ''
                  }
                />
                {points.map((point, index) => (
                  <g
                    key={index}
                    transform={`translate(${atX(point.x)} ${atY(point.y)})`}
                    {...markProps(point.tip ?? `${name}\n${x.format(point.x)}: ${y.format(point.y)}`, point.onPick)}
                  >
                    {point.range && (
                      <line
                        className="plot-range"
                        y1={atY(point.range[0]) - atY(point.y)}
                        y2={atY(point.range[1]) - atY(point.y)}
                      />
                    )}
                    <circle className={`plot-ring ${point.mark ?? ''}`} r={7.5} />
                    {point.mark === 'failed' ? (
                      <path className="plot-cross" d="M-4,-4L4,4M-4,4L4,-4" />
                    ) : (
                      <circle className="plot-dot" r={3} />
                    )}
                  </g>
                ))}
              </g>
            ))
          }
        </Axes>
      )}
    </Figure>
  )
}
