import { gapSentence } from '../trace/gaps.ts'
import type { TraceHeader } from '../trace/header.ts'
import { deviceLabel } from '../trace/names.ts'
import { plural } from '../units.ts'
import {
  bucketFor,
  inkNames,
  inkOf,
  lanesOf,
  maxInks,
  type InkName,
  type Lane,
  type TimeRange,
  type Unmeasured,
} from './model.ts'
import { markerInk } from './palette.ts'
import type { Timeline } from './timeline.ts'
import { plainLine } from '../text.ts'
import { formatEnds } from './axis.ts'

export type PaintText = (ink: InkName, text: string) => string

const maxDevices = 16
const maxQueues = 12
const nameWidth = 16
const unmeasuredMarks = { 'not timed': '·', paused: '╌' }
const heights = ' ▁▂▃▄▅▆▇█'

/** Each takes its part from the inks of the overlap strip: both, compute only and transfer only. */
const stateLines: readonly (readonly [string, InkName, (parts: Float64Array) => number])[] = [
  ['Compute', 'compute', ([both, compute]) => both + compute],
  ['Transfer', 'transfer', ([both, , transfer]) => both + transfer],
  ['Overlap', 'both', ([both]) => both],
]

/** Any time at all shows. */
const cellOf = (part: number): string => heights[part <= 0 ? 0 : Math.min(Math.max(Math.round(part * 8), 1), 8)]

/** Names come from the profiled program, and must not steer the terminal. */
function line(name: string, cells: readonly (readonly [InkName, string])[], paint: PaintText): string {
  const letters = [...plainLine(name)]
  const label = letters.length > nameWidth ? `${letters.slice(0, nameWidth - 1).join('')}…` : letters.join('')
  let text = ''
  for (let first = 0, end = 0; first < cells.length; first = end) {
    let run = ''
    for (; end < cells.length && cells[end][0] === cells[first][0]; end++) run += cells[end][1]
    text += paint(cells[first][0], run)
  }
  return `${label.padEnd(nameWidth)} │${text}│`
}

/** The index is read this much finer than a character, so that time seldom lands in the wrong one. */
const bucketsPerColumn = 32

/** How much of each column a lane's rows fill, at `column * maxInks + ink`. */
function fillOf({ index }: Timeline, lane: Lane, span: TimeRange, columns: number): Float64Array {
  const perNs = columns / (span.endNs - span.startNs)
  const fill = new Float64Array(columns * maxInks)
  const spread = (startNs: number, endNs: number, ink: number, density: number) => {
    const from = Math.max((startNs - span.startNs) * perNs, 0)
    const to = Math.min((endNs - span.startNs) * perNs, columns)
    for (let column = Math.floor(from); column < to && from < to; column++) {
      fill[column * maxInks + ink] += density * (Math.min(to, column + 1) - Math.max(from, column))
    }
  }
  for (const track of lane.rows) {
    const bins = index.bins(track, span.startNs, span.endNs, bucketFor(1 / perNs / bucketsPerColumn))
    const { bars, busy, startNs, bucketNs } = bins
    for (let at = 0; at < bars.length; at += 4) spread(bars[at], bars[at + 1], inkOf(bars[at + 3]), 1)
    busy.forEach((ns, at) => {
      const fromNs = startNs + Math.floor(at / maxInks) * bucketNs
      if (ns > 0) spread(fromNs, fromNs + bucketNs, at % maxInks, ns / bucketNs)
    })
  }
  return fill
}

/**
 * A small Gantt chart of `span`, `width` characters wide. As in the window, a cell is as tall as it is busy.
 * Empty if the span is. It draws the `devices` that are given, or else the first few.
 */
