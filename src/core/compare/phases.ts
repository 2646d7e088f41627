import { loopScopeName } from '../analysis/phases/loops/model.ts'
import { formatNs } from '../units.ts'
import { judge, type Judgement, type Times } from './judge.ts'
import type { Comparison } from './model.ts'
import { speed } from './sentence.ts'
import { medianTime } from '../run/median.ts'

// Pinning memory makes a loop several times as fast, and adds a set-up that can be longer than the loop ever was. So a
// comparison of the main phases and one of the whole runs can both be right and point opposite ways. Each names the
// other where they differ.

/** With too few repetitions for a verdict, a ratio beyond this still counts as a change. */
const notableRatio = 1.2

function directionOf({ verdict, doubt, spanRatio }: Judgement): number {
  const logRatio = Math.log(spanRatio ?? 1)
  const counts =
    doubt === 'too-few' ? Math.abs(logRatio) > Math.log(notableRatio) : verdict === 'faster' || verdict === 'slower'
  return counts ? Math.sign(logRatio) : 0
}

function changeOf(what: string, firstNs: readonly number[], secondNs: readonly number[]): string[] {
  if (firstNs.length === 0 || secondNs.length === 0) return []
  return [`${what} went from ${formatNs(medianTime(firstNs))} to ${formatNs(medianTime(secondNs))}`]
}

/** Such as `The loop is 2× faster: …` from `2× faster: …`. */
function aboutPart(part: string, sentence: string): string {
  const rest = `${sentence[0].toLowerCase()}${sentence.slice(1)}`
  if (part !== loopScopeName) return `Between set-up and tear-down, ${rest}`
  return /^\d/.test(sentence) ? `The loop is ${rest}` : `For the loop, ${rest}`
}

/** The comparison of two loops or main phases, which `part` names, given the times of the whole runs. */
export function withWholeRuns(main: Comparison, part: string, first: Times, second: Times): Comparison {
  const wholeRuns = judge(first, second)
  const changes = [
    ...changeOf('wall time', first.wallsNs, second.wallsNs),
    ...changeOf('the span', first.spansNs, second.spansNs),
  ]
  const whole = part === loopScopeName ? 'For the whole runs' : 'With them'
  const rest =
    directionOf(wholeRuns) !== directionOf(main) && changes.length > 0 ? ` ${whole}, ${changes.join(' and ')}.` : ''
  return { ...main, sentence: aboutPart(part, main.sentence) + rest, wholeRuns }
}

/** The comparison of two whole runs, given the times of their loops or main phases. */
export function withPart(whole: Comparison, part: string, first: Times, second: Times): Comparison {
  const main = judge(first, second)
  if (directionOf(main) === 0 || directionOf(main) === directionOf(whole)) return whole
  const [subject, rest] =
    part === loopScopeName ? ['The loop', 'outside it'] : ['Between set-up and tear-down it', 'in those two']
  const change = `${subject} is ${speed(main.spanRatio!, main.spanInterval)}, so the difference lies ${rest}.`
  return { ...whole, sentence: `${whole.sentence} ${change}` }
}
