import { scaleBand } from 'd3'
import { areaOf, BottomAxis, LeftLabel, shortened } from './Axes.tsx'
import { Figure, markProps } from './Figure.tsx'
import { rulerOf, type Axis } from './scales.ts'
import { medianTime } from '../../core/run/median.ts'

const rowHeight = 30
const axisHeight = 28
const longestLabel = 28

export interface Strip {
  readonly name: string
  readonly color: string
  readonly values: readonly number[]
}

/** Each strip's values as dots on one axis, with a bar at their median. */
export function StripPlot({
  label,
  strips,
  x,
  noun,
}: {
  label: string
  strips: readonly Strip[]
  x: Axis
  noun: string
}) {
  const names = strips.map((strip) => shortened(strip.name, longestLabel))
  return (
    <Figure label={label} height={strips.length * rowHeight + axisHeight}>
      {(size) => {
        const area = areaOf(size, names)
        const ruler = rulerOf(
          x,
          strips.flatMap((strip) => strip.values),
          [area.left, area.right],
          72,
        )
        const rows = scaleBand([...strips.keys()], [area.top, area.bottom])
        return (
          <>
            <BottomAxis area={area} ruler={ruler} />
            {strips.map(({ color, values }, row) => {
              const middle = values.length > 0 ? medianTime(values) : undefined
              return (
                <g key={row} style={{ color }} transform={`translate(0 ${rows(row)! + rows.bandwidth() / 2})`}>
                  <LeftLabel area={area} y={0}>
                    {names[row]}
                  </LeftLabel>
                  {middle !== undefined && (
                    <line className="plot-median" x1={ruler.scale(middle)} x2={ruler.scale(middle)} y1={-12} y2={12} />
                  )}
                  {values.map((value, index) => (
                    <circle
                      key={index}
                      className="plot-dot faint"
                      cx={ruler.scale(value)}
                      // In order from top to bottom, so that equal values do not hide each other and drift shows.
                      cy={16 * ((index + 0.5) / values.length - 0.5)}
                      r={3.5}
                      {...markProps(`${noun} ${index + 1}: ${x.format(value)}`)}
                    />
                  ))}
                </g>
              )
            })}
          </>
        )
      }}
    </Figure>
  )
}