export function textGantt(
  header: TraceHeader,
  whole: Timeline,
  span: TimeRange,
  originNs: number,
  width: number,
  paint: PaintText = (_, text) => text,
  devices?: readonly number[],
): string {
  const spanNs = span.endNs - span.startNs
  if (spanNs <= 0) return ''
  const timeline = whole.within(span)
  const columns = Math.max(width - nameWidth - 3, 20)
  const cellsOf = (lane: Lane) => {
    const fill = fillOf(timeline, lane, span, columns)
    // Markers are no work, unless nothing can be told from them.
    const inks = header.has.kinds ? markerInk : maxInks
    return Array.from({ length: columns }, (_, column) => fill.subarray(column * maxInks, column * maxInks + inks))
  }
  const marksUsed = new Set<Unmeasured['why']>()
  /** Where most of a cell went unmeasured, its height would pass for idle time. */
  const marked = (lane: Lane, cells: (readonly [InkName, string])[]) => {
    for (const [why, mark] of Object.entries(unmeasuredMarks) as [Unmeasured['why'], string][]) {
      const stretches = (lane.unmeasured ?? []).filter((stretch) => stretch.why === why)
      cells.forEach((_, column) => {
        const [fromNs, toNs] = [column, column + 1].map((edge) => span.startNs + (edge * spanNs) / columns)
        const partsNs = stretches.map(({ startNs, endNs }) =>
          Math.max(Math.min(endNs, toNs) - Math.max(startNs, fromNs), 0),
        )
        if (2 * partsNs.reduce((sum, ns) => sum + ns, 0) <= toNs - fromNs) return
        cells[column] = ['marker', mark]
        marksUsed.add(why)
      })
    }
    return cells
  }
  const gap = gapSentence(header)
  const lines = gap ? [gap] : []
  const deviceOf = ({ type, owner, shared }: Lane) =>
    type === 'queue' && !shared ? header.queues[owner].device : owner
  const drawn = lanesOf(timeline.info).filter(({ type }) => type === 'overlap' || type === 'queue')
  const byDevice = [...Map.groupBy(drawn, deviceOf)].sort(([a], [b]) => a - b)
  for (const [device, lanes] of devices
    ? byDevice.filter(([one]) => devices.includes(one))
    : byDevice.slice(0, maxDevices)) {
    const strip = lanes.find(({ type }) => type === 'overlap')
    if (header.has.kinds && !strip) continue
    if (header.devices.length > 1) lines.push(plainLine(deviceLabel(header, device)))
    const states = strip ? cellsOf(strip) : null
    for (const [name, ink, part] of states ? stateLines : []) {
      lines.push(
        line(
          name,
          marked(
            strip!,
            states!.map((parts) => [ink, cellOf(part(parts))]),
          ),
          paint,
        ),
      )
    }
    const queues = lanes.filter((lane) => lane !== strip)
    const own = queues.filter(({ shared }) => !shared)
    // A shared lane stands for very many queues, so it takes the place of the count of those left out.
    const shared = queues.find((lane) => lane.shared)
    for (const lane of shared ? [...own, shared] : own.slice(0, maxQueues)) {
      const cells = cellsOf(lane).map((parts) => {
        const ink = inkNames.command[parts.indexOf(Math.max(...parts))]
        return [ink, cellOf(parts.reduce((sum, part) => sum + part))] as const
      })
      if (marked(lane, cells).some(([, cell]) => cell !== ' ')) lines.push(line(`  ${lane.name}`, cells, paint))
    }
    if (!shared && own.length > maxQueues) lines.push(`  and ${plural(own.length - maxQueues, 'more queue')}`)
  }
  if (!devices && byDevice.length > maxDevices) lines.push(`and ${plural(byDevice.length - maxDevices, 'more device')}`)
  const [from, to] = formatEnds(span, originNs)
  lines.push(`${' '.repeat(nameWidth + 1)}${from} ${to.padStart(columns + 1 - from.length)}`)
  const key = [...marksUsed].map((why) => `${unmeasuredMarks[why]} ${why}`).join('   ')
  if (key) lines.push(' '.repeat(nameWidth + 2) + key)
  return lines.join('\n')
}
