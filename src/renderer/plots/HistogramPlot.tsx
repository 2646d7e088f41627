import type { Histogram } from '../../core/queries/statistics-model.ts'
import { formatCount, formatNs } from '../../core/units.ts'
import { Axes } from './Axes.tsx'
import { Figure, markProps, type FigureProps } from './Figure.tsx'

/** One outlier among millions still gets a bar that can be seen. */
const leastBarHeight = 2
/** For a bin without width: every duration was the same. */
const loneBarWidth = 16

interface Props extends FigureProps {
  readonly histogram: Histogram
  readonly color: string
  readonly medianNs?: number | null
  readonly onPick?: (fromNs: number, toNs: number) => void
}

export function HistogramPlot({ histogram: { edgesNs, counts }, color, medianNs, onPick, ...figure }: Props) {
  const countAxis = { format: (count: number) => formatCount(Math.floor(count)) }
  return (
    <Figure {...figure}>
      {(size) => (
        <Axes size={size} x={{ format: formatNs, log: 10 }} y={countAxis} xs={edgesNs} ys={counts}>
          {(x, y, { top, bottom }) => (
            <g style={{ color }}>
              {counts.map((count, bin) => {
                if (count === 0) return null
                const [fromNs, toNs] = [edgesNs[bin], edgesNs[bin + 1]]
                const width = x(toNs) - x(fromNs) || loneBarWidth
                const across = { x: (x(fromNs) + x(toNs) - width) / 2, width: Math.max(1, width - 1) }
                const height = Math.max(leastBarHeight, bottom - y(count))
                const tip = `${formatNs(fromNs)} to ${formatNs(toNs)}: ${formatCount(count)}`
                return (
                  <g key={bin} className="plot-bin" {...markProps(tip, onPick && (() => onPick(fromNs, toNs)))}>
                    <rect {...across} y={top} height={bottom - top} fill="transparent" />
                    <rect {...across} y={bottom - height} height={height} fill="currentColor" />
                  </g>
                )
              })}
              {medianNs ? (
                <line className="plot-median dashed" x1={x(medianNs)} x2={x(medianNs)} y1={top} y2={bottom} />
              ) : null}
            </g>
          )}
        </Axes>
      )}
    </Figure>
  )
}
