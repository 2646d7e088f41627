import type { Severity } from '../../../run/summary.ts'
import type { TraceHeader } from '../../../trace/header.ts'
import { formatCount, formatNs } from '../../../units.ts'
import { workingNs } from '../../attribution/working-time.ts'
import type { CostTally } from './cost-tally.ts'
import type { DeviceTotals, LossTallies, RuleFinding } from './rule.ts'

// How much lost time is worth a note or a warning, as parts of the working time.
const noteFrom = 0.03
const lostOverlapFrom = 0.05
export const idleFrom = 0.1
/** On shared cores the scheduler causes much of any delay, so it takes more, and more often, to blame the program. */
const idleOnSharedCoresFrom = 0.25
const leastIdleOnSharedCoresNs = 2_000_000

export interface Loss<Example = unknown> {
  readonly severity: Severity
  readonly costNs: number
  readonly count: number
  readonly commands: number[]
  readonly example: Example
  readonly exampleNs: number
  /** Most of the cost is lost overlap, not idle time. */
  readonly tookTurns: boolean
  /** The cost is overlap that this device would not turn into time. */
  readonly onlyElsewhere: boolean
}

export const isWorthNoting = ({ summary }: DeviceTotals, ns: number): boolean =>
  ns > 0 && ns >= noteFrom * workingNs(summary)

/** The worst incidents are left out of a warning's case: one pause is set-up or chance, and no pattern. */
export const steadyNs = ({ model }: DeviceTotals, tally: CostTally): number =>
  tally.without(model.sharesCoresWithHost ? 2 : 1)

export function isWorthWarning({ summary, model }: DeviceTotals, ns: number): boolean {
  const spanNs = workingNs(summary)
  const leastNs = model.sharesCoresWithHost
    ? Math.max(idleOnSharedCoresFrom * spanNs, leastIdleOnSharedCoresNs)
    : idleFrom * spanNs
  return ns > 0 && ns >= leastNs
}

export const isOverlapped = ({ summary, mainPhase }: DeviceTotals): boolean =>
  summary.verdict === 'overlapped' || mainPhase?.verdict === 'overlapped'

/**
 * What a cause cost a device, or null if that is too little to mention. Most causes of turns are in the program's
 * structure. One that `varies`, as the host's own pace does, must be steady to get a warning.
 */
export function lossOf<Example>(
  totals: DeviceTotals,
  { idle, turns }: LossTallies<Example>,
  varies = false,
): Loss<Example> | null {
  const { summary, model, gapPrice, turnPrice } = totals
  const idleNs = idle.totalNs * gapPrice
  const turnsNs = turns.totalNs * turnPrice
  const costNs = Math.round(idleNs + turnsNs)
  if (!isWorthNoting(totals, costNs)) return null
  const tookTurns = turnsNs > idleNs
  const { count, evidence: commands, example, exampleNs } = tookTurns ? turns : idle
  const certainTurnsNs = varies ? steadyNs(totals, turns) * turnPrice : turnsNs
  const turnsFrom = varies && model.sharesCoresWithHost ? idleOnSharedCoresFrom : lostOverlapFrom
  const lostOverlap = !isOverlapped(totals) && certainTurnsNs >= turnsFrom * workingNs(summary)
  const severity = lostOverlap || isWorthWarning(totals, steadyNs(totals, idle) * gapPrice) ? 'warning' : 'note'
  const onlyElsewhere = tookTurns && !model.overlapSavesTime
  return { severity, costNs, count, commands, example, exampleNs, tookTurns, onlyElsewhere }
}

export function lossFinding(
  {
    severity,
    costNs,
    count,
    commands,
    onlyElsewhere,
  }: Pick<Loss, 'severity' | 'costNs' | 'count' | 'commands'> & Partial<Pick<Loss, 'onlyElsewhere'>>,
  { cause, message, fix }: Pick<RuleFinding, 'cause' | 'message' | 'fix'>,
): RuleFinding {
  const caveat = onlyElsewhere
    ? ' That is the cost on a device where overlap saves time; this one promises no gain.'
    : ''
  return { severity, message: message + caveat, fix, count, commands, costNs, cause }
}

/** Such as `11 times, costing 27 ms`. */
export function howOften({ count, costNs }: Pick<Loss, 'count' | 'costNs'>): string {
  return `${count === 1 ? 'once' : `${formatCount(count)} times`}, costing ${formatNs(costNs)}`
}

/** A sentence to append where independence was not judged from buffers. */
export function basisOf({ has }: TraceHeader): string {
  return has.buffers ? '' : ' Buffers were not recorded, so this takes the wait lists as the only dependencies.'
}
