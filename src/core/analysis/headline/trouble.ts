import type { RunStatus } from '../../run/model.ts'
import type { Finding, RuleName, Severity } from '../../run/summary.ts'
import { gapSentence } from '../../trace/gaps.ts'
import type { TraceHeader } from '../../trace/header.ts'
import { luckSentence } from '../rules/gate.ts'
import { uncapitalized } from './overlap.ts'

const endings: Partial<Record<RunStatus, string>> = {
  recording: 'Still recording; these figures cover what has finished.',
  failed: 'The run failed; these figures cover what had finished.',
  crashed: 'The run crashed; these figures cover what had finished.',
  'timed-out': 'The run timed out; these figures cover what had finished.',
  cancelled: 'The run was stopped; these figures cover what had finished.',
  interrupted: 'The recording was interrupted; these figures cover what had finished.',
}

/** The gravest first. Each leads even as a warning. */
const faultSentences: Partial<Record<RuleName, string>> = {
  hang: 'The program waited for work that did not end (hang).',
  'unfinished-work': 'The program ended with commands that were never seen to finish (unfinished-work).',
}

/** Faults that can crash a program, the likeliest cause first. */
const crashCauses: Partial<Record<RuleName, string>> = {
  'use-after-release': 'The program released memory or an object that it still needed (use-after-release).',
  'used-after-fork': "A forked process used its parent's OpenCL objects (used-after-fork).",
  'aliased-arguments': 'A kernel got the same memory in two arguments that must differ (aliased-arguments).',
}

function crashCause(findings: readonly Finding[], severities: readonly Severity[]): string | undefined {
  const found = findings.filter(({ severity }) => severities.includes(severity))
  return Object.entries(crashCauses).find(([rule]) => found.some((finding) => finding.rule === rule))?.[1]
}

function faultSentence(findings: readonly Finding[]): string | null {
  const sentenceOf = (rule: RuleName) =>
    findings.some((finding) => finding.rule === rule && finding.severity !== 'note') ? faultSentences[rule] : undefined
  const errors = [...new Set(findings.filter(({ severity }) => severity === 'error').map(({ rule }) => rule))]
  const misuse = errors.length > 0 ? `The program has an error in its use of OpenCL (${errors.join(', ')}).` : null
  return (
    sentenceOf('hang') ??
    crashCause(findings, ['error']) ??
    luckSentence(findings) ??
    sentenceOf('unfinished-work') ??
    misuse
  )
}

/** Two sentences as one. */
export const joined = (first: string, second: string): string => `${first.slice(0, -1)}; ${uncapitalized(second)}`

/** What is missing from the recording, and what is wrong with the program, in at most two sentences. After a crash the fault comes first. */
export function troubleSentences(header: TraceHeader, status: RunStatus, findings: readonly Finding[]): string[] {
  const gaps = gapSentence(header)?.split(/(?<=\.) /) ?? []
  const missing = [...gaps, endings[status] ?? []].flat()
  const lacks = missing.length > 0 && missing.reduce(joined)
  const fault = faultSentence(findings)
  const sentences = status === 'crashed' ? [crashCause(findings, ['error', 'warning']) ?? fault, lacks] : [lacks, fault]
  return sentences.filter((text) => typeof text === 'string')
}
