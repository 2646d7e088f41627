import { median } from 'simple-statistics'
import { formatNs } from '../units.ts'
import { judge, type Judgement, type Times } from './judge.ts'
import type { Comparison } from './model.ts'
import { speed } from './sentence.ts'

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
  return [`${what} went from ${formatNs(median([...firstNs]))} to ${formatNs(median([...secondNs]))}`]
}

/** The comparison of two main phases, given the times of the whole runs. */
export function withWholeRuns(main: Comparison, first: Times, second: Times): Comparison {
  const wholeRuns = judge(first, second)
  const changes = [
    ...changeOf('wall time', first.wallsNs, second.wallsNs),
    ...changeOf('the span', first.spansNs, second.spansNs),
  ]
  const rest =
    directionOf(wholeRuns) !== directionOf(main) && changes.length > 0 ? ` With them, ${changes.join(' and ')}.` : ''
  const sentence = `Between set-up and tear-down, ${main.sentence[0].toLowerCase()}${main.sentence.slice(1)}${rest}`
  return { ...main, sentence, wholeRuns }
}

/** The comparison of two whole runs, given the times of their main phases. */
export function withMainPhases(whole: Comparison, first: Times, second: Times): Comparison {
  const main = judge(first, second)
  if (directionOf(main) === 0 || directionOf(main) === directionOf(whole)) return whole
  const between = `Between set-up and tear-down it is ${speed(main.spanRatio!, main.spanInterval)}`
  return { ...whole, sentence: `${whole.sentence} ${between}, so the difference lies in those two.` }
}
