import type { RunStatus } from '../../run/model.ts'
import type { Finding, Summary } from '../../run/summary.ts'
import { gapSentence, mixedReplayNote } from '../../trace/gaps.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { formatNs } from '../../units.ts'
import { hasNothingToGain } from '../attribution/working-time.ts'
import { traitsOf } from '../device/traits.ts'
import type { TimingReport } from '../figures/recorder-time.ts'
import type { Loop } from '../phases/loops/model.ts'
import type { Wall } from '../usage/wall.ts'
import { loopSentence } from './loop.ts'
import {
  gainSentence,
  overlapMatters,
  tookTurns,
  verdictInBrief,
  verdictInFull,
  verdictsOfDevices,
  type Described,
} from './overlap.ts'
import {
  estimateSentence,
  inflationSentence,
  iterationInflationSentence,
  lengtheningSentence,
  pauseSentence,
} from './recording.ts'
import { spanSentences, wallSentence } from './time.ts'
import { joined, troubleSentences } from './trouble.ts'

/** Bare figures will do, as for a selected range. The headline then names no fault, loop or cause. */
export interface HeadlineFacts {
  readonly header: TraceHeader
  readonly status: RunStatus
  readonly devices: readonly Described[]
  /** The sentence on a job's slowest rank. `devices` are then that rank's. */
  readonly balance?: string
  readonly findings?: readonly Finding[]
  /** Those in the scope, the main one first. */
  readonly loops?: readonly Loop[]
  /** Only for the whole run. */
  readonly wall?: Wall | null
  /** Of the whole run, and how many of its commands the figures cover. */
  readonly timing?: TimingReport
  readonly commandCount?: number
}

/** Of the sentences that apply, the three of lowest rank are the headline. */
type Ranked = readonly [rank: number, sentence: string | false | null | undefined]

const mostSentences = 3
/** A warning that costs less of the loop is left to the findings. */
const leastLeadingShare = 0.02

/** In the order in which they are read. */
function sentencesOf({ header, devices, loops = [], wall }: HeadlineFacts): Ranked[] {
  const used = devices.filter(({ spanNs, untimedCommands }) => spanNs > 0 || untimedCommands > 0)
  const launchesLimit = used.some(({ leading }) => leading?.rule === 'launch-bound')
  const loop = loops.length > 0 && loopSentence(header, loops, launchesLimit)
  const nothingRan = `No kernel or transfer ${header.pauses?.length ? 'was recorded' : 'ran'}.`
  if (used.length === 0)
    return [
      [2, loop],
      [1, gapSentence(header) ? 'Overlap and idle time are unknown.' : nothingRan],
    ]
  const costOf = ({ leading }: Described) => leading?.costNs ?? 0
  const [figures] = used.toSorted((a, b) => costOf(b) - costOf(a) || b.spanNs - a.spanNs)
  const { leading, verdict, spanNs } = figures
  const several = used.length > 1 && verdictsOfDevices(used)
  const matters = used.some(overlapMatters)
  const ofWall = wall && wallSentence(wall, loops[0])
  const ofSpan = spanSentences(figures).map((text) => (several ? `${figures.label}: ${text}` : text))
  // A loop's sentence tells of idle time, and wall time of set-up, better than the span does.
  const [time, ...otherTimes] = ofWall ? [ofWall, ...(loop ? [] : ofSpan)] : loop && wall && !matters ? [] : ofSpan
  const more = otherTimes.map((text): Ranked => [7, text])
  const futile =
    !several && !figures.missing && tookTurns(figures) && hasNothingToGain(figures) && gainSentence(figures)

  if (loop && !matters) {
    // A leak costs little time until it ends the program.
    const isCostly = costOf(figures) >= leastLeadingShare * Math.min(spanNs, loops[0].totalNs)
    const cause = (isCostly || leading?.rule === 'memory-leak') && leading?.cause
    const brief = several || verdictInBrief(header, figures)
    if (cause && time && !several && !figures.missing) return [[2, loop], [3, cause], ...more, [1, joined(time, brief)]]
    return [[2, loop], [3, cause], [4, time], ...more, [1, brief]]
  }
  // Slow transfers hide kernels all the better, so a good verdict must not come before what was lost.
  const loss =
    verdict === 'overlapped' &&
    leading &&
    `${leading.cause.slice(0, -1)}, at a cost of ${formatNs(leading.costNs)} of the ${formatNs(spanNs)} span.`
  const sharesCores = traitsOf(header.devices[figures.device]).sharesCoresWithHost && overlapMatters(figures)
  return [
    [4, !loop && !matters && time],
    [2, loss],
    [1, several || verdictInFull(header, figures)],
    [3, futile],
    [2, !loss && leading?.cause],
    [4, loop],
    [5, (loop || matters) && time],
    ...more,
    [6, sharesCores && 'On a CPU device transfers and kernels share the cores, so overlap need not save time.'],
  ]
}

/** Inflated figures would mislead, so that leads unless the loop's are free of it. Estimates are marked beside the figures too. */
function recordingSentences(facts: HeadlineFacts): Ranked[] {
  const { header, devices, timing, commandCount = Infinity, loops: [loop] = [] } = facts
  const share = timing ? Math.min(commandCount / (timing.timedCommands + timing.skippedCommands), 1) : 0
  const hasOwnIterationTime = loop?.profile.isSampled
  const ofSpan = timing && inflationSentence(header, timing, devices, share, hasOwnIterationTime)
  return [
    [hasOwnIterationTime ? 3 : 1, ofSpan ?? (timing && loop && iterationInflationSentence(header, timing, loop))],
    [8, estimateSentence(timing, devices)],
    [8, lengtheningSentence(header, devices)],
    [8, pauseSentence(header, devices)],
  ]
}

/**
 * The answer comes in this order: what is missing or wrong, the loop and what limits it, where the other time went, and
 * the verdict on overlap. That verdict is always there, and leads where overlap matters.
 */
export function headlineOf(facts: HeadlineFacts): Pick<Summary, 'headline' | 'remarks'> {
  const trouble = troubleSentences(facts.header, facts.status, facts.findings ?? [])
  const mixed: Ranked = [1, facts.header.notes.includes(mixedReplayNote) && mixedReplayNote]
  const all = [
    ...trouble.map((text): Ranked => [0, text]),
    [0, facts.balance] satisfies Ranked,
    ...sentencesOf(facts),
    ...recordingSentences(facts),
    mixed,
  ].filter(([, text]) => text)
  const leading = all.toSorted(([a], [b]) => a - b).slice(0, mostSentences)
  const textsOf = (leads: boolean) =>
    all.filter((one) => leading.includes(one) === leads).map(([, text]) => text as string)
  return { headline: textsOf(true).join(' '), remarks: textsOf(false) }
}
