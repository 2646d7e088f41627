import { leadingDevices } from '../run/job.ts'
import type { RunStatus } from '../run/model.ts'
import type { Finding, Severity, Summary } from '../run/summary.ts'
import type { TraceHeader } from '../trace/header.ts'
import { rankList } from '../trace/ranks.ts'
import { scopeName } from '../trace/scope.ts'
import { formatPercent } from '../units.ts'
import type { TimingReport } from './figures/recorder-time.ts'
import { headlineOf } from './headline/headline.ts'
import type { Phases } from './phases/phases.ts'
import { loopsIn } from './phases/loops/in-scope.ts'
import { balanceSentence, jobOf } from './ranks/balance.ts'
import { withoutWaitsForRanks, withSlowestRank } from './ranks/findings.ts'
import type { NamedWork } from './ranks/work.ts'
import type { Wall } from './usage/wall.ts'
import { maxEvidence, withoutOrigins, type Fault } from './rules/faults/rule.ts'
import type { Losses } from './rules/lost-time/lost-time.ts'
import type { LossFinding } from './rules/lost-time/rule.ts'

interface Summarized {
  readonly header: TraceHeader
  readonly status: RunStatus
  readonly phases: Phases
  readonly timing: TimingReport
  /** Empty unless the run is of a job. */
  readonly rankWork?: readonly NamedWork[][]
  /** Only for the whole run. */
  readonly wall: Wall | null
}

/** The answer for one scope. A fault is a fault wherever it is, so `faults` are those of the whole run. */
export function summarize(
  { header, status, phases, wall, timing, rankWork = [] }: Summarized,
  found: Losses,
  faults: readonly Fault[],
  resources: readonly LossFinding[] = [],
): Summary {
  const devices = found.devices.map(({ summary }) => summary)
  const job = jobOf(header, devices, rankWork)
  const losses = job ? withoutWaitsForRanks(header, job, found) : found
  const namedCallsNs = resources.reduce((sum, { rule, costNs }) => sum + (rule === 'small-launch' ? 0 : costNs), 0)
  const isExplained = ({ blamesSlowCalls, costNs }: LossFinding) => blamesSlowCalls && namedCallsNs > costNs / 3
  const byDevice = losses.devices.map(({ findings }) => ranked(findings.filter((finding) => !isExplained(finding))))
  const described = losses.devices.map(({ summary, mainPhase }, device) => ({
    ...summary,
    mainPhase,
    ofRegion: losses.scope.type === 'region',
    leading: ranked([...byDevice[device], ...resources]).find(({ severity }) => severity === 'warning'),
  }))
  const findings = ranked([
    ...faults.map(withoutOrigins),
    ...acrossDevices(header, byDevice).map((finding) => ({
      ...finding,
      message: finding.message + sampleNote(losses),
    })),
    ...resources.map(({ cause: _cause, ...finding }) => finding),
  ])
  return {
    scope: scopeName(losses.scope),
    commandCount: losses.commandCount,
    ...(losses.sampledCommands && { sampledCommands: losses.sampledCommands }),
    ...headlineOf({
      header,
      status,
      findings,
      devices: leadingDevices(job, described),
      balance: job && balanceSentence(job),
      timing,
      commandCount: losses.commandCount,
      wall,
      loops: withSlowestRank(header, job, loopsIn(header, phases, losses.scope)),
    }),
    devices,
    ...job,
    findings,
  }
}

const sampleNote = ({ sampledCommands, commandCount }: Losses): string =>
  sampledCommands
    ? ` The count and the cost are estimates, from a sample of ${formatPercent(sampledCommands / commandCount)} of the commands.`
    : ''

const severities: readonly Severity[] = ['error', 'warning', 'note']
const bySeverity = (a: Finding, b: Finding) => severities.indexOf(a.severity) - severities.indexOf(b.severity)

/** Errors first, then the largest cost. */
function ranked<F extends Finding>(findings: readonly F[]): F[] {
  const isError = ({ severity }: Finding) => Number(severity === 'error')
  return findings.toSorted((a, b) => isError(b) - isError(a) || b.costNs - a.costNs || bySeverity(a, b))
}

/** One finding for each rule. Devices run side by side, so their costs do not add up: the worst one speaks for all. */
function acrossDevices({ devices }: TraceHeader, byDevice: readonly LossFinding[][]): Finding[] {
  const losses = byDevice.flatMap((findings, device) => findings.map((one) => ({ ...one, rank: devices[device].rank })))
  return [...Map.groupBy(losses, ({ rule }) => rule).values()].map((alike) => {
    // The message names commands of the worst device, so those lead the evidence.
    const worstFirst = ranked(alike).sort(bySeverity)
    const { rule, severity, message, fix, costNs, rank } = worstFirst[0]
    const ranks = alike.flatMap((one) => one.rank ?? [])
    const worst = alike.length > 1 ? `; the figures are for the worst${rank === undefined ? '' : `, rank ${rank}`}` : ''
    const where = ranks.length > 0 ? `This occurs in ${rankList(ranks)}` : worst && `${alike.length} devices show this`
    return {
      rule,
      severity,
      message: where ? `${message} ${where}${worst}.` : message,
      fix,
      count: alike.reduce((sum, { count }) => sum + count, 0),
      commands: worstFirst.flatMap(({ commands }) => commands).slice(0, maxEvidence),
      costNs,
    }
  })
}
