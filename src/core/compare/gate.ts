import { minRepetitions } from './interval.ts'
import type { Judgement } from './judge.ts'
import { signedPercent } from './sentence.ts'
import type { Comparison } from './model.ts'

export interface Gate {
  readonly limitPercent: number
  readonly passed: boolean
  readonly message: string
}

/**
 * Passes only when the data rule out a slowdown beyond the limit, so doubt fails it just as a regression does. Where
 * loops or main phases were compared unasked, that holds for the whole runs, and such a part that is certainly slower fails too.
 */
export function gateOf(comparison: Judgement & Pick<Comparison, 'wholeRuns'>, limitPercent: number): Gate {
  const { wholeRuns, spanInterval } = comparison
  if (!wholeRuns || (spanInterval && spanInterval[0] > 1 + limitPercent / 100)) return gateOn(comparison, limitPercent)
  const gate = gateOn(wholeRuns, limitPercent)
  const hint = gate.passed ? '' : ' Use --scope main-phase or --scope loop to leave them out.'
  return { ...gate, message: `${gate.message} That is with set-up and tear-down.${hint}` }
}

function gateOn(judgement: Judgement, limitPercent: number): Gate {
  const { verdict, doubt, spanInterval, wallInterval } = judgement
  const limit = 1 + limitPercent / 100
  const fail = (reason: string) => ({ limitPercent, passed: false, message: `Gate failed: ${reason}.` })
  if (doubt === 'incomplete') return fail('a run did not complete')
  if (doubt === 'missing-commands') return fail('commands are missing from a run, so its span is unknown')
  if (doubt === 'untimed') return fail('a run has no span to compare')
  if (!spanInterval) return fail(`the result is inconclusive with fewer than ${minRepetitions} repetitions a side`)

  // Work that moved to the host shows only in wall time, whatever the noise in the span.
  const wallCounts = wallInterval && (doubt === 'wall-time' || wallInterval[0] > limit)
  const [what, [low, high]] =
    wallCounts && wallInterval[1] > spanInterval[1] ? ['wall time', wallInterval] : ['the span', spanInterval]
  const change = `${what} changed by ${signedPercent(low)} to ${signedPercent(high)}`
  if (low > limit) return fail(`${change}, over the limit of +${limitPercent}%`)
  if (high > limit) return fail(`${change}, which does not rule out +${limitPercent}%; repeat more often to narrow it`)
  const doubtful = verdict === 'inconclusive' ? 'the verdict is inconclusive, but ' : ''
  return {
    limitPercent,
    passed: true,
    message: `Gate passed: ${doubtful}${change}, within the limit of +${limitPercent}%.`,
  }
}
