import { sum } from 'simple-statistics'
import { describeCommand } from '../../../trace/describe.ts'
import { CommandFlag, Kind, none } from '../../../trace/model.ts'
import { formatCount, formatNs, formatPercent } from '../../../units.ts'
import { awaitedBefore, awaitedBetween } from '../../attribution/awaited-before.ts'
import { isOwn, type DeviceWork } from '../../attribution/device-work.ts'
import { launchPriceOf, ownKernels, type LaunchPrice } from '../../attribution/launch-price.ts'
import { workingNs } from '../../attribution/working-time.ts'
import type { DeviceModel } from '../../device/device-model.ts'
import type { Loop } from '../../phases/loops/model.ts'
import type { CostTally } from './cost-tally.ts'
import { idleFrom, isWorthWarning, lossFinding, steadyNs } from './loss.ts'
import type { LossRule } from './rule.ts'

const fewestLaunches = 64
/** So few will do where they are a range of a loop that has enough. */
const fewestOfLoop = 8
/** Some of any short loop is launching. It takes this part of the working time to be what limits it. */
const limitsFrom = 0.3
/** Drivers stamp START before a launch is under way: an empty kernel reads as 5 to 6 µs on NVIDIA's. */
const mostOverheadInKernelNs = 6000

/**
 * Charges each launch its price, as far as the device had nothing to run meanwhile. Gaps alone would miss most of this,
 * since a tiny kernel's own duration is mostly launch, and hides the enqueue of the next.
 */
function chargeExposed(
  work: DeviceWork,
  kernels: Uint32Array,
  { callsNs, ownNs }: LaunchPrice,
  exposed: CostTally,
): void {
  const { byStart, model } = work
  const { kind, flags, startNs, endNs } = work.trace.commands
  let overheadNs = model.sharesCoresWithHost ? 0 : Math.min(callsNs, mostOverheadInKernelNs)
  for (let i = 0; i < kernels.length; i++) {
    if (!(flags[kernels[i]] & CommandFlag.skipped))
      overheadNs = Math.min(overheadNs, endNs[kernels[i]] - startNs[kernels[i]])
  }
  for (let i = 0, busyUntil = 0; i < byStart.length; i++) {
    const command = byStart[i]
    const isKernel = kind[command] === Kind.kernel
    const workFromNs = Math.min(startNs[command] + (isKernel ? overheadNs : 0), endNs[command])
    // The first launch after a wait is part of what that wait costs.
    if (isKernel && isOwn(work, command) && awaitedBetween(work, i > 0 ? byStart[i - 1] : none, command) === none) {
      exposed.add(Math.min(workFromNs - busyUntil, callsNs + ownNs), command)
    }
    if (endNs[command] > busyUntil) busyUntil = endNs[command]
  }
}

const launchesPerIteration = (loop: Loop | undefined): number =>
  sum((loop?.profile.work ?? []).map(({ kind, count }) => (kind === Kind.kernel ? count : 0)))

function savingSentence(loop: Loop | undefined, launches: number, eachNs: number): string {
  const inLoop = launchesPerIteration(loop)
  // The loop speaks for the scope only if it has nearly all of the launches.
  if (!loop || inLoop < 2 || inLoop * loop.iterations < 0.9 * launches)
    return `Each launch less saves about ${formatNs(eachNs)}.`
  return `An iteration of ${formatNs(loop.medianNs)} has ${formatCount(Math.round(inLoop))} launches, and each one less saves about ${formatNs(eachNs)}.`
}

function timingCaveat({ calibration }: DeviceModel): string {
  const times = calibration ? calibration.commandNs.profiled / calibration.commandNs.unprofiled : 0
  return times >= 1.2
    ? ` Every launch was timed, which on this device makes it ${times.toFixed(1)} times as costly.`
    : ' Every launch was timed, which adds to its cost.'
}

export const launchBound: LossRule = {
  name: 'launch-bound',
  supersedes: ['host-bound'],
  watch({ model, loops, tally }) {
    const describe = ({ trace }: DeviceWork, { command }: { command: number }) => describeCommand(trace, command)
    // The same time seen from the host and from the device, so the larger counts.
    const [exposed, restarts] = [tally(describe), tally(describe)]
    const sums = { launches: 0, callsNs: 0, ownNs: 0, includesTiming: false }
    return {
      claimsRestart(gap, work) {
        const { command, previous, reason } = gap
        const { kind, call } = work.trace.commands
        if ((reason !== 'issuing' && reason !== 'launching') || previous === none || call[command] === none)
          return false
        return kind[command] === Kind.kernel && kind[previous] === Kind.kernel && awaitedBefore(gap, work) === none
      },
      chargeRestart: ({ restartNs, command }) => restarts.add(restartNs, command),
      work(work) {
        const kernels = ownKernels(work)
        const price = launchPriceOf(work, kernels)
        if (!price) return
        const launches = work.weight * kernels.length
        sums.launches += launches
        sums.callsNs += launches * price.callsNs
        sums.ownNs += launches * price.ownNs
        sums.includesTiming ||= price.includesTiming
        chargeExposed(work, kernels, price, exposed)
      },
      finding(totals) {
        const { launches } = sums
        const [lost, price] =
          restarts.totalNs * totals.gapPrice > exposed.totalNs ? [restarts, totals.gapPrice] : [exposed, 1]
        const spanNs = workingNs(totals.summary)
        const costNs = Math.round(Math.min(lost.totalNs * price, spanNs))
        const isWorthTelling = costNs >= limitsFrom * spanNs || restarts.totalNs * totals.gapPrice >= idleFrom * spanNs
        const isLongLoop = loops.some((loop) => loop.iterations * launchesPerIteration(loop) >= fewestLaunches)
        if (launches < (isLongLoop ? fewestOfLoop : fewestLaunches) || lost.count === 0 || !isWorthTelling) return null

        const limits = costNs >= limitsFrom * spanNs && isWorthWarning(totals, steadyNs(totals, lost) * price)
        const each = (ns: number) => formatNs(ns / launches)
        const own = sums.ownNs > sums.callsNs / 2 ? `, ${each(sums.ownNs)} of that outside OpenCL` : ''
        return lossFinding(
          { severity: limits ? 'warning' : 'note', costNs, count: launches, commands: lost.evidence },
          {
            cause: `Launching kernels takes ${formatPercent(costNs / spanNs)} of the time, at ${each(sums.callsNs + sums.ownNs)} a launch.`,
            message:
              `${formatCount(launches)} launches, such as ${lost.example}, took the host ${each(sums.callsNs + sums.ownNs)} each${own}. ` +
              `The device had nothing to run for ${formatNs(costNs)} of launching.` +
              (sums.includesTiming ? timingCaveat(model) : ''),
            fix:
              'Launch less often: fuse kernels that follow each other, or give one launch the work of several. ' +
              savingSentence(loops[0], launches, costNs / lost.count),
          },
        )
      },
    }
  },
}
