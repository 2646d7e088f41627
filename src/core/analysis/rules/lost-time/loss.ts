import { workingNs } from '../../headline.ts'
import type { Finding, RuleName, Severity } from '../../../run/summary.ts'
import type { Causes, DeviceCauses } from '../../attribution/causes.ts'
import type { Cause, Incident, CostTally } from '../../attribution/cost-tally.ts'
import { none, type Trace } from '../../../trace/model.ts'
import { formatCount, formatNs } from '../../../units.ts'

/** A rule on lost time judges one device at a time. */
export interface LossContext extends DeviceCauses, Pick<Causes, 'holds' | 'flow' | 'roundTrips'> {
  readonly trace: Trace
  readonly isCpu: boolean
}

export interface LossFinding extends Finding {
  /** A short sentence for the headline. */
  readonly cause: string
}

export type LossRule = (context: LossContext) => LossFinding | null

// Parts of the working span.
const noteFrom = 0.03
const lostOverlapFrom = 0.05
const idleFrom = 0.1
/** On shared cores the scheduler causes much of any delay, so it takes more, and more often, to blame the program. */
const idleOnCpuFrom = 0.25
const leastIdleOnCpuNs = 2_000_000

export interface Loss {
  readonly severity: Severity
  readonly costNs: number
  readonly count: number
  readonly commands: number[]
  readonly example: Incident
  /** Most of the cost is lost overlap, not idle time. */
  readonly tookTurns: boolean
}

export const isWorthNoting = ({ summary }: LossContext, ns: number): boolean =>
  ns > 0 && ns >= noteFrom * workingNs(summary)

/** The worst incidents are left out of a warning's case: one pause is set-up or chance, and no pattern. */
export const steadyNs = ({ isCpu }: LossContext, tally: CostTally): number => tally.without(isCpu ? 2 : 1)

export function isWorthWarning({ summary, isCpu }: Pick<LossContext, 'summary' | 'isCpu'>, ns: number): boolean {
  const spanNs = workingNs(summary)
  return ns > 0 && ns >= (isCpu ? Math.max(idleOnCpuFrom * spanNs, leastIdleOnCpuNs) : idleFrom * spanNs)
}

export const isOverlapped = ({ summary, mainPhase }: LossContext): boolean =>
  summary.verdict === 'overlapped' || mainPhase?.verdict === 'overlapped'

export function evidenceOf(tally: CostTally): number[] {
  return [...new Set(tally.worst.flatMap(({ other, command }) => [other, command]))].filter((id) => id !== none)
}

/** What a cause cost a device, or null if that is too little to mention. */
export function lossOf(context: LossContext, cause: Cause): Loss | null {
  const { summary, turnPrice } = context
  const idle = context.idle[cause]
  const turns = context.turns[cause]
  const turnsNs = turns.totalNs * turnPrice
  const costNs = Math.round(idle.totalNs + turnsNs)
  if (!isWorthNoting(context, costNs)) return null
  const tookTurns = turnsNs > idle.totalNs
  const main = tookTurns ? turns : idle
  // The host's own pace varies by chance. What else makes work take turns is in the program's structure.
  const certainTurnsNs = cause === 'hostCode' ? steadyNs(context, turns) * turnPrice : turnsNs
  const turnsFrom = cause === 'hostCode' && context.isCpu ? idleOnCpuFrom : lostOverlapFrom
  const lostOverlap = !isOverlapped(context) && certainTurnsNs >= turnsFrom * workingNs(summary)
  return {
    severity: lostOverlap || isWorthWarning(context, steadyNs(context, idle)) ? 'warning' : 'note',
    costNs,
    count: main.count,
    commands: evidenceOf(main),
    example: main.worst[0],
    tookTurns,
  }
}

export function lossFinding(
  rule: RuleName,
  { severity, costNs, count, commands }: Pick<Loss, 'severity' | 'costNs' | 'count' | 'commands'>,
  words: Pick<LossFinding, 'cause' | 'message' | 'fix'>,
): LossFinding {
  return { rule, severity, message: words.message, fix: words.fix, count, commands, costNs, cause: words.cause }
}

/** Such as `11 times, costing 27 ms`. */
export function howOften({ count, costNs }: Pick<Loss, 'count' | 'costNs'>): string {
  return `${count === 1 ? 'once' : `${formatCount(count)} times`}, costing ${formatNs(costNs)}`
}

/** A sentence to append where independence was not judged from buffers. */
export function basisOf({ flow }: LossContext): string {
  return flow.fromBuffers ? '' : ' Buffers were not recorded, so this takes the wait lists as the only dependencies.'
}
