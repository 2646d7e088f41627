import { sum } from 'simple-statistics'
import { totalText } from '../analysis/headline/recording.ts'
import { formatCount, formatNs, plural } from '../units.ts'
import { minRepetitions, negligibleChange, type Ratio } from './interval.ts'
import type { Comparison, FindingChange, Side } from './model.ts'

type Facts = Omit<Comparison, 'sentence' | 'notes'>

interface Reason {
  readonly text: string
  /** It is a change for the better. */
  readonly helps: boolean
}

/** Changes of overlap ratio, and shares of the span, that are too small to offer as a reason. */
const notableOverlap = 0.15
const notableShare = 0.05
const maxRulesNamed = 2

const list = new Intl.ListFormat('en')
export const factor = (ratio: number): string => (ratio >= 100 ? ratio.toFixed(0) : ratio.toPrecision(3))

export function signedPercent(ratio: number): string {
  const percent = Math.abs(ratio - 1) * 100
  if (percent < 0.05) return '0%'
  return `${ratio < 1 ? '−' : '+'}${percent.toFixed(percent < 10 ? 1 : 0)}%`
}

const percentRange = (interval: readonly number[]): string => interval.map(signedPercent).join(' to ')

/** Such as `1.74× faster (1.68 to 1.77)`. */
export function speed(ratio: number, interval: Ratio['interval']): string {
  const upright = (value: number) => (ratio < 1 ? 1 / value : value)
  const words = `${factor(upright(ratio))}× ${ratio < 1 ? 'faster' : 'slower'}`
  if (!interval) return words
  // Rounded outwards, so that a narrow interval does not read as a single point.
  const [low, high] = interval.map(upright).sort((a, b) => a - b)
  const steps = low < 10 ? 100 : low < 100 ? 10 : 1
  return `${words} (${factor(Math.floor(low * steps) / steps)} to ${factor(Math.ceil(high * steps) / steps)})`
}

const seeming = (ratio: number): string =>
  factor(ratio) === '1.00' || factor(1 / ratio) === '1.00' ? 'the same' : speed(ratio, null)

function fewRepetitions({ first, second }: Facts): string {
  const [a, b] = [first.spansNs.length, second.spansNs.length]
  return a === b ? `${plural(a, 'repetition')} a side` : `${a} and ${b} repetitions`
}

function opening(facts: Facts): string {
  const { verdict, doubt, spanRatio, spanInterval, wallRatio, wallInterval, first, second } = facts
  switch (doubt) {
    case 'incomplete': {
      const broken = [first, second].filter((run) => run.status !== 'complete')
      return `Inconclusive, as ${list.format(broken.map((run) => `run ${run.id} did not complete (${run.status})`))}`
    }
    case 'missing-commands':
      return 'Inconclusive, as commands are missing from a run'
    case 'untimed':
      return 'Inconclusive, as a run has no timed kernel or transfer'
    case 'too-few':
      return `Inconclusive with ${fewRepetitions(facts)}, but it looks ${seeming(spanRatio!)}`
    case 'noise':
      return `Inconclusive, as the span's ${signedPercent(spanRatio!)} is within the noise (${percentRange(spanInterval!)})`
    case 'wall-time':
      return `Inconclusive, as the span changed by ${signedPercent(spanRatio!)} but wall time by ${signedPercent(wallRatio!)} (${percentRange(wallInterval!)})`
    case null:
      return verdict === 'no-change' ? `No change (${percentRange(spanInterval!)})` : speed(spanRatio!, spanInterval)
  }
}

/** Over all devices; null when a verdict on overlap does not apply or is unknown. */
function overlapRatioOf({ summary }: Side): number | null {
  const devices = summary.devices.filter((device) => device.verdict !== 'not-applicable')
  if (devices.length === 0 || devices.some((device) => device.verdict === 'unknown')) return null
  const hidden = sum(devices.map((device) => device.overlapNs))
  return hidden / sum(devices.map((device) => Math.min(device.computeNs, device.transferNs)))
}

/** Rounded down, as in a run's own verdict. */
const overlapPercent = (ratio: number): string => `${Math.floor(ratio * 100)}%`

function overlapReason(first: Side, second: Side): Reason | null {
  const [from, to] = [overlapRatioOf(first), overlapRatioOf(second)]
  if (from === null || to === null || !(Math.abs(to - from) >= notableOverlap)) return null
  return {
    text: `overlap ${to > from ? 'rose' : 'fell'} from ${overlapPercent(from)} to ${overlapPercent(to)}`,
    helps: to > from,
  }
}

function spanMoved({ verdict, doubt, spanRatio }: Facts): boolean {
  if (doubt === 'too-few') return Math.abs(spanRatio! - 1) > negligibleChange
  return verdict === 'faster' || verdict === 'slower'
}

