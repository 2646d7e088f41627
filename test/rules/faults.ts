import { correctnessRules } from '../../src/core/analysis/rules/faults/correctness.ts'
import { ruleContext } from '../../src/core/analysis/rules/faults/rule.ts'
import { wholeRun } from '../../src/core/trace/scope.ts'
import { Notice } from '../../src/main/record/stream/format.ts'
import { simulate } from '../support/simulate.ts'

export function faultsIn(trace, status = 'complete') {
  const context = ruleContext(trace, wholeRun, { status, calibrations: [] })
  return correctnessRules.flatMap((rule) => rule(context))
}

/** The findings of the correctness rules on a simulated program. `status` says how its run ended. */
export const faultsOf = (program, { status = 'complete', ...options } = {}) =>
  faultsIn(simulate(program, options), status)

/** Such as `['error buffer-race']`. */
export const grades = (findings) => findings.map(({ severity, rule }) => `${severity} ${rule}`)

/** Notes a call of an extension function as the recorder does. */
export const callUnrecorded = (cl, name) =>
  cl.stream.notice(
    Notice.incomplete,
    `The program called ${name}, which Queuescope does not record, so this run may be incomplete.`,
  )
