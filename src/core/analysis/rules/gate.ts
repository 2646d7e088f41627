import type { Finding, RuleName } from '../../run/summary.ts'
import type { Coverage } from '../../trace/model.ts'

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

/** For the verdict: a well-overlapped program can still be right only by luck. Null if the findings show no such fault. */
export function luckSentence(findings: readonly Finding[]): string | null {
  const faults = findings.filter((finding) => racesAndFlushes.has(finding.rule) && failsCheck(finding))
  if (faults.length === 0) return null
  const certain = faults.filter(({ severity }) => severity === 'error')
  const rules = [...new Set((certain.length > 0 ? certain : faults).map(({ rule }) => rule))].join(', ')
  return `The program ${certain.length > 0 ? 'relies' : 'may rely'} on an order that OpenCL does not promise (${rules}).`
}

/** What a check that passes cannot vouch for, as sentences. */
export function uncheckedIn(has: Coverage): string[] {
  if (!has.synchronization) return ['Races, flushes and hangs were not checked: this run has no record of host waits.']
  if (!has.buffers) return ['Races were not checked: this run has no record of buffers.']
  return has.everyCall ? [] : ['Some calls were not recorded, so a race is only a note.']
}
