import type { Check } from '../../../core/run/model.ts'

const maxChecks = 1000

/** Keeps one check of each name: its first failure, if it ever failed. */
export function mergeChecks(kept: Map<string, Check>, checks: Iterable<Check>): void {
  for (const check of checks) {
    const earlier = kept.get(check.name)
    const room = kept.size < (check.passed ? maxChecks : maxChecks * 2)
    if (earlier ? earlier.passed || (earlier.mayFail && !check.mayFail && !check.passed) : room)
      kept.set(check.name, check)
  }
}

/** Why these checks fail a run, if they do. */
export function checkFailure(checks: readonly Check[]): string | undefined {
  const failed = checks.find((check) => !check.passed && !check.mayFail)
  return failed && mismatchSentence(failed)
}

export const mismatchSentence = ({ name, detail }: Check): string =>
  `The check "${name}" failed${detail ? `: ${detail}` : ''}.`
