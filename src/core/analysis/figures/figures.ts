import { rememberNothing, type Remember } from '../../byte-cache.ts'
import type { Verdict } from '../../run/model.ts'
import type { Figures } from '../../run/summary.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { isWork } from '../../trace/model.ts'
import { missingOn } from '../../trace/gaps.ts'
import { deviceLabel } from '../../trace/names.ts'
import { wholeRun, type Scope } from '../../trace/scope.ts'
import { type TraceSource } from '../../trace/source.ts'
import { State, anyTransfer, timeWith } from './activity.ts'
import { commandBlocks, touches, type Interval } from './command-blocks.ts'
import { scopeStretches } from './scope-stretches.ts'
import type { DeviceSurvey } from './estimates/survey.ts'
import { ScopeActivity } from './scope-activity.ts'
import type { Reading } from './block-pass.ts'
import { isEstimated, withEstimates } from './estimates/estimated-source.ts'
import { PossibleTime } from './possible-time.ts'
import { untimedByDevice, type UntimedCommands } from './untimed.ts'

export type { Interval }

const overlappedFrom = 0.7
export const serialBelow = 0.05

export function verdictOfRatio(ratio: number): Verdict {
  if (ratio >= overlappedFrom) return 'overlapped'
  return ratio < serialBelow ? 'serial' : 'partial'
}

/** The verdict that holds whatever the untimed commands and impossible times really were. */
function verdictOf(figures: Omit<Figures, 'verdict'>, untimed: UntimedCommands, activity: ScopeActivity): Verdict {
  const { computeNs, transferNs, overlapNs, impossibleNs, spanNs, idleNs, pausedNs = 0, device } = figures
  const [kernelsNs, transfersNs] = [untimed.kernels.lengthNs, untimed.transfers.lengthNs]
  const mostHideable = Math.min(computeNs + kernelsNs, transferNs + transfersNs)
  if (mostHideable === 0) return 'not-applicable'
  if (computeNs === 0 || transferNs === 0) return 'unknown'
  const worst = verdictOfRatio((overlapNs - impossibleNs) / mostHideable)

  const seemingOverlapNs = computeNs + transferNs - (spanNs - pausedNs - idleNs)
  const amongUntimedNs = untimed.takeTurns ? 0 : Math.min(kernelsNs, transfersNs)
  const bestWith = (moreNs: number) =>
    verdictOfRatio((seemingOverlapNs + amongUntimedNs + moreNs) / Math.min(computeNs, transferNs))
  // What ran beside the untimed commands takes sweeps to find, and seldom matters.
  if (bestWith(0) !== worst) return 'unknown'
  if (bestWith(kernelsNs + transfersNs) === worst) return worst
  const besideNs =
    timeWith(activity.timeByState(untimed.kernels.intervals())[device], anyTransfer, State.overlap) +
    timeWith(activity.timeByState(untimed.transfers.intervals())[device], State.compute, State.overlap)
  return bestWith(besideNs) === worst ? worst : 'unknown'
}

/** The part of a range that lies on the axis, in whole nanoseconds. */
export function onAxis({ endNs }: TraceHeader, range: Interval): Interval {
  const cut = (ns: number) => Math.min(Math.max(Math.round(ns), 0), endNs)
  return { startNs: cut(range.startNs), endNs: Math.max(cut(range.startNs), cut(range.endNs)) }
}

/**
 * The figures of every device, in the header's order. The span of a run or a region is that of the device's work. The
 * span of a range is the range, so idle time at its ends counts.
 */
export function figuresOf(source: TraceSource, scope: Scope, remember: Remember = rememberNothing): Figures[] {
  const reading = withEstimates({ source, remember })
  const all = figuresIn(reading, scope)
  if (!isEstimated(reading.source)) return all
  const { measured, survey } = reading.source
  return figuresIn(measured, scope).map((timed, device) =>
    withMeasuredOverlap(all[device], timed, survey.devices[device]),
  )
}

/** Whether commands ran together cannot be estimated. The share that did among the timed ones stands for all. */
function withMeasuredOverlap(all: Figures, timed: Figures, { computeError, transferError }: DeviceSurvey): Figures {
  const [moreComputeNs, moreTransferNs] = [all.computeNs - timed.computeNs, all.transferNs - timed.transferNs]
  if (moreComputeNs === 0 && moreTransferNs === 0) return all
  const scaled = (part: 'kernelOverlapNs' | 'duplexNs' | 'overlapNs', of: (figures: Figures) => number) =>
    Math.round((timed[part] * of(all)) / of(timed)) || 0
  const unseen = timed.verdict === 'not-applicable' && all.verdict !== 'not-applicable'
  return {
    ...all,
    overlapNs: scaled('overlapNs', ({ computeNs, transferNs }) => Math.min(computeNs, transferNs)),
    overlapRatio: timed.overlapRatio,
    kernelOverlapNs: scaled('kernelOverlapNs', ({ computeNs }) => computeNs),
    duplexNs: scaled('duplexNs', ({ transferNs }) => transferNs),
    impossibleNs: timed.impossibleNs,
    verdict: unseen ? 'unknown' : timed.verdict,
    estimated: {
      computeErrorNs: Math.round(moreComputeNs * computeError),
      transferErrorNs: Math.round(moreTransferNs * transferError),
    },
  }
}

