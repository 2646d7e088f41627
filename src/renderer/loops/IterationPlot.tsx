import { range } from 'd3'
import { formatCount, formatNs } from '../../core/units.ts'
import type { ListedLoop } from '../../protocol/loops.ts'
import { Axes } from '../plots/Axes.tsx'
import { Figure } from '../plots/Figure.tsx'

interface IterationPlotProps {
  readonly loop: ListedLoop
  readonly picked: number | null
  onPick(index: number): void
}

/** The axis ends at this many times the median, or above the 99th percentile, so that one stall does not flatten the rest. */
const mostMedians = 4

/** A bar for each iteration. In a long loop a bar is the mean of a group, and a paler one behind it the group's slowest. */
export function IterationPlot({ loop, picked, onPick }: IterationPlotProps) {
  const { groups, iterations, medianNs, p99Ns, warmUpIterations } = loop
  const { size, totalNs, longestNs, longest } = groups
  const topNs = Math.min(Math.max(...longestNs), Math.max(mostMedians * medianNs, Math.min(1.2 * p99Ns, 20 * medianNs)))
  const x = { format: (index: number) => (Number.isInteger(index) ? formatCount(index) : '') }
  const y = { format: (ns: number) => (ns === 0 ? '0' : formatNs(ns)) }
  return (
    <Figure label="The time of each iteration">
      {(box) => (
        <Axes size={box} x={x} y={y} xs={[iterations]} ys={[topNs]}>
          {(atX, atY, area) => {
            const bar = (left: number, width: number, ns: number) => {
              const top = Math.max(atY(ns), area.top)
              return { x: left, width, y: top, height: area.bottom - top }
            }
            const bars = range(totalNs.length).map((group) => {
              const [first, end] = [group * size, Math.min((group + 1) * size, iterations)]
              const [left, room, meanNs] = [atX(first), atX(end) - atX(first), totalNs[group] / (end - first)]
              const width = room > 4 ? room - 1 : Math.max(room, 1)
              const tip =
                size === 1
                  ? `#${first}: ${formatNs(meanNs)}${first < warmUpIterations ? ', warming up' : ''}`
                  : `#${first} to #${end - 1}: mean ${formatNs(meanNs)}\nSlowest #${longest[group]}: ${formatNs(longestNs[group])}`
              const state =
                picked !== null && picked >= first && picked < end ? 'picked' : end <= warmUpIterations ? 'warm-up' : ''
              return (
                <g key={group} className={`loop-bar ${state}`} data-tip={tip} onClick={() => onPick(longest[group])}>
                  <rect className="loop-column" {...bar(left, room, Infinity)} />
                  {size > 1 && <rect opacity={0.35} {...bar(left, width, longestNs[group])} />}
                  <rect {...bar(left, width, meanNs)} />
                  {atY(longestNs[group]) < area.top && <path d={`M${left + width / 2},${area.top - 6}l3.5,5h-7z`} />}
                </g>
              )
            })
            return (
              <>
                {bars}
                <line
                  className="plot-median dashed"
                  x1={area.left}
                  x2={area.right}
                  y1={atY(medianNs)}
                  y2={atY(medianNs)}
                />
              </>
            )
          }}
        </Axes>
      )}
    </Figure>
  )
}
