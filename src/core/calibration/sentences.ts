import { verdictOfRatio } from '../analysis/figures/figures.ts'
import type { BandwidthPoint, Calibration, Concurrency } from '../run/model.ts'
import { formatBandwidth, formatBytes, formatNs } from '../units.ts'
import { traitsOf } from '../analysis/device/traits.ts'

export const concurrencyTitles: Readonly<Record<keyof Concurrency, string>> = {
  transferWithKernel: 'a pinned transfer beside a kernel',
  pageableTransferWithKernel: 'a pageable transfer beside a kernel',
  kernelWithKernel: 'two small kernels together',
  bothDirections: 'both directions at once',
}

export const concurrencyTests = Object.keys(concurrencyTitles) as (keyof Concurrency)[]

export const directionTitles = { toDevice: 'To the device', fromDevice: 'From the device' } as const

/** Bytes per nanosecond. */
export const bandwidthOf = ({ bytes, durationNs }: BandwidthPoint): number => bytes / durationNs

/** Of the largest size: on a CPU smaller ones can be faster, since they fit in the cache. */
const sustained = (curve: readonly BandwidthPoint[]) => bandwidthOf(curve.at(-1)!)

/** Less than this is within the noise of a calibration. */
const clearFactor = 1.25

const listOf = (items: readonly string[], type: Intl.ListFormatType = 'conjunction') =>
  new Intl.ListFormat('en-GB', { type }).format(items)

function bandwidthSentence({ toDevice, fromDevice }: Calibration): string {
  const speeds = (kind: 'pinned' | 'pageable') => [toDevice, fromDevice].map((direction) => sustained(direction[kind]))
  const [pinned, pageable] = [speeds('pinned'), speeds('pageable')]
  const gains = [pinned[0] / pageable[0], pinned[1] / pageable[1]]
  // A gain in one direction only is more likely a disturbance than the memory.
  const advice =
    Math.min(...gains) >= clearFactor
      ? `pinning is up to ${Math.max(...gains).toFixed(1)} times as fast`
      : 'pinning brings no clear gain'
  const [[up, down], [slowUp, slowDown]] = [pinned.map(formatBandwidth), pageable.map(formatBandwidth)]
  return `In large transfers, pinned memory reaches ${up} to the device and ${down} from it; pageable memory ${slowUp} and ${slowDown}, so ${advice}.`
}

function sizeSentence({ toDevice, fromDevice }: Calibration): string {
  const enough = (curve: readonly BandwidthPoint[]) =>
    curve.find((point) => bandwidthOf(point) >= 0.8 * sustained(curve))!.bytes
  const [smallest] = toDevice.pinned
  const size = formatBytes(Math.max(enough(toDevice.pinned), enough(fromDevice.pinned)))
  return `A pinned transfer needs ${size} to reach 80% of that; writing ${formatBytes(smallest.bytes)} takes ${formatNs(smallest.durationNs)}.`
}

function duplexSentence({ toDevice, fromDevice, twoQueues }: Calibration): string {
  if (verdictOfRatio(twoQueues.bothDirections) === 'serial') return 'Transfers in the two directions take turns.'
  const [up, down] = [toDevice, fromDevice].map(({ duplexBandwidth }) => formatBandwidth(duplexBandwidth))
  const alone = (sustained(toDevice.pinned) + sustained(fromDevice.pinned)) / 2
  const factor = (toDevice.duplexBandwidth + fromDevice.duplexBandwidth) / alone
  return `With both directions at once they reach ${up} and ${down}: in total ${factor.toFixed(1)} times the speed of one alone.`
}

function concurrencySentence(from: string, concurrency: Concurrency): string {
  const titles = (verdict: string) =>
    concurrencyTests
      .filter((test) => verdictOfRatio(concurrency[test]) === verdict)
      .map((test) => concurrencyTitles[test])
  const [yes, partly, no] = [titles('overlapped'), titles('partial'), titles('serial')]
  if (no.length === concurrencyTests.length) return `From ${from} this driver runs nothing together.`
  const clauses = [
    yes.length > 0 && `runs ${listOf(yes)}`,
    partly.length > 0 && `only partly runs ${listOf(partly)}`,
    no.length > 0 && `does not run ${listOf(no, 'disjunction')}`,
  ]
  return `From ${from} this driver ${clauses.filter(Boolean).join('; it ')}.`
}

function outOfOrderSentence({ twoQueues, outOfOrderQueue }: Calibration): string {
  if (!outOfOrderQueue) return 'The device has no out-of-order queues.'
  const same = concurrencyTests.every(
    (test) => verdictOfRatio(twoQueues[test]) === verdictOfRatio(outOfOrderQueue[test]),
  )
  return same
    ? 'From one out-of-order queue it does the same.'
    : concurrencySentence('one out-of-order queue', outOfOrderQueue)
}

function costSentence({ launchLatencyNs, commandNs: { profiled, unprofiled } }: Calibration): string {
  const launch = `A kernel starts ${formatNs(launchLatencyNs)} after it is enqueued on an idle device.`
  return `${launch} A tiny command takes ${formatNs(profiled)} profiled and ${formatNs(unprofiled)} unprofiled.`
}

/** What a calibration means, for the terminal and the window alike. */
export function calibrationSentences(calibration: Calibration): string[] {
  const { twoQueues, device } = calibration
  return [
    concurrencySentence('two queues', twoQueues),
    outOfOrderSentence(calibration),
    ...(traitsOf(device).sharesCoresWithHost
      ? ['On a CPU device transfers and kernels share the cores, so running together need not save time.']
      : []),
    bandwidthSentence(calibration),
    sizeSentence(calibration),
    duplexSentence(calibration),
    costSentence(calibration),
  ]
}
