import { deviceActivity, State, timeByState, timeWith, anyTransfer } from '../analysis/figures/activity.ts'
import { extentOf } from '../analysis/figures/figures.ts'
import { isWork, type Trace } from '../trace/model.ts'
import { gapSentence } from '../trace/gaps.ts'
import { deviceLabel } from '../trace/names.ts'
import { commandsInScope, type Scope } from '../trace/scope.ts'
import { formatNs, plural } from '../units.ts'
import { inkNames, maxInks, type InkName, type TimeRange } from './model.ts'
import { openingScope } from './opening.ts'
import { commandInk, markerInk } from './palette.ts'

export type PaintText = (ink: InkName, text: string) => string

const maxQueues = 12
const nameWidth = 16
const heights = ' ▁▂▃▄▅▆▇█'

/** Any time at all shows. */
const cellOf = (part: number): string => heights[part <= 0 ? 0 : Math.min(Math.max(Math.round(part * 8), 1), 8)]

/** Names come from the profiled program, and must not steer the terminal. */
const plain = (name: string): string => name.replace(/\p{C}/gu, ' ')

function line(name: string, cells: readonly (readonly [InkName, string])[], paint: PaintText): string {
  const letters = [...plain(name)]
  const label = letters.length > nameWidth ? `${letters.slice(0, nameWidth - 1).join('')}…` : letters.join('')
  let text = ''
  for (let first = 0, end = 0; first < cells.length; first = end) {
    let run = ''
    for (; end < cells.length && cells[end][0] === cells[first][0]; end++) run += cells[end][1]
    text += paint(cells[first][0], run)
  }
  return `${label.padEnd(nameWidth)} │${text}│`
}

/** Busy time by queue, at `column * maxInks + ink`. */
function queueColumns(trace: Trace, inScope: Uint8Array, span: TimeRange, columns: number): Float64Array[] {
  const { kind, direction, queue, startNs, endNs, length } = trace.commands
  const perNs = columns / (span.endNs - span.startNs)
  const busy: Float64Array[] = []
  for (let command = 0; command < length; command++) {
    if (!inScope[command] || !isWork(kind[command]) || !(startNs[command] >= 0)) continue
    const parts = (busy[queue[command]] ??= new Float64Array(columns * maxInks))
    const from = Math.max((startNs[command] - span.startNs) * perNs, 0)
    const to = Math.min((endNs[command] - span.startNs) * perNs, columns)
    const ink = trace.has.kinds ? commandInk(kind[command], direction[command]) : markerInk
    for (let column = Math.floor(from); column < to; column++) {
      parts[column * maxInks + ink] += Math.min(to, column + 1) - Math.max(from, column)
    }
  }
  return busy
}

/**
 * A small Gantt chart, `width` characters wide. As in the window, a cell is as tall as it is busy.
 * Empty if nothing in the scope is timed.
 */
export function textGantt(trace: Trace, scope: Scope, width: number, paint: PaintText = (_, text) => text): string {
  const span = extentOf(trace, scope)
  const spanNs = span.endNs - span.startNs
  if (spanNs <= 0) return ''
  const columns = Math.max(width - nameWidth - 3, 20)
  const columnNs = spanNs / columns
  const inScope = commandsInScope(trace, scope)
  const busy = queueColumns(trace, inScope, span, columns)
  const each = <Cell>(cell: (column: number) => Cell) => Array.from({ length: columns }, (_, column) => cell(column))
  const gap = gapSentence(trace)
  const lines = gap ? [gap] : []
  trace.devices.forEach((_, device) => {
    const queues = [...trace.queues.keys()].filter((queue) => busy[queue] && trace.queues[queue].device === device)
    if (queues.length === 0) return
    if (trace.devices.length > 1) lines.push(plain(deviceLabel(trace, device)))
    const activity = deviceActivity(trace, device, inScope)
    const totals = each((at) => timeByState(activity, span.startNs + at * columnNs, span.startNs + (at + 1) * columnNs))
    const stateLine = (name: string, ink: InkName, states: number) =>
      line(
        name,
        totals.map((total) => [ink, cellOf(timeWith(total, states) / columnNs)]),
        paint,
      )
    if (trace.has.kinds)
      lines.push(
        stateLine('Compute', 'compute', State.compute),
        stateLine('Transfer', 'transfer', anyTransfer),
        stateLine('Overlap', 'both', State.overlap),
      )
    for (const queue of queues.slice(0, maxQueues)) {
      const cells = each((column) => {
        const parts = busy[queue].subarray(column * maxInks, (column + 1) * maxInks)
        const ink = inkNames.command[parts.indexOf(Math.max(...parts))]
        return [ink, cellOf(parts.reduce((sum, part) => sum + part))] as const
      })
      lines.push(line(`  ${trace.queues[queue].name}`, cells, paint))
    }
    if (queues.length > maxQueues) lines.push(`  and ${plural(queues.length - maxQueues, 'more queue')}`)
  })
  lines.push(`${' '.repeat(nameWidth + 1)}0${formatNs(spanNs).padStart(columns + 1)}`)
  return lines.join('\n')
}

/** The same, of what the window would show first, with a caption if that is not the whole scope. */
export function openingGantt(trace: Trace, scope: Scope, width: number, paint?: PaintText): string {
  const shown = openingScope(trace, scope)
  return `${shown === scope ? '' : 'Between set-up and tear-down:\n'}${textGantt(trace, shown, width, paint)}`
}
