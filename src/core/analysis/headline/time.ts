import { formatNs, formatPercent, plural } from '../../units.ts'
import { asideNs } from '../attribution/working-time.ts'
import type { HostParts, Loop } from '../phases/loops/model.ts'
import { ownerOf, type Wall } from '../usage/wall.ts'
import type { Described } from './overlap.ts'

function idleSentence(figures: Described): string {
  const { idleNs, spanNs } = figures
  const aside = asideNs(figures)
  const part = aside >= 0.95 * idleNs ? 'nearly all' : formatNs(aside)
  const setUp = aside >= 0.1 * idleNs ? `, ${part} of that in set-up and tear-down` : ''
  const share = idleNs > 0.99 * spanNs ? 'over 99%' : formatPercent(idleNs / spanNs)
  if (figures.ofRegion) return `None of this region's commands ran during ${share} of its ${formatNs(spanNs)} span.`
  return `The device idled for ${share} of the ${formatNs(spanNs)} span${setUp}.`
}

/** What much of a device's span went to, other than the program's work. The most telling comes first. */
export function spanSentences(figures: Described): string[] {
  const { verdict, idleNs, spanNs, compilingNs = 0 } = figures
  if (figures.missing) return []
  // Untimed commands may have filled what looks like idle time.
  const mostlyIdle = idleNs > spanNs / 2 && !(verdict === 'unknown' && figures.untimedCommands > 0)
  const aside = asideNs(figures)
  return [
    mostlyIdle && idleSentence(figures),
    compilingNs > 0.1 * spanNs &&
      `About ${formatNs(compilingNs)} of the compute is probably compilation, in kernels' first launches.`,
    !mostlyIdle && aside > 0.1 * spanNs && `Set-up and tear-down left the device idle for ${formatNs(aside)}.`,
  ].filter((sentence) => sentence !== false)
}

/** Wall time is worth a sentence if the program's work is less than this part of it, and a part of it from that one on. */
const mostWorkShare = 0.6
const leastPartShare = 0.15
const warmingUp = 'warming up'

/**
 * Where the wall time went, if not to the loop or, without one, to waiting for the device. Null if little did.
 * What every iteration spends on builds or allocation is the loop's, and left out.
 */
export function wallSentence(
  { totalNs, parts, builds, compilingNs, rank, pid }: Wall,
  loop: Loop | undefined,
): string | null {
  const workNs = loop ? loop.totalNs - loop.warmUpNs : parts.deviceWaitNs - compilingNs
  if (workNs >= mostWorkShare * totalNs) return null
  const outside = (ns: number, part: keyof HostParts) =>
    ns - (loop?.profile.host?.[part] ?? 0) * (loop?.iterations ?? 0)
  const buildsInLoop = outside(parts.buildNs, 'buildNs') < 0.9 * parts.buildNs
  // A warm-up that consists of builds is named by those. Any other stands for the own code in it.
  const warmUpNs = loop && loop.warmUpNs > 2 * (parts.buildNs + compilingNs) ? loop.warmUpNs : 0
  const ownCodeMatters = outside(parts.hostNs, 'ownCodeNs') - warmUpNs >= leastPartShare * totalNs
  const candidates: [number, string][] = [
    [
      outside(parts.buildNs, 'buildNs'),
      builds > 0 && !buildsInLoop ? `building ${plural(builds, 'program')}` : 'building programs',
    ],
    [compilingNs, 'compiling kernels at their first launch'],
    [parts.startUpNs, 'start-up'],
    [outside(parts.allocationNs, 'allocationNs'), 'allocation'],
    [ownCodeMatters ? parts.hostNs : 0, "the program's own code"],
    [warmUpNs, warmingUp],
  ]
  const [first, second] = candidates.filter(([ns]) => ns >= leastPartShare * totalNs).sort(([a], [b]) => b - a)
  const total = `${ownerOf({ rank, pid }) ?? 'the'} ${formatNs(totalNs)} wall time`
  if (!first) return loop ? `The loop takes ${formatNs(workNs)} of ${total}.` : null
  // Other parts may lie inside the warm-up, so the two must not read as a sum.
  const more = !second
    ? ''
    : first[1] === warmingUp || second[1] === warmingUp
      ? ` (${second[1]} took ${formatNs(second[0])})`
      : ` and ${formatNs(second[0])} to ${second[1]}`
  return `Of ${total}, ${formatNs(first[0])} went to ${first[1]}${more}.`
}
