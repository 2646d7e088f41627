import type { Loop } from '../analysis/phases/loops/model.ts'
import { formatCount, formatNs } from '../units.ts'

type Plotted = Pick<Loop, 'iterations' | 'medianNs' | 'p99Ns' | 'groups'>

/** The iterations `[first, end)`. */
export interface IterationBar {
  readonly first: number
  readonly end: number
  readonly meanNs: number
  readonly longestNs: number
  readonly longest: number
}

/** What a plot of iteration times draws. Its axis ends at `topNs`, so that one stall does not flatten the rest. */
export function iterationBars({ iterations, medianNs, p99Ns, groups }: Plotted): {
  bars: IterationBar[]
  topNs: number
} {
  const bars = groups.totalNs.map((totalNs, at) => {
    const [first, end] = [at * groups.size, Math.min((at + 1) * groups.size, iterations)]
    return { first, end, meanNs: totalNs / (end - first), longestNs: groups.longestNs[at], longest: groups.longest[at] }
  })
  const usualNs = Math.max(4 * medianNs, Math.min(1.2 * p99Ns, 10 * medianNs))
  return { bars, topNs: Math.min(Math.max(...groups.longestNs), usualNs) || 1 }
}

const heights = '▁▂▃▄▅▆▇█'

/** The plot in one line of at most `width` characters. Each shows the highest of its bars. */
export function iterationLine(loop: Plotted, width: number): string {
  const { bars, topNs } = iterationBars(loop)
  const after = ` #${formatCount(loop.iterations - 1)}; █ is ${formatNs(topNs)} or more`
  const columns = Math.min(bars.length, Math.max(width - after.length - 3, 10))
  const cells = Array.from({ length: columns }, (_, column) => {
    const own = bars.slice(
      Math.floor((column * bars.length) / columns),
      Math.floor(((column + 1) * bars.length) / columns),
    )
    return heights[Math.min(Math.floor((7 * Math.max(...own.map(({ meanNs }) => meanNs))) / topNs), 7)]
  })
  return `#0 ${cells.join('')}${after}`
}
