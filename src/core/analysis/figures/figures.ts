import { firstAbove, rowsWhere } from '../../columns/order.ts'
import type { Verdict } from '../../run/model.ts'
import { Timing, isWork, type Trace } from '../../trace/model.ts'
import { missingOn } from '../../trace/gaps.ts'
import { deviceLabel } from '../../trace/names.ts'
import { commandsInScope, type Scope } from '../../trace/scope.ts'
import { State, activityOf, anyTransfer, timeByState, timeWith, workByDevice, type Activity } from './activity.ts'
import type { Figures } from '../../run/summary.ts'
import { doubtOf, type Doubt } from './untimed.ts'

const overlappedFrom = 0.7
export const serialBelow = 0.05

export interface Interval {
  readonly startNs: number
  readonly endNs: number
}

export function verdictOfRatio(ratio: number): Verdict {
  if (ratio >= overlappedFrom) return 'overlapped'
  return ratio < serialBelow ? 'serial' : 'partial'
}

/** The verdict that holds whatever the untimed commands and impossible times really were. */
function verdictOf(figures: Omit<Figures, 'verdict'>, doubt: Doubt, falseOverlapNs: number): Verdict {
  const { computeNs, transferNs, overlapNs, impossibleNs } = figures
  const mostHideable = Math.min(computeNs + doubt.computeNs, transferNs + doubt.transferNs)
  if (mostHideable === 0) return 'not-applicable'
  if (computeNs === 0 || transferNs === 0) return 'unknown'
  const worst = verdictOfRatio((overlapNs - impossibleNs) / mostHideable)
  const best = verdictOfRatio((overlapNs + falseOverlapNs + doubt.overlapNs) / Math.min(computeNs, transferNs))
  return worst === best ? best : 'unknown'
}

/** From the first to the last busy moment within `range`. */
function busyPart({ times, states }: Activity, range: Interval): Interval {
  const first = firstAbove(times, range.startNs)
  const last = firstAbove(times, Math.ceil(range.endNs) - 1) - 1
  const startNs = states[first - 1] ? range.startNs : times[first]
  const endNs = states[last] ? range.endNs : times[last]
  return startNs < endNs ? { startNs, endNs } : { startNs: range.startNs, endNs: range.startNs }
}

/** Each device's untimed commands in a scope. */
export function untimedByDevice(trace: Trace, scope: Scope): Uint32Array[] {
  const { timing, queue, length } = trace.commands
  let untimed = rowsWhere(length, (command) => timing[command] !== Timing.timed)
  if (untimed.length > 0) {
    const inScope = commandsInScope(trace, scope)
    untimed = untimed.filter((command) => inScope[command])
  }
  return trace.devices.map((_, device) => untimed.filter((command) => trace.queues[queue[command]].device === device))
}

/** One device's figures from its activity, or from the part within `range`. See `untimedByDevice`. */
export function figuresIn(
  trace: Trace,
  device: number,
  activity: Activity,
  untimed: Uint32Array,
  range?: Interval,
): Figures {
  return figuresGiven(trace, device, activity, doubtOf(trace, activity, untimed), range)
}

/** It reads no column. */
export function figuresGiven(
  trace: Trace,
  device: number,
  activity: Activity,
  doubt: Doubt,
  range?: Interval,
): Figures {
  const whole = range && { startNs: Math.round(range.startNs), endNs: Math.round(range.endNs) }
  const { startNs, endNs } = whole ? busyPart(activity, whole) : activity
  const totals = timeByState(activity, startNs, endNs)
  const computeNs = timeWith(totals, State.compute)
  const transferNs = timeWith(totals, anyTransfer)
  const overlapNs = timeWith(totals, State.overlap)
  const busyNs = timeWith(totals, State.compute | anyTransfer)
  const figures = {
    name: trace.devices[device].name,
    label: deviceLabel(trace, device),
    device,
    startNs,
    spanNs: endNs - startNs,
    computeNs,
    transferNs,
    toDeviceNs: timeWith(totals, State.toDevice),
    fromDeviceNs: timeWith(totals, State.fromDevice),
    withinDeviceNs: timeWith(totals, State.withinDevice),
    overlapNs,
    idleNs: endNs - startNs - busyNs,
    kernelOverlapNs: timeWith(totals, State.kernelOverlap),
    duplexNs: timeWith(totals, State.duplex),
    impossibleNs: timeWith(totals, State.impossible),
    overlapRatio: overlapNs === 0 ? 0 : overlapNs / Math.min(computeNs, transferNs),
    untimedCommands: doubt.untimedCommands,
    missing: missingOn(trace, device),
  }
  const falseOverlapNs = computeNs + transferNs - busyNs - overlapNs
  const verdict = figures.missing ? 'unknown' : verdictOf(figures, doubt, falseOverlapNs)
  return { ...figures, verdict }
}

/** The figures of every device, in the order of `trace.devices`. */
export function figuresOf(trace: Trace, scope: Scope): Figures[] {
  const untimed = untimedByDevice(trace, scope)
  return workByDevice(trace, commandsInScope(trace, scope)).map((work, device) =>
    figuresIn(trace, device, activityOf(trace, work), untimed[device], scope.type === 'range' ? scope : undefined),
  )
}

/** First START to last END of the scope's kernels and transfers, across devices. Both are 0 if there are none. */
export function extentOf(trace: Trace, scope: Scope): Interval {
  const { kind, startNs, endNs } = trace.commands
  const inScope = commandsInScope(trace, scope)
  let first = Infinity
  let last = -Infinity
  for (let command = 0; command < inScope.length; command++) {
    if (!inScope[command] || !isWork(kind[command])) continue
    if (startNs[command] < first) first = startNs[command]
    if (endNs[command] > last) last = endNs[command]
  }
  if (first > last) return { startNs: 0, endNs: 0 }
  if (scope.type !== 'range') return { startNs: first, endNs: last }
  return { startNs: Math.max(first, scope.startNs), endNs: Math.min(last, scope.endNs) }
}

export function spanOf(trace: Trace, scope: Scope): number {
  const { startNs, endNs } = extentOf(trace, scope)
  return endNs - startNs
}
