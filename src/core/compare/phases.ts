import { formatNs } from '../units.ts'
import type { Comparison } from './model.ts'
import { advice } from './sentence.ts'

const isChange = ({ verdict }: Comparison) => verdict === 'faster' || verdict === 'slower'

/** With too few repetitions for a verdict, a ratio beyond this is still worth leading with. */
const notableRatio = 1.2

function directionOf(comparison: Comparison): number {
  const logRatio = Math.log(comparison.spanRatio ?? 1)
  const counts = comparison.doubt === 'too-few' ? Math.abs(logRatio) > Math.log(notableRatio) : isChange(comparison)
  return counts ? Math.sign(logRatio) : 0
}

/**
 * The comparison of two whole runs, led by that of their main phases where it tells another story. Pinning memory makes
 * a loop several times as fast, and adds a set-up that can be longer than the loop ever was.
 */
export function withMainPhase(whole: Comparison, main: Comparison): Comparison {
  const direction = directionOf(main)
  if (direction === 0 || direction === directionOf(whole)) return whole
  const changes = whole.figures
    .filter(({ name, ratio }) => (name === 'span' || name === 'wall') && ratio !== null)
    .map(({ name, firstNs, secondNs }) => {
      return `${name === 'wall' ? 'wall time' : 'the span'} went from ${formatNs(firstNs!)} to ${formatNs(secondNs!)}`
    })
  const lead = main.sentence[0].toLowerCase() + main.sentence.slice(1)
  return {
    ...whole,
    ...(isChange(whole) && { verdict: 'inconclusive', doubt: 'set-up' }),
    sentence: `Between set-up and tear-down, ${lead} With them, ${changes.join(' and ')}.`,
    notes: [advice['set-up'], ...(whole.doubt === 'noise' ? main : whole).notes],
  }
}
