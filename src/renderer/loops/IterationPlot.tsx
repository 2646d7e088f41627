import { iterationBars } from '../../core/queries/iteration-bars.ts'
import { formatCount, formatNs } from '../../core/units.ts'
import type { ListedLoop } from '../../protocol/loops.ts'
import { Axes } from '../plots/Axes.tsx'
import { Figure } from '../plots/Figure.tsx'

interface IterationPlotProps {
  readonly loop: ListedLoop
  readonly picked: number | null
  onPick(index: number): void
}

/** A bar for each iteration. In a long loop a bar is the mean of a group, and a paler one behind it the group's slowest. */
export function IterationPlot({ loop, picked, onPick }: IterationPlotProps) {
  const { iterations, medianNs, warmUpIterations } = loop
  const { bars: groups, topNs } = iterationBars(loop)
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
            const bars = groups.map(({ first, end, meanNs, longestNs, longest }) => {
              const [left, room, size] = [atX(first), atX(end) - atX(first), end - first]
              const width = room > 4 ? room - 1 : Math.max(room, 1)
              const tip =
                size === 1
                  ? `#${first}: ${formatNs(meanNs)}${first < warmUpIterations ? ', warming up' : ''}`
                  : `#${first} to #${end - 1}: mean ${formatNs(meanNs)}\nSlowest #${longest}: ${formatNs(longestNs)}`
              const state =
                picked !== null && picked >= first && picked < end ? 'picked' : end <= warmUpIterations ? 'warm-up' : ''
              return (
                <g key={first} className={`loop-bar ${state}`} data-tip={tip} onClick={() => onPick(longest)}>
                  <rect className="loop-column" x={left} width={room} y={area.top} height={area.bottom - area.top} />
                  {size > 1 && <rect opacity={0.35} {...bar(left, width, longestNs)} />}
                  <rect {...bar(left, width, meanNs)} />
                  {atY(longestNs) < area.top && <path d={`M${left + width / 2},${area.top - 6}l3.5,5h-7z`} />}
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
