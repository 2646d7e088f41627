import colors from 'picocolors'
import { nothingRecorded, type Finding } from '../../core/run/summary.ts'
import { failsCheck, uncheckedIn, type FailOn } from '../../core/analysis/rules/gate.ts'
import type { Run } from '../../core/run/model.ts'
import { plural } from '../../core/units.ts'
import type { Library } from '../library/store/library.ts'
import { findingText } from './run-report.ts'
import { wrap } from './text.ts'
import { openRun } from '../library/open.ts'
import { plain } from '../../core/text.ts'

export interface CheckOptions {
  readonly failOn?: FailOn
  readonly scope?: string
  /** Pass although races could not be checked, in whole or in part. */
  readonly allowUnchecked?: boolean
}

export interface CheckResult extends Pick<Run, 'id' | 'name' | 'status' | 'error'> {
  readonly passed: boolean
  readonly failOn: FailOn | 'default'
  /** The repetition that the run shows. */
  readonly repetition: number | null
  readonly findings: readonly (Finding & { readonly fails: boolean; readonly repetition: number })[]
  readonly unchecked: readonly string[]
  readonly allowUnchecked: boolean
}

/**
 * The shown repetition's findings, and the faults that only another repetition has: threads interleave differently each
 * time. Lost time is judged on the shown one alone, so that one slow repetition fails no build.
 */
export function checkRun(
  library: Library,
  run: Run,
  { failOn, scope, allowUnchecked = false }: CheckOptions,
): CheckResult {
  const findings: CheckResult['findings'][number][] = []
  const unchecked = new Set<string>()
  const others = run.repetitions.map(({ index }) => index).filter((index) => index !== run.shown)
  for (const repetition of run.shown === null ? [] : [run.shown, ...others]) {
    const open = openRun(library, run, repetition)
    const shown = repetition === run.shown
    const failing = new Set(findings.filter(({ fails }) => fails).map(({ rule }) => rule))
    const found = open.summary(open.scope(shown ? scope : undefined)).findings
    for (const finding of found) {
      const fails = failsCheck(finding, failOn)
      if (shown || (fails && failsCheck(finding) && !failing.has(finding.rule)))
        findings.push({ ...finding, fails, repetition })
    }
    for (const sentence of uncheckedIn(open.header, found)) unchecked.add(sentence)
  }
  const { id, name, status, error, shown } = run
  return {
    id,
    name,
    status,
    error,
    // A job whose program never reached OpenCL must not look like a clean one.
    passed:
      status === 'complete' &&
      shown !== null &&
      !findings.some(({ fails }) => fails) &&
      (allowUnchecked || unchecked.size === 0),
    failOn: failOn ?? 'default',
    repetition: shown,
    findings: findings.toSorted((a, b) => Number(b.fails) - Number(a.fails)),
    unchecked: run.shown === null ? [nothingRecorded.headline] : [...unchecked],
    allowUnchecked,
  }
}

export function checkText(result: CheckResult): string {
  const { id, name, status, error, passed, repetition, findings, unchecked, allowUnchecked } = result
  const failing = findings.filter(({ fails }) => fails)
  const others = findings.filter(({ fails }) => !fails)
  const reasons = [
    status !== 'complete' && `it did not complete (${status})`,
    status === 'complete' && repetition === null && 'there is nothing to check',
    failing.length > 0 && `${plural(failing.length, 'finding')} must be mended`,
    repetition !== null &&
      unchecked.length > 0 &&
      !allowUnchecked &&
      'it could not be fully checked for races (--allow-unchecked accepts that)',
  ]
  const subject = `Run ${id}, ${plain(name)},`
  const otherRules = [...new Set(others.map(({ severity, rule }) => `${severity} ${rule}`))].join(', ')
  return [
    error && colors.red(plain(error)),
    ...failing.map(
      (finding) =>
        findingText(finding) +
        (finding.repetition === repetition ? '' : `\n  In repetition ${finding.repetition + 1}.`),
    ),
    others.length > 0 && colors.dim(wrap(`Not failing: ${otherRules}. "queuescope show ${id}" has them in full.`)),
    unchecked.map((sentence) => colors.yellow(wrap(sentence))).join('\n'),
    passed
      ? colors.green(`${subject} passed the check.`)
      : colors.red(`${subject} failed the check: ${reasons.filter(Boolean).join(', and ')}.`),
  ]
    .filter(Boolean)
    .join('\n\n')
}
