import { extentOf, onAxis } from '../analysis/figures/figures.ts'
import { readerOf, type RunReader } from '../run-reader.ts'
import { sentence } from '../trace/describe.ts'
import type { Trace } from '../trace/model.ts'
import type { Scope } from '../trace/scope.ts'
import { buildTimeline } from './build.ts'
import { openingOf } from './opening.ts'
import { textGantt, type PaintText } from './text.ts'
import type { Timeline } from './timeline.ts'
import { timeOriginOf } from './origin.ts'

export type Drawable = RunReader & { timeline(): Timeline }

/** For a trace that belongs to no run, such as a predicted one. */
export function drawable(trace: Trace): Drawable {
  const reader = readerOf(trace)
  return { ...reader, timeline: () => buildTimeline(reader) }
}

/** A Gantt chart of a scope in characters. Empty if nothing in a run or a region is timed. */
export function scopeGantt(
  run: Drawable,
  scope: Scope,
  originNs: number,
  width: number,
  paint?: PaintText,
  devices?: readonly number[],
): string {
  const { header } = run.source
  const span = scope.type === 'range' ? onAxis(header, scope) : extentOf(run.source, scope, run.remember)
  return textGantt(header, run.timeline(), span, originNs, width, paint, devices)
}

/** The same, of what the window would show first, with a caption if that is not the whole scope. */
export function openingGantt(
  run: Drawable,
  scope: Scope,
  width: number,
  paint?: PaintText,
  devices?: readonly number[],
): string {
  const { scope: shown, caption } = openingOf(run, scope, devices && run.source.header.devices[devices[0]]?.rank)
  return `${caption ? `${sentence(caption)}:\n` : ''}${scopeGantt(run, shown, timeOriginOf(run), width, paint, devices)}`
}

/** The same, of a trace that belongs to no run. Its times count from the scope's start. */
export function traceGantt(trace: Trace, scope: Scope, width: number, paint?: PaintText): string {
  const run = drawable(trace)
  return scopeGantt(run, scope, extentOf(run.source, scope, run.remember).startNs, width, paint)
}