/** The part of the span that moved most in the span's own direction. */
function timeReason({ figures }: Facts): Reason | null {
  const span = figures.find((figure) => figure.name === 'span')!
  const spanChange = span.secondNs! - span.firstNs!
  const [largest] = figures
    .filter(
      ({ name, firstNs, secondNs }) =>
        ['compute', 'transfer', 'idle'].includes(name) && firstNs !== null && secondNs !== null,
    )
    .map((figure) => ({ ...figure, share: (figure.secondNs! - figure.firstNs!) / spanChange }))
    .sort((a, b) => b.share - a.share)
  if (!largest || largest.share < 0.5) return null
  const text = `${largest.name} time ${spanChange > 0 ? 'rose' : 'fell'} from ${formatNs(largest.firstNs!)} to ${formatNs(largest.secondNs!)}`
  return { text, helps: spanChange < 0 }
}

function findingReasons({ findings, figures }: Facts): Reason[] {
  const { firstNs, secondNs } = figures.find((figure) => figure.name === 'span')!
  // A warning about a little lost time comes and goes with the noise.
  const matters = ({ severity, firstCostNs, secondCostNs }: FindingChange) => {
    const share = firstCostNs === null ? secondCostNs! / (secondNs ?? 1) : firstCostNs / (firstNs ?? 1)
    return severity === 'error' || (severity === 'warning' && (!share || share >= notableShare))
  }
  return (['gone', 'new'] as const).flatMap((change) => {
    const rules = findings
      .filter((finding) => finding.change === change && matters(finding))
      .map(({ rule }) => `\`${rule}\``)
    const named =
      rules.length > maxRulesNamed + 1
        ? [...rules.slice(0, maxRulesNamed), `${rules.length - maxRulesNamed} more`]
        : rules
    const text = `${list.format(named)} ${rules.length === 1 ? 'is' : 'are'} ${change}`
    return rules.length === 0 ? [] : [{ text, helps: change === 'gone' }]
  })
}

const clauses = (reasons: readonly Reason[]): string =>
  reasons.map(({ text }, index) => (index > 0 && index === reasons.length - 1 ? `and ${text}` : text)).join(', ')

/** The answer to "did it help?". Rule names stand between backquotes. */
export function sentenceOf(facts: Facts, first: Side, second: Side): string {
  if (facts.doubt === 'incomplete' || facts.doubt === 'missing-commands' || facts.doubt === 'untimed')
    return `${opening(facts)}.`
  const moved = spanMoved(facts)
  const reasons = [overlapReason(first, second), moved ? timeReason(facts) : null, ...findingReasons(facts)].filter(
    (reason) => reason !== null,
  )
  // What pulls the other way must not read as a cause.
  const { causes, against } = Object.groupBy(reasons, ({ helps }) =>
    !moved || helps === facts.spanRatio! < 1 ? 'causes' : 'against',
  )
  return `${opening(facts)}${causes ? `: ${clauses(causes)}` : ''}${against ? `, although ${clauses(against)}` : ''}.`
}

export const advice: Record<NonNullable<Comparison['doubt']>, string> = {
  incomplete: 'Only complete runs get a verdict. The figures are of what had finished.',
  'missing-commands': 'A program called an extension that is not recorded. Only wall time covers all of its work.',
  untimed: 'Without device times there is no span to compare.',
  'too-few': `A verdict needs ${minRepetitions} repetitions a side: record with --repeat ${minRepetitions} or more.`,
  noise: 'More repetitions, or a quieter machine, would narrow the interval.',
  'wall-time': 'Wall time contradicts the span, so work may have moved between the device and the host.',
}

export function notesOf({ doubt, differences }: Facts, first: Side, second: Side): string[] {
  const notes = doubt ? [advice[doubt]] : []
  const scopes = [first.summary.scope, second.summary.scope]
  if (scopes[0] !== scopes[1]) {
    const [a, b] = scopes.map((scope) => (scope === 'run' ? 'the whole run' : `the region "${scope}"`))
    notes.push(`This compares ${a} with ${b}, which may not hold the same work. Choose one scope for both.`)
  }
  const counts = [first.loop?.iterations, second.loop?.iterations]
  if (counts[0] && counts[1] && counts[0] !== counts[1]) {
    notes.push(
      `The loops have ${formatCount(counts[0])} and ${plural(counts[1], 'iteration')}, and are compared whole.`,
    )
  }
  if (differences.some(({ topic }) => topic === 'device' || topic === 'driver' || topic === 'machine')) {
    notes.push('The runs differ in device, driver or machine, which may explain a change by itself.')
  }
  for (const { run, summary } of [first, second]) {
    const untimed = sum(summary.devices.map((device) => device.untimedCommands))
    if (untimed > 0) notes.push(`Run ${run.id} has ${plural(untimed, 'untimed command')}, which the figures leave out.`)
    const estimates = summary.devices.filter(({ estimated }) => estimated).map((device) => totalText(device, 'compute'))
    if (estimates.length > 0)
      notes.push(
        `Only some commands of run ${run.id} were timed. Its span is measured, but its device totals are estimates, such as ${estimates[0]} of compute.`,
      )
    if (run.checks?.some((check) => !check.passed)) notes.push(`Run ${run.id} computed a wrong result.`)
  }
  return notes
}
