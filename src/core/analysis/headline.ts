import type { RunStatus } from '../run/model.ts'
import { gapSentence } from '../trace/gaps.ts'
import type { TraceHeader } from '../trace/model.ts'
import { formatNs, formatOverlapRatio, formatPercent, plural } from '../units.ts'
import type { Figures } from '../run/summary.ts'
import { asideNs, hasNothingToGain, worthHiding, type KnownFigures } from './attribution/working-time.ts'
import { traitsOf } from './device/traits.ts'

export interface Described extends KnownFigures {
  /** Of the part between set-up and tear-down. */
  readonly mainPhase?: Figures
  /** The leading cause of lost time, as a sentence, and what it cost. */
  readonly leading?: { readonly cause: string; readonly costNs: number }
}

type Header = Pick<TraceHeader, 'devices' | 'has' | 'notes'>

const devicesNamed = 3

const endings: Partial<Record<RunStatus, string>> = {
  recording: 'Still recording; these figures cover what has finished.',
  failed: 'The run failed; these figures cover what had finished.',
  crashed: 'The run crashed; these figures cover what had finished.',
  'timed-out': 'The run timed out; these figures cover what had finished.',
  cancelled: 'The run was stopped; these figures cover what had finished.',
  interrupted: 'The recording was interrupted; these figures cover what had finished.',
}

function idleSentence(figures: Described): string {
  const { idleNs, spanNs } = figures
  const aside = asideNs(figures)
  const part = aside >= 0.95 * idleNs ? 'nearly all' : formatNs(aside)
  const setUp = aside >= 0.1 * idleNs ? `, ${part} of that in set-up and tear-down` : ''
  const share = idleNs > 0.99 * spanNs ? 'over 99%' : formatPercent(idleNs / spanNs)
  return `The device idled for ${share} of the ${formatNs(spanNs)} span${setUp}.`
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
      kernelOverlapNs > 0 ? `Kernels ran together for ${formatNs(kernelOverlapNs)}` : 'No two kernels ran together'
    return `No transfers to overlap with ${formatNs(computeNs)} of compute. ${together}.`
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
  return spanNs > 0 ? `${reasons}, which could change the verdict` : reasons
}

function verdictSentence(header: Header, figures: Described): string {
  switch (figures.verdict) {
    case 'overlapped':
      return overlapSentence(figures, 'Overlapped')
    case 'partial':
      return overlapSentence(figures, 'Partly overlapped')
    case 'serial':
      return overlapSentence(figures, 'Serial')
    case 'not-applicable':
      return nothingToOverlap(figures)
    case 'unknown':
      return `Overlap unknown: ${whyUnknown(header, figures)}.`
  }
}

/** Pinning memory counts as transfer, and can be enough to pull a good pipeline's verdict down. */
function verdictSentences(header: Header, figures: Described): string {
  const { mainPhase } = figures
  const whole = verdictSentence(header, figures)
  if (!mainPhase || mainPhase.verdict === figures.verdict) return whole
  const between = `Between set-up and tear-down (${formatNs(mainPhase.spanNs)})`
  return `${between}, ${uncapitalized(verdictSentence(header, mainPhase))} With them, ${uncapitalized(whole)}`
}

const uncapitalized = (text: string): string => text.charAt(0).toLowerCase() + text.slice(1)

function gainSentence(figures: Described): string {
  const more = figures.verdict === 'partial' ? 'More overlap' : 'Overlap'
  return `${more} has nothing to gain: it could hide under ${formatPercent(worthHiding)} of the span.`
}

function recordedPart({ computeNs, transferNs }: Described): string {
  const parts = [
    computeNs > 0 && `${formatNs(computeNs)} of compute`,
    transferNs > 0 && `${formatNs(transferNs)} of transfer`,
  ]
  const recorded = parts.filter(Boolean).join(' and ')
  return `Overlap and idle time are unknown${recorded && `; the recorded commands hold ${recorded}`}.`
}

function deviceSentences(header: Header, figures: Described): string {
  if (figures.missing) return figures.missing === 'kinds' ? verdictSentence(header, figures) : recordedPart(figures)
  const { verdict, idleNs, spanNs, leading, compilingNs = 0 } = figures
  const tookTurns = verdict === 'serial' || verdict === 'partial'
  const futile = tookTurns && hasNothingToGain(figures)
  // Untimed commands may have filled what looks like idle time.
  const mostlyIdle = idleNs > spanNs / 2 && !(verdict === 'unknown' && figures.untimedCommands > 0)
  const aside = asideNs(figures)
  // Slow transfers hide kernels all the better, so a good verdict must not come before what was lost.
  const lossLeads = verdict === 'overlapped' && leading !== undefined
  const sharesCores =
    traitsOf(header.devices[figures.device]).sharesCoresWithHost && (tookTurns || verdict === 'overlapped')
  return [
    mostlyIdle && idleSentence(figures),
    lossLeads && `${leading.cause} That cost ${formatNs(leading.costNs)} of the ${formatNs(spanNs)} span.`,
    verdictSentences(header, figures),
    futile && gainSentence(figures),
    !lossLeads && leading?.cause,
    !mostlyIdle && aside > 0.1 * spanNs && `Set-up and tear-down left the device idle for ${formatNs(aside)}.`,
    compilingNs > 0.1 * spanNs &&
      `About ${formatNs(compilingNs)} of the compute is probably compilation, in kernels' first launches.`,
    sharesCores && 'On a CPU device transfers and kernels share the cores, so overlap need not save time.',
  ]
    .filter(Boolean)
    .join(' ')
}

/** The verdict in words. Bare figures will do, as for a selected range; it then names no cause. */
export function headline(header: Header, devices: readonly Described[], status: RunStatus = 'complete'): string {
  const used = devices.filter(({ spanNs, untimedCommands }) => spanNs > 0 || untimedCommands > 0)
  const named = used.toSorted((a, b) => b.spanNs - a.spanNs).slice(0, devicesNamed)
  const label = (figures: Described) => (used.length === 1 ? '' : `${figures.label}: `)
  const gap = gapSentence(header)
  return [
    gap,
    endings[status],
    used.length === 0 && (gap ? 'Overlap and idle time are unknown.' : 'No kernel or transfer ran.'),
    ...used.filter((figures) => named.includes(figures)).map((one) => label(one) + deviceSentences(header, one)),
    used.length > named.length && `The figures cover ${plural(used.length - named.length, 'more device')}.`,
  ]
    .filter(Boolean)
    .join(' ')
}
