import { negligibleChange, ratioOf, verdictOf, type Ratio } from './interval.ts'
import type { Comparison, Side } from './model.ts'
import { medianTime } from '../run/median.ts'

export type Judgement = Pick<
  Comparison,
  'verdict' | 'doubt' | 'spanRatio' | 'spanInterval' | 'wallRatio' | 'wallInterval'
>

export type Times = Pick<Side, 'spansNs' | 'wallsNs'> & {
  readonly run: Pick<Side['run'], 'status'>
  readonly summary: Pick<Side['summary'], 'devices'>
}

export function judge(first: Times, second: Times): Judgement {
  const span = ratioOf(first.spansNs, second.spansNs)
  const wall = ratioOf(first.wallsNs, second.wallsNs)
  const doubt = doubtOf(first, second, span, wall)
  return {
    verdict: doubt ? 'inconclusive' : verdictOf(span),
    spanRatio: span?.ratio ?? null,
    spanInterval: span?.interval ?? null,
    wallRatio: wall?.ratio ?? null,
    wallInterval: wall?.interval ?? null,
    doubt,
  }
}

function doubtOf(first: Times, second: Times, span: Ratio | null, wall: Ratio | null): Judgement['doubt'] {
  if (first.run.status !== 'complete' || second.run.status !== 'complete') return 'incomplete'
  if ([first, second].some(({ summary }) => summary.devices.some(({ missing }) => missing === 'commands')))
    return 'missing-commands'
  if (!span) return 'untimed'
  if (!span.interval) return 'too-few'
  const [ofSpan, ofWall] = [verdictOf(span), verdictOf(wall)]
  if (ofSpan === 'inconclusive') return 'noise'
  if (ofWall === 'inconclusive' || ofWall === ofSpan) return null
  if (ofWall !== 'no-change') return 'wall-time'

  // Steady wall time agrees with a change of span that is too small to show in it, as under a long set-up.
  const leastChange = Math.min(...span.interval.map((bound) => Math.abs(bound - 1)))
  const expected = (leastChange * medianTime(first.spansNs)) / medianTime(first.wallsNs)
  return expected > 2 * negligibleChange ? 'wall-time' : null
}
