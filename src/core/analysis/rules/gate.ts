import type { Finding, RuleName } from '../../run/summary.ts'
import { commandsAreMissing, listFunctions, unrecordedFunctions } from '../../trace/gaps.ts'
import type { TraceHeader } from '../../trace/header.ts'

export type FailOn = 'error' | 'warning'

/** Their warnings come from the program's structure, not from one run's timing, so they are fit to fail a build. */
const racesAndFlushes: ReadonlySet<RuleName> = new Set([
  'buffer-race',
  'host-memory-race',
  'mapped-buffer-use',
  'shared-kernel',
  'missing-flush',
])

export function failsCheck({ rule, severity }: Finding, failOn?: FailOn): boolean {
  if (severity !== 'warning') return severity === 'error'
  return failOn ? failOn === 'warning' : racesAndFlushes.has(rule)
}

/** A likely race costs no time, so by cost alone it would come last. */
export const faultsFirst = (findings: readonly Finding[]): Finding[] =>
  findings.toSorted((a, b) => Number(failsCheck(b)) - Number(failsCheck(a)))

/** For the verdict: a well-overlapped program can still be right only by luck. Null if the findings show no such fault. */
export function luckSentence(findings: readonly Finding[]): string | null {
  const faults = findings.filter((finding) => racesAndFlushes.has(finding.rule) && failsCheck(finding))
  if (faults.length === 0) return null
  const certain = faults.filter(({ severity }) => severity === 'error')
  const rules = [...new Set((certain.length > 0 ? certain : faults).map(({ rule }) => rule))].join(', ')
  return `The program ${certain.length > 0 ? 'relies' : 'may rely'} on an order that OpenCL does not promise (${rules}).`
}

function unrecordedIn(header: TraceHeader): string | null {
  const { has } = header
  if (!has.synchronization) return 'Races, flushes and hangs were not checked: this run has no record of host waits.'
  if (!has.buffers) return 'Races were not checked: this run has no record of buffers.'
  if (!has.waitLists) return 'Races and flushes were not checked: this run has no record of wait lists.'
  if (has.everyCall) return null
  const functions = listFunctions(unrecordedFunctions(header))
  const reason = functions
    ? `Queuescope does not record ${functions}`
    : 'some calls or objects are not in the recording'
  return `Races${commandsAreMissing(header) ? ' and flushes' : ''} could not be ruled out: ${reason}.`
}

/** Why the findings of a trace may miss a race, as sentences. Empty if everything was checked. */
export function uncheckedIn(header: TraceHeader, findings: readonly Finding[]): string[] {
  const cutShort = findings.filter(({ unchecked }) => unchecked).map(({ message }) => message)
  return [unrecordedIn(header) ?? [], cutShort].flat()
}
