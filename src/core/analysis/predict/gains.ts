import { plural } from '../../units.ts'
import type { PredictedChange } from './model.ts'

/** A smaller speed-up is within the model's error. */
export const leastGain = 1.03

/** Such as "1.7× faster" or "no gain". */
export function gainText({ speedup, isFloor }: Pick<PredictedChange, 'speedup' | 'isFloor'>): string {
  if (isFloor && speedup < leastGain) return 'unknown gain'
  if (speedup >= leastGain) return `${isFloor ? 'at least ' : ''}${speedup.toFixed(speedup < 1.2 ? 2 : 1)}× faster`
  return speedup > 1 / leastGain ? 'no gain' : 'slower'
}

/** For a list of changes, where "no gain" would hide that the gain of all together needs this one too. */
export function gainAmong(change: PredictedChange, changes: readonly PredictedChange[]): string {
  const alone = !change.isFloor && change.speedup < leastGain && bestChange(changes)?.change === 'all'
  return alone ? `${gainText(change)} alone` : gainText(change)
}

/** When a change's one-time cost is earned back, such as "46 iterations". Null without a loop that gains. */
export const paybackText = ({ paysAfterIterations, isFloor }: PredictedChange): string | null =>
  paysAfterIterations ? `${isFloor ? 'at most ' : ''}${plural(paysAfterIterations, 'iteration')}` : null

/** The change to make: all of them only where that beats the best single one. */
export function bestChange(changes: readonly PredictedChange[]): PredictedChange | undefined {
  const best = changes.reduce(
    (a, b) => (b.speedup > a.speedup * (b.change === 'all' ? leastGain : 1) ? b : a),
    changes[0],
  )
  return best?.speedup >= leastGain ? best : undefined
}
