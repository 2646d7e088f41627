// What a reader must know of how a run was recorded, before trusting its figures.
import type { Figures } from '../../run/summary.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { formatNs, formatPercent } from '../../units.ts'
import { workingNs, type KnownFigures } from '../attribution/working-time.ts'
import { eventPriceNs, lengtheningPriceNs, type TimingReport } from '../figures/recorder-time.ts'
import type { Loop } from '../phases/loops/model.ts'

/** From this share of the working time on, recording has changed the figures enough to say so. */
const notableDelay = 0.1
/** A shorter delay is lost in the noise between two runs. */
const leastDelayNs = 1e6
/** Sampling alone seldom leaves this share of a total in doubt. */
const notableError = 0.2

/** Such as `12 ms ± 5%`, for a total that may be an estimate. */
export function totalText(figures: Figures, total: 'compute' | 'transfer'): string {
  const ns = figures[`${total}Ns`]
  const errorNs = figures.estimated?.[`${total}ErrorNs`] ?? 0
  if (errorNs === 0) return formatNs(ns)
  return `${formatNs(ns)} ± ${formatPercent(Math.max(errorNs / ns, 0.01))}`
}

/** Null unless some of these figures are estimates. */
export function estimateSentence(timing: TimingReport | undefined, devices: readonly Figures[]): string | null {
  const estimated = devices.filter((figures) => figures.estimated)
  if (estimated.length === 0) return null
  const errors = estimated.map(
    ({ estimated: error, computeNs, transferNs }) =>
      (error!.computeErrorNs + error!.transferErrorNs) / (computeNs + transferNs),
  )
  const error = formatPercent(Math.max(...errors, 0.01))
  const share = timing ? timing.timedCommands / (timing.timedCommands + timing.skippedCommands) : NaN
  const timed = share < 0.01 ? 'under 1%' : share > 0.99 ? 'nearly all' : share > 0 ? formatPercent(share) : 'some'
  return `Device times are estimates (± ${error}): ${timed} of the commands were timed, since timing all would slow the program.`
}

/** The compute time leaves out what timing adds to a kernel on a GPU, and tables keep it. Null unless that shows. */
export function lengtheningSentence(header: TraceHeader, devices: readonly Figures[]): string | null {
  const isLengthened = ({ device, computeNs, estimated }: Figures) =>
    lengtheningPriceNs(header, device) > 0 && (estimated?.computeErrorNs ?? 0) > notableError * computeNs
  return devices.some(isLengthened)
    ? 'Timing lengthens tiny kernels, so their totals can add up to more than the compute time.'
    : null
}

/**
 * About how much longer the device's work took for being recorded, or null if that is little. `share` is the part of the
 * run's commands that the figures cover. A loop whose iterations went untimed has their time without the recorder's.
 */
export function inflationSentence(
  header: TraceHeader,
  timing: TimingReport,
  devices: readonly KnownFigures[],
  share = 1,
  hasOwnIterationTime = false,
): string | null {
  const [longest] = devices.toSorted((a, b) => b.spanNs - a.spanNs)
  if (!longest || longest.missing) return null
  const spanNs = workingNs(longest)
  const part = share * timing.busiestThreadShare
  // The recorder's time delays a device only where that waited for it, which may be in any gap for the noting of calls.
  const idleNs = Math.max(longest.idleNs - (longest.spanNs - spanNs), 0)
  const heldNs = Math.min((longest.breakdown?.recorderNs ?? 0) + part * timing.notingNs, idleNs)
  // On a GPU, timing also lengthens each command.
  const mostNs = heldNs + (part * timing.timedCommands * lengtheningPriceNs(header, longest.device)) / 2
  const delayNs = Math.min(part * timing.recorderNs, mostNs, 0.99 * spanNs)
  if (!(delayNs >= leastDelayNs && delayNs >= notableDelay * spanNs)) return null
  if (hasOwnIterationTime)
    return `Recording lengthened the span ${howMuch(spanNs, delayNs)} (${formatNs(delayNs)}), which the iteration's time leaves out.`
  return `Timing and recording inflate these figures ${howMuch(spanNs, delayNs)}: ${formatNs(delayNs)} of the span is the profiler's.`
}

/** A few long pauses can make the profiler's share of the span small, while most of an ordinary iteration is its own. */
export function iterationInflationSentence(
  header: Pick<TraceHeader, 'costs'>,
  timing: TimingReport,
  { medianNs, iterations, commandsPerIteration, profile }: Loop,
): string | null {
  // Where commands were skipped, the iteration's time is that of the untimed ones.
  if (timing.estimated) return null
  const priceNs = commandsPerIteration * Math.min(eventPriceNs(header.costs), timing.recorderNs / timing.timedCommands)
  const idleNs = Math.max(profile.iterationNs - (profile.busyNs ?? 0), 0)
  const delayNs = Math.min(priceNs, idleNs + priceNs / 2, 0.99 * medianNs)
  if (!(iterations * delayNs >= leastDelayNs && delayNs >= notableDelay * medianNs)) return null
  return `Timing inflates an iteration ${howMuch(medianNs, delayNs)}: ${formatNs(delayNs)} of each is the profiler's.`
}

function howMuch(recordedNs: number, delayNs: number): string {
  const times = recordedNs / (recordedNs - delayNs)
  return times >= 1.95 ? `about ${times.toFixed(times < 10 ? 1 : 0)} times` : `by about ${formatPercent(times - 1)}`
}

/** Null if the whole program was recorded. */
export function pauseSentence(
  { pauses = [] }: Pick<TraceHeader, 'pauses'>,
  devices: readonly Figures[],
): string | null {
  if (pauses.length === 0) return null
  const pausedNs = Math.max(0, ...devices.map((figures) => figures.pausedNs ?? 0))
  return `Only part of the program was recorded${pausedNs > 0 ? `; ${formatNs(pausedNs)} of the span was paused` : ''}.`
}
