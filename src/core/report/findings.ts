import { faultsFirst } from '../analysis/rules/gate.ts'
import type { Comparison, FindingChange } from '../compare/model.ts'
import { eventLink } from '../queries/details.ts'
import type { Finding } from '../run/summary.ts'
import { plainLine } from '../text.ts'
import { placesOf } from '../timeline/links.ts'
import type { Slice } from '../timeline/model.ts'
import { formatNs, plural } from '../units.ts'
import type { ReportFinding, Subject } from './model.ts'

const maxFindings = 100
const maxPlaces = 200
const maxLabelLength = 80

/** The chart of a range holds nothing outside it. */
function placesIn({ open, scope }: Subject, commands: readonly number[]): Slice[] {
  return placesOf(open.source, open.timeline().info, commands)
    .filter(({ startNs, endNs }) => scope.type !== 'range' || (startNs < scope.endNs && endNs > scope.startNs))
    .map((place) => ({ ...place, label: plainLine(place.label, maxLabelLength) }))
}

function reported(finding: Finding, subject: Subject, chart: number): ReportFinding {
  const { rule, severity, message, fix, costNs, count } = finding
  const facts = [severity, costNs > 0 && `cost ${formatNs(costNs)}`, count > 1 && plural(count, 'time')]
  const commands = finding.commands.slice(0, maxPlaces)
  const links = () => commands.map((command) => eventLink(subject.open.source, command))
  const evidence = { chart, places: () => placesIn(subject, commands), links }
  return { rule, severity, message, fix, facts: facts.filter(Boolean).join(', '), evidence }
}

export const findingsOfRun = (subject: Subject): ReportFinding[] =>
  faultsFirst(subject.summary.findings).map((finding) => reported(finding, subject, 0))

/**
 * Every finding of the later runs, and those that only the baseline has, with what is new first. `comparisons[i]` is of
 * `subjects[i + 1]`, whose name is `names[i + 1]`.
 */
export function findingsOfComparison(
  subjects: readonly Subject[],
  comparisons: readonly Comparison[],
  names: readonly string[],
): ReportFinding[] {
  const withChange = (change: FindingChange['change'], { findings }: Comparison, compared: number) => {
    const chart = change === 'gone' ? 0 : compared
    return faultsFirst(subjects[chart].summary.findings).flatMap((finding): ReportFinding[] => {
      const ofRule = findings.find(({ rule }) => rule === finding.rule)
      if (ofRule?.change !== change) return []
      const { facts, fix, ...rest } = reported(finding, subjects[chart], chart)
      const where = comparisons.length > 1 ? ` in ${names[compared]}` : ''
      const before =
        change === 'remains' && ofRule.firstCostNs ? `; ${formatNs(ofRule.firstCostNs)} in the baseline` : ''
      return [{ ...rest, change, facts: `${change}${where}: ${facts}${before}`, fix: change === 'gone' ? null : fix }]
    })
  }
  return (['new', 'remains', 'gone'] as const).flatMap((change) =>
    comparisons.flatMap((comparison, at) => withChange(change, comparison, at + 1)),
  )
}

/** The findings that a report shows, and a note if there are more. */
export function leadingFindings(all: readonly ReportFinding[]): { findings: ReportFinding[]; notes: string[] } {
  const notes = all.length > maxFindings ? [`The first ${maxFindings} of ${all.length} findings are shown.`] : []
  return { findings: all.slice(0, maxFindings), notes }
}
