import { scaleLinear } from 'd3'
import { iterationBars } from '../queries/iteration-bars.ts'
import type { Palette } from '../timeline/palette.ts'
import type { Picture } from '../timeline/picture.ts'
import type { Point, Surface } from '../timeline/surface.ts'
import { formatCount, formatNs, formatPercent } from '../units.ts'
import type { LoopPlot, SamplePlot, SpanShare } from './model.ts'
import { wrap } from './pictures.ts'
import { medianTime } from '../run/median.ts'

const size = 12
const rowHeight = 48
/** A narrower picture has fewer labels on a line. */
const roomyWidth = 720

/** A bar of the whole span, with its parts named below. */
export function sharePicture(share: SpanShare, width: number, palette: Palette): Picture {
  const parts = [
    ['Compute only', share.computeNs, palette.compute],
    ['Both', share.bothNs, palette.both],
    ['Transfer only', share.transferNs, palette.transfer],
    ['Idle', share.idleNs, palette.border],
  ] as const
  const spanNs = parts.reduce((sum, [, ns]) => sum + ns, 0)
  const perLine = width >= roomyWidth ? parts.length : share.estimated ? 1 : 2
  const top = share.name ? 20 : 4
  return {
    width,
    height: top + 20 + (18 * parts.length) / perLine,
    draw(surface) {
      if (share.name) surface.text(linesOf(surface, share.name, width, 1)[0], 0, 14, { size, color: palette.text })
      let barX = 0
      let textX = 0
      parts.forEach(([title, ns, color], at) => {
        const text = `${title} ${share.estimated ? '≈ ' : ''}${formatNs(ns)} (${formatPercent(ns / spanNs)})`
        const y = top + 18 + 18 * Math.floor(at / perLine)
        if (perLine < parts.length) textX = (at % perLine) * Math.round(width * 0.58)
        surface.rect(barX, top, (width * ns) / spanNs, 10, color)
        surface.rect(textX, y, 10, 10, color)
        surface.text(text, textX + 15, y + 9, { size, color: palette.muted })
        barX += (width * ns) / spanNs
        textX += Math.round(surface.measure(text, { size })) + 32
      })
    },
  }
}

const linesOf = (surface: Surface, text: string, width: number, most: number): string[] =>
  wrap(text, width, { size }, (line, font) => surface.measure(line, font), most)

const dot = (x: number, y: number): Point[] =>
  Array.from({ length: 16 }, (_, i) => [x + 3.5 * Math.cos((i * Math.PI) / 8), y + 3.5 * Math.sin((i * Math.PI) / 8)])

/** A dot for each repetition and a line at each median, on an axis from zero. Each row's words stand above it. */
function samplePicture({ rows }: SamplePlot, width: number, palette: Palette): Picture {
  const longest = rows.reduce((most, { timesNs }) => Math.max(most, ...timesNs), 1)
  const tickCount = width < roomyWidth ? 3 : 6
  const scale = scaleLinear([0, longest], [4, width - 28]).nice(tickCount)
  const [left, right] = scale.range()
  const bottom = rows.length * rowHeight
  return {
    width,
    height: bottom + 20,
    draw(surface) {
      const ticks = scale.ticks(tickCount)
      for (const tick of ticks) {
        const label = tick === 0 ? '0' : formatNs(tick)
        surface.text(label, scale(tick), bottom + 13, { size: 11, color: palette.muted, align: 'center' })
      }
      rows.forEach(({ name, timesNs }, row) => {
        const [top, y] = [row * rowHeight, (row + 1) * rowHeight - 14]
        const middle = timesNs.length > 0 ? medianTime(timesNs) : null
        const words = middle === null ? 'no complete repetition' : `median ${formatNs(middle)}`
        const room = width - surface.measure(`: ${words}`, { size })
        const label = rows.length > 1 ? `${linesOf(surface, name, room, 1)[0]}: ${words}` : words
        surface.text(label, 0, top + 15, { size, color: palette.text })
        for (const tick of ticks) surface.rect(Math.round(scale(tick)), y - 12, 1, 24, palette.border)
        surface.rect(left, y - 0.5, right - left, 1, palette.border)
        timesNs.forEach((ns, at) => surface.polygon(dot(scale(ns), y + ((at * 2) % 5) * 2.5 - 5), palette.compute))
        if (middle !== null) surface.rect(scale(middle) - 0.75, y - 12, 1.5, 24, palette.text)
      })
    },
  }
}

/** A bar for each iteration or group of them, and a line at the median. A bar that is cut off has a tip. */
function loopPicture({ loop }: LoopPlot, width: number, palette: Palette): Picture {
  const { bars, topNs } = iterationBars(loop)
  const [left, top, bottom] = [56, 12, 112]
  const atX = scaleLinear([0, loop.iterations], [left, width - 16])
  const atY = scaleLinear([0, topNs], [bottom, top]).clamp(true)
  const label = { size: 11, color: palette.muted }
  return {
    width,
    height: bottom + 24,
    draw(surface) {
      for (const ns of atY.ticks(3)) {
        surface.rect(left, Math.round(atY(ns)), width - 16 - left, 1, palette.border)
        surface.text(ns === 0 ? '0' : formatNs(ns), left - 6, atY(ns) + 4, { ...label, align: 'right' })
      }
      for (const index of atX.ticks(width < roomyWidth ? 3 : 8).filter(Number.isInteger)) {
        surface.text(formatCount(index), atX(index), bottom + 16, { ...label, align: 'center' })
      }
      for (const { first, end, meanNs, longestNs } of bars) {
        const [x, room] = [atX(first), atX(end) - atX(first)]
        const [wide, middle] = [room > 4 ? room - 1 : room, x + room / 2]
        if (longestNs > 1.2 * meanNs) surface.rect(x, atY(longestNs), wide, bottom - atY(longestNs), palette.border)
        surface.rect(x, atY(meanNs), wide, bottom - atY(meanNs), palette.compute)
        if (longestNs > topNs)
          surface.polygon(
            [
              [middle, top - 7],
              [middle + 3.5, top - 2],
              [middle - 3.5, top - 2],
            ],
            palette.compute,
          )
      }
      surface.rect(left, atY(loop.medianNs), width - 16 - left, 1, palette.text)
    },
  }
}

export const plotPicture = (plot: SamplePlot | LoopPlot, width: number, palette: Palette): Picture =>
  'loop' in plot ? loopPicture(plot, width, palette) : samplePicture(plot, width, palette)
