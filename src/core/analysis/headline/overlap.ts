import type { Verdict } from '../../run/model.ts'
import type { Figures, RuleName } from '../../run/summary.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { formatNs, formatOverlapRatio, formatPercent, plural } from '../../units.ts'
import { hasNothingToGain, workingNs, worthHiding, type KnownFigures } from '../attribution/working-time.ts'

export interface Described extends KnownFigures {
  /** The figures are of a region's commands, between which the device may have run others. */
  readonly ofRegion?: boolean
  /** Of the part between set-up and tear-down. */
  readonly mainPhase?: Figures
  /** The leading cause of lost time, as a sentence, and what it cost. */
  readonly leading?: { readonly rule: RuleName; readonly cause: string; readonly costNs: number }
}

type Header = Pick<TraceHeader, 'has'>

const devicesNamed = 3

const verdictWords: Readonly<Record<Verdict, string>> = {
  overlapped: 'Overlapped',
  partial: 'Partly overlapped',
  serial: 'Serial',
  'not-applicable': 'Nothing to overlap',
  unknown: 'Overlap unknown',
}

export const uncapitalized = (text: string): string => text.charAt(0).toLowerCase() + text.slice(1)

export const tookTurns = ({ verdict }: Described): boolean => verdict === 'serial' || verdict === 'partial'

/** Overlap has saved, or could save, a part of the time that is worth knowing. So it is in a pipeline, and may be where it is unknown. */
export function overlapMatters(figures: Described): boolean {
  if (figures.missing || figures.verdict === 'not-applicable') return false
  if (figures.verdict === 'unknown') return true
  return figures.overlapNs >= worthHiding * workingNs(figures) || !hasNothingToGain(figures)
}

function overlapSentence(figures: Described, word: string): string {
  const { computeNs, transferNs, overlapNs, overlapRatio } = figures
  const share = overlapNs === 0 ? 'none' : formatOverlapRatio(overlapRatio)
  return computeNs <= transferNs
    ? `${word}: ${share} of ${formatNs(computeNs)} of compute overlapped a transfer.`
    : `${word}: ${share} of ${formatNs(transferNs)} of transfer overlapped a kernel.`
}

function nothingToOverlap({ computeNs, transferNs, kernelOverlapNs, duplexNs }: Described): string {
  if (computeNs > 0) {
    const together =
      kernelOverlapNs > 0 ? `kernels ran together for ${formatNs(kernelOverlapNs)}` : 'no two kernels ran together'
    return `No transfers to overlap with ${formatNs(computeNs)} of compute; ${together}.`
  }
  if (transferNs === 0) return 'No kernel or transfer ran.'
  const duplex = duplexNs > 0 ? `, ${formatNs(duplexNs)} of it in both directions at once` : ''
  return `No kernels to overlap with ${formatNs(transferNs)} of transfer${duplex}.`
}

function whyUnknown({ has }: Header, { untimedCommands, impossibleNs, spanNs }: Described): string {
  if (!has.kinds) return 'this trace does not tell kernels from transfers'
  const untimed = `${plural(untimedCommands, 'command has', 'commands have')} no usable timestamps`
  const impossible = `commands of one in-order queue seem to run together for ${formatNs(impossibleNs)}`
  const reasons = [untimedCommands > 0 && untimed, impossibleNs > 0 && impossible].filter(Boolean).join(', and ')
  if (!reasons) return 'too few of these commands were timed'
  return spanNs > 0 ? `${reasons}, which could change the verdict` : reasons
}

function verdictSentence(header: Header, figures: Described): string {
  const word = verdictWords[figures.verdict]
  if (figures.verdict === 'unknown') return `${word}: ${whyUnknown(header, figures)}.`
  return figures.verdict === 'not-applicable' ? nothingToOverlap(figures) : overlapSentence(figures, word)
}

function recordedPart({ computeNs, transferNs }: Described): string {
  const parts = [
    computeNs > 0 && `${formatNs(computeNs)} of compute`,
    transferNs > 0 && `${formatNs(transferNs)} of transfer`,
  ]
  const recorded = parts.filter(Boolean).join(' and ')
  return `Overlap and idle time are unknown${recorded && `; the recorded commands hold ${recorded}`}.`
}

/** One device's verdict with its figures. Pinning memory counts as transfer, and can pull a good pipeline's verdict down. */
export function verdictInFull(header: Header, figures: Described): string {
  const { mainPhase, missing, verdict } = figures
  if (missing && missing !== 'kinds') return recordedPart(figures)
  if (!mainPhase || mainPhase.verdict === verdict) return verdictSentence(header, figures)
  const between = `Between set-up and tear-down (${formatNs(mainPhase.spanNs)})`
  const main = uncapitalized(verdictSentence(header, mainPhase)).slice(0, -1)
  return `${between}, ${main}; with them, ${uncapitalized(verdictWords[verdict])}.`
}

/** The verdict where it is not the news. */
export function verdictInBrief(header: Header, figures: Described): string {
  const { verdict, transferNs, kernelOverlapNs } = figures
  if (verdict === 'unknown') return verdictInFull(header, figures)
  if (verdict !== 'not-applicable') return `${verdictWords[verdict]}, but overlap has nothing to gain.`
  return transferNs > 0 || kernelOverlapNs > 0 ? nothingToOverlap(figures) : 'No transfers to overlap.'
}

export function gainSentence(figures: Described): string {
  const more = figures.verdict === 'partial' ? 'More overlap' : 'Overlap'
  return `${more} has nothing to gain: it could hide under ${formatPercent(worthHiding)} of the span.`
}

/** A device's wait for others is told from this part of its span on. */
const leastWaitingShare = 0.1

function howDevicesMet(devices: readonly Described[]): string[] {
  const mostNs = Math.max(...devices.map(({ togetherNs = NaN }) => togetherNs))
  const time = devices.length > 2 ? `up to ${formatNs(mostNs)} each` : formatNs(mostNs)
  const waitOf = ({ breakdown }: Described) => breakdown?.dependencyNs ?? 0
  const waiter = devices.reduce((most, one) => (waitOf(one) > waitOf(most) ? one : most))
  return [
    mostNs === 0 && 'they never ran at the same time',
    mostNs > 0 && `they ran at the same time for ${time}`,
    waitOf(waiter) > leastWaitingShare * waiter.spanNs &&
      `${waiter.label} waited ${formatNs(waitOf(waiter))} for work elsewhere`,
  ].filter((clause) => clause !== false)
}

/** The verdicts of the busiest of several devices, and whether they worked together. */
export function verdictsOfDevices(devices: readonly Described[]): string {
  const busiest = devices.toSorted((a, b) => b.spanNs - a.spanNs).slice(0, devicesNamed)
  const named = devices
    .filter((one) => busiest.includes(one))
    .map(({ label, verdict }) => `${label}: ${verdictWords[verdict]}`)
  const more = devices.length - named.length
  return `${[...named, ...(more > 0 ? [`and ${plural(more, 'more device')}`] : []), ...howDevicesMet(devices)].join('; ')}.`
}
