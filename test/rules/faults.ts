import { findFaults } from '../../src/core/analysis/rules/faults/faults.ts'
import { sourceOf } from '../../src/core/trace/source.ts'
import { Notice } from '../../src/main/record/stream/format.ts'
import { simulate } from '../support/simulate.ts'

export const faultsIn = (trace, status = 'complete') => findFaults(sourceOf(trace), { status, calibrations: [] })

/** Without the one rule that judges the driver's times, which a loaded machine disturbs. Recorded runs test that one. */
export const liveFaultsIn = (trace, status = 'complete') =>
  faultsIn(trace, status).filter(({ rule }) => rule !== 'bad-timestamps')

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
