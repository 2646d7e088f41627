import { nothingRecorded, type Finding } from '../../core/run/summary.ts'
import { failsCheck, uncheckedIn, type FailOn } from '../../core/analysis/rules/gate.ts'
import { withoutOrigins, type Fault } from '../../core/analysis/rules/faults/rule.ts'
import { InputError } from '../../core/errors.ts'
import { placesOf } from '../../core/queries/finding-places.ts'
import type { Run } from '../../core/run/model.ts'
import { plural } from '../../core/units.ts'
import type { Library } from '../library/store/library.ts'
import { colors } from './colors.ts'
import { Acceptance, entriesFor, writeAccepted, type AcceptedEntry } from './accepted.ts'
import { findingText } from './run-report.ts'
import { wrap } from './text.ts'
import { openRun } from '../library/open.ts'
import { plain } from '../../core/text.ts'
import { withCommandIds } from '../../core/trace/command-ids.ts'

export interface CheckOptions {
  readonly failOn?: FailOn
  readonly scope?: string
  /** Pass although races could not be checked, in whole or in part. */
  readonly allowUnchecked?: boolean
  readonly accepted?: readonly AcceptedEntry[]
}

interface CheckedFinding extends Finding {
  readonly fails: boolean
  readonly repetition: number
  /** It would fail, but is among the accepted ones. */
  readonly accepted?: boolean
  /** Where it occurs and was not accepted. Its message may describe a place that was. */
  readonly newPlaces?: readonly string[]
}

export interface CheckResult extends Pick<Run, 'id' | 'name' | 'status' | 'error'> {
  readonly passed: boolean
  readonly failOn: FailOn | 'default'
  /** The repetition that the run shows. */
  readonly repetition: number | null
  readonly findings: readonly CheckedFinding[]
  readonly unchecked: readonly string[]
  readonly allowUnchecked: boolean
  /** How many of the accepted findings did not occur. */
  readonly unusedAccepted?: number
}

/**
 * The shown repetition's findings, and the faults of the others: threads interleave differently each time. Lost time is
 * judged on the shown one alone, so that one slow repetition fails no build.
 */
function* examine(library: Library, run: Run, { failOn, scope }: CheckOptions) {
  const others = run.repetitions.map(({ index }) => index).filter((index) => index !== run.shown)
  for (const repetition of run.shown === null ? [] : [run.shown, ...others]) {
    const open = openRun(library, run, repetition)
    const shown = repetition === run.shown
    const all = shown ? open.summary(open.scope(scope)).findings : open.faults().map(withoutOrigins)
    const places = (finding: Finding) => {
      const faults: readonly Fault[] = open.faults()
      const alike = faults.filter(({ rule, message }) => rule === finding.rule && message === finding.message)
      const origins = alike.flatMap((fault) => fault.origins ?? [])
      return placesOf(open.source, run.sources, finding, origins.length > 0 ? origins : undefined)
    }
    const found = all.filter((finding) => shown || (failsCheck(finding, failOn) && failsCheck(finding)))
    yield { repetition, header: open.header, found, places, unchecked: uncheckedIn(open.header, all) }
  }
}

/** Writes the findings that would fail to `path`. A run that was cut short would drop those that it did not reach. */
export async function acceptAll(
  library: Library,
  run: Run,
  options: CheckOptions,
  path: string,
): Promise<AcceptedEntry[]> {
  if (run.status !== 'complete' || run.shown === null) {
    const reason = run.status === 'complete' ? 'recorded nothing' : `did not complete (${run.status})`
    throw new InputError(`Run ${run.id} ${reason}, so ${path} was not written.`)
  }
  const failing = examine(library, run, options).flatMap(({ found, places }) =>
    found.filter((finding) => failsCheck(finding, options.failOn)).flatMap((finding) => places(finding).places),
  )
  const entries = entriesFor([...failing])
  await writeAccepted(path, entries)
  return entries
}

export function checkRun(library: Library, run: Run, options: CheckOptions): CheckResult {
  const { failOn, allowUnchecked = false } = options
  const acceptance = options.accepted && new Acceptance(options.accepted)
  const findings: CheckedFinding[] = []
  const unchecked = new Set<string>()
  for (const { repetition, header, found, places, unchecked: sentences } of examine(library, run, options)) {
    const failing = new Set(findings.filter(({ fails }) => fails).map(({ rule }) => rule))
    for (const finding of found) {
      let checked: CheckedFinding = {
        ...withCommandIds(header, finding),
        fails: failsCheck(finding, failOn),
        repetition,
      }
      if (acceptance && checked.fails) checked = withAcceptance(checked, places(finding), acceptance)
      if (repetition === run.shown || (checked.fails && !failing.has(finding.rule))) findings.push(checked)
    }
    for (const sentence of sentences) unchecked.add(sentence)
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
    unusedAccepted: acceptance?.unusedCount,
  }
}

function withAcceptance(
  finding: CheckedFinding,
  { places, all }: ReturnType<typeof placesOf>,
  acceptance: Acceptance,
): CheckedFinding {
  const fresh = places.filter((place) => !acceptance.accepts(place))
  if (all ? fresh.length === 0 : fresh.length < places.length) return { ...finding, fails: false, accepted: true }
  const newPlaces = [...new Set(fresh.map(({ title }) => title))]
  return { ...finding, accepted: false, ...(fresh.length < places.length && { newPlaces }) }
}

export function checkText(result: CheckResult): string {
  const { id, name, status, error, passed, repetition, findings, unchecked, allowUnchecked, unusedAccepted } = result
  const failing = findings.filter(({ fails }) => fails)
  const known = findings.filter(({ accepted }) => accepted)
  const others = findings.filter(({ fails, accepted }) => !fails && !accepted)
  const reasons = [
    status !== 'complete' && `it did not complete (${status})`,
    status === 'complete' && repetition === null && 'there is nothing to check',
    failing.length > 0 &&
      `${plural(failing.length, unusedAccepted === undefined ? 'finding' : 'new finding')} must be mended`,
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
        (finding.newPlaces?.map((place) => `\n  New at ${plain(place)}.`).join('') ?? '') +
        (finding.repetition === repetition ? '' : `\n  In repetition ${finding.repetition + 1}.`),
    ),
    known.length > 0 &&
      colors.dim(
        wrap(
          `Accepted: ${plural(known.length, 'finding')} (${[...new Set(known.map(({ rule }) => rule))].join(', ')}).`,
        ),
      ),
    unusedAccepted &&
      colors.dim(
        wrap(
          `${plural(unusedAccepted, 'accepted finding')} did not occur. --write-accepted brings the file up to date.`,
        ),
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