/** The time within `span` in which the recording was paused and nothing that it holds ran. */
function pausedNsIn(header: TraceHeader, span: Interval, activity: ScopeActivity, device: number): number {
  const paused = new PossibleTime()
  for (const { startNs, endNs } of header.pauses ?? [])
    paused.add(Math.max(startNs, span.startNs), Math.min(endNs, span.endNs))
  if (paused.intervals().length === 0) return 0
  return paused.lengthNs - timeWith(activity.timeByState(paused.intervals())[device], State.compute | anyTransfer)
}

function isRepeatedRegion({ regions }: TraceHeader, scope: Scope): boolean {
  const stretches = regions.filter(({ name }) => scope.type === 'region' && name === scope.name)
  return stretches.length > 1 || (stretches[0]?.rangeCount ?? 0) > 1
}

function figuresIn({ source, remember }: Reading, scope: Scope): Figures[] {
  const { header } = source
  const range = scope.type === 'range' ? onAxis(header, scope) : undefined
  const activity = new ScopeActivity(source, scope, remember)
  const untimed = untimedByDevice(source, scope, remember)
  const isMeasured =
    !range && !isEstimated(source) && untimed.every(({ count }, device) => count === 0 && !missingOn(header, device))
  const togetherNs = isMeasured ? activity.togetherNs : undefined
  const ofRun = isRepeatedRegion(header, scope) ? new ScopeActivity(source, wholeRun, remember) : undefined
  return activity.timeByState(range && [range]).map((totals, device) => {
    const extent = activity.extents[device]
    const { startNs, endNs } = extent ? (range ?? extent) : { startNs: range?.startNs ?? 0, endNs: range?.startNs ?? 0 }
    const computeNs = timeWith(totals, State.compute)
    const transferNs = timeWith(totals, anyTransfer)
    const overlapNs = timeWith(totals, State.overlap)
    const pausedNs = pausedNsIn(header, { startNs, endNs }, activity, device)
    const busyNs = timeWith(totals, State.compute | anyTransfer)
    const idleNs = endNs - startNs - pausedNs - busyNs
    const allBusyNs = ofRun && extent ? timeWith(ofRun.timeByState([extent])[device], State.compute | anyTransfer) : 0
    const otherWorkNs = Math.min(allBusyNs - busyNs, idleNs)
    const figures = {
      name: header.devices[device].name,
      label: deviceLabel(header, device),
      device,
      startNs,
      spanNs: endNs - startNs,
      computeNs,
      transferNs,
      toDeviceNs: timeWith(totals, State.toDevice),
      fromDeviceNs: timeWith(totals, State.fromDevice),
      withinDeviceNs: timeWith(totals, State.withinDevice),
      overlapNs,
      idleNs,
      ...(otherWorkNs > 0 && { otherWorkNs }),
      ...(pausedNs > 0 && { pausedNs }),
      kernelOverlapNs: timeWith(totals, State.kernelOverlap),
      duplexNs: timeWith(totals, State.duplex),
      ...(togetherNs && { togetherNs: togetherNs[device] }),
      impossibleNs: timeWith(totals, State.impossible),
      overlapRatio: overlapNs === 0 ? 0 : overlapNs / Math.min(computeNs, transferNs),
      untimedCommands: untimed[device].count,
      missing: missingOn(header, device),
    }
    return { ...figures, verdict: figures.missing ? 'unknown' : verdictOf(figures, untimed[device], activity) }
  })
}

/** First START to last END of the scope's kernels and transfers, across devices. Both are 0 if there are none. */
export function extentOf(run: TraceSource, scope: Scope, given: Remember = rememberNothing): Interval {
  const { source, remember } = withEstimates({ source: run, remember: given })
  const { startNs: fromNs, endNs: toNs } = scope.type === 'range' ? scope : { startNs: 0, endNs: Infinity }
  const commands = scopeStretches(source, scope)
  let firstNs = Infinity
  let lastNs = -Infinity
  for (const block of commandBlocks(source, remember)) {
    const { work, first, end } = block
    const parts = touches(work, { startNs: fromNs, endNs: toNs }) ? commands.within(block) : []
    if (!work || parts.length === 0) continue
    if (parts[0][1] - parts[0][0] === end - first && work.startNs >= fromNs && work.endNs < toNs) {
      firstNs = Math.min(firstNs, work.startNs)
      lastNs = Math.max(lastNs, work.endNs)
      continue
    }
    const { kind, startNs, endNs } = source.load('commands', ['kind', 'startNs', 'endNs'], first, end)
    for (const [from, to] of parts) {
      for (let row = from; row < to; row++) {
        if (!(isWork(kind[row]) && startNs[row] < toNs && (startNs[row] >= fromNs || endNs[row] > fromNs))) continue
        firstNs = Math.min(firstNs, startNs[row])
        lastNs = Math.max(lastNs, endNs[row])
      }
    }
  }
  if (firstNs > lastNs) return { startNs: 0, endNs: 0 }
  return { startNs: Math.max(firstNs, fromNs), endNs: Math.min(lastNs, toNs) }
}

export function spanOf(source: TraceSource, scope: Scope, remember: Remember = rememberNothing): number {
  const { startNs, endNs } = extentOf(source, scope, remember)
  return endNs - startNs
}
