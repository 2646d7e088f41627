import { loopsIn } from '../../core/analysis/phases/loops/in-scope.ts'
import { memoryDocument } from '../../core/analysis/usage/memory.ts'
import { colors } from './colors.ts'
import { kernelsText, memoryText, wallText } from './usage-text.ts'
import { ranksText } from './rank-text.ts'
import { leadingDevices } from '../../core/run/job.ts'
import { loopText } from './loop-text.ts'
import { loopDocument } from '../../core/analysis/phases/loops/model.ts'
import { totalText } from '../../core/analysis/headline/recording.ts'
import { overheadSentence } from '../../core/compare/overhead.ts'
import { nothingRecorded, type DeviceSummary, type Finding } from '../../core/run/summary.ts'
import { breakdownParts } from '../../core/analysis/attribution/breakdown.ts'
import { rowsByDefaultUpTo } from '../../core/limits.ts'
import type { Run } from '../../core/run/model.ts'
import type { InkName } from '../../core/timeline/model.ts'
import { openingGantt } from '../../core/timeline/gantt.ts'
import { formatCount, formatNs, formatOverlapRatio, formatPercent, plural } from '../../core/units.ts'
import type { Library } from '../library/store/library.ts'
import { terminalWidth, wrap } from './text.ts'
import { chosenScope, type ScopeFlags } from './scope.ts'
import { openRun } from '../library/open.ts'
import { plain } from '../../core/text.ts'
import { withCommandIds } from '../../core/trace/command-ids.ts'
import { summaryDocument } from '../../core/run/summary-document.ts'
import { timeOriginOf } from '../../core/timeline/origin.ts'

export interface ShowOptions extends ScopeFlags {
  readonly repetition?: number
}

const inkColors: Partial<Record<InkName, (text: string) => string>> = {
  compute: colors.blue,
  transfer: colors.yellow,
  toDevice: colors.yellow,
  fromDevice: colors.magenta,
  withinDevice: colors.cyan,
  both: colors.green,
}
const severityColors = { error: colors.red, warning: colors.yellow, note: colors.cyan }
const evidenceShown = 8

function shownPart(library: Library, run: Run, options: ShowOptions) {
  const repetition = options.repetition ?? run.shown
  if (repetition === null)
    return {
      repetition,
      summary: run.status === 'unread' ? { ...nothingRecorded, headline: run.error! } : nothingRecorded,
    }
  const open = openRun(library, run, repetition)
  const scope = chosenScope(open, options)
  return { repetition, open, scope, phases: open.phases().parts, summary: open.summary(scope) }
}

function rowsNote({ id, hasRows, repetitions }: Run): string | undefined {
  if (hasRows || repetitions.reduce((sum, { commandCount }) => sum + commandCount, 0) <= rowsByDefaultUpTo) return
  return `With more than ${formatCount(rowsByDefaultUpTo)} commands, this run has no rows for SQL until "queuescope rows ${id}" writes them.`
}

/** What `run`, `import` and `show` print as JSON. */
export function runDocument(library: Library, run: Run, options: ShowOptions): object {
  const { repetition, open, phases, summary } = shownPart(library, run, options)
  const { id, name, status, createdAt, error, exitCode, checks, overhead, repetitions, origin } = run
  return {
    id,
    name,
    status,
    ...summaryDocument(summary, open?.header ?? {}),
    createdAt,
    params: origin.type === 'workload' ? origin.params : undefined,
    error,
    exitCode,
    checks,
    overhead,
    originNs: open && timeOriginOf(open),
    repetition,
    repetitions,
    regions: [...new Set(open?.header.regions.map((region) => region.name))],
    phases: phases?.map((phase) => phase.name) ?? [],
    wall: open?.wall() ?? null,
    memory: open?.memory().map(memoryDocument) ?? [],
    timing: open?.timing(),
    loops: open?.loops().map(loopDocument) ?? [],
    notes: [...(open?.header.notes ?? []), rowsNote(run)].filter(Boolean),
  }
}

export function findingText({ severity, rule, count, costNs, message, fix, commands }: Finding): string {
  const weight = [count > 1 && `${formatCount(count)} times`, costNs > 0 && `cost ${formatNs(costNs)}`].filter(Boolean)
  const evidence = commands.slice(0, evidenceShown).join(', ') + (commands.length > evidenceShown ? ', …' : '')
  return [
    `${severityColors[severity](severity)} ${colors.bold(rule)} ${colors.dim(weight.join(', '))}`.trimEnd(),
    wrap(message, '  '),
    wrap(`Fix: ${fix}`, '  '),
    ...(evidence ? [colors.dim(`  Commands: ${evidence}`)] : []),
  ].join('\n')
}

function deviceText(device: DeviceSummary): string {
  const title = `${plain(device.label)}: ${device.verdict}`
  const untimed = device.untimedCommands > 0 ? [plural(device.untimedCommands, 'untimed command')] : []
  if (device.spanNs === 0 && untimed.length > 0) return `${title}\n  ${untimed[0]}`
  if (device.spanNs === 0 && !device.missing) return `${title}\n  no kernel or transfer ran`
  if (device.missing === 'kinds') return `${title}\n  span ${formatNs(device.spanNs)}`
  if (device.missing) {
    const recorded = [`compute ${formatNs(device.computeNs)}`, `transfer ${formatNs(device.transferNs)}`, ...untimed]
    return `${title}\n${wrap(`of the recorded commands only: ${recorded.join(', ')}`, '  ')}`
  }
  const optional = (title: string, ns: number | null) => (ns ? [`${title} ${formatNs(ns)}`] : [])
  const figures = [
    `span ${formatNs(device.spanNs)}`,
    `compute ${totalText(device, 'compute')}`,
    `transfer ${totalText(device, 'transfer')}`,
    `overlap ${formatNs(device.overlapNs)} (${formatOverlapRatio(device.overlapRatio)})`,
    `idle ${formatNs(device.idleNs)}${device.otherWorkNs ? ` (other commands ran in ${formatNs(device.otherWorkNs)} of it)` : ''}`,
    ...optional('paused', device.pausedNs ?? 0),
    ...optional('hideable', device.hideableNs),
    ...optional('kernel overlap', device.kernelOverlapNs),
    ...optional('duplex', device.duplexNs),
    ...untimed,
  ]
  const parts = breakdownParts
    .filter(([part]) => device.breakdown[part] > device.spanNs / 200)
    .map(([part, title]) => `${formatPercent(device.breakdown[part] / device.spanNs)} ${title.toLowerCase()}`)
  const lines = [figures.join(', '), ...(parts.length > 0 ? [`of the span: ${parts.join(', ')}`] : [])]
  return `${title}\n${wrap(lines.join('\n'), '  ')}`
}

function checksText({ checks = [] }: Run): string {
  const failed = checks.filter(({ passed }) => !passed)
  if (checks.length > 0 && failed.length === 0) return colors.green(`${plural(checks.length, 'result check')} passed.`)
  const lines = failed.map(({ name, detail, mayFail }) => {
    const outcome = mayFail ? 'did not match, as this variant may' : 'failed'
    return (mayFail ? colors.yellow : colors.red)(wrap(`Check "${name}" ${outcome}${detail ? `: ${detail}` : '.'}`))
  })
  return lines.join('\n')
}

export function runText(library: Library, run: Run, options: ShowOptions): string {
  const { repetition, open, scope, summary } = shownPart(library, run, options)
  const facts = [
    run.status,
    plural(summary.commandCount, 'command') +
      (summary.scope === 'run' ? '' : scope?.type === 'range' ? ' in the range' : ` in "${plain(summary.scope)}"`),
    run.repetitions.length > 1 &&
      `repetition ${repetition! + 1}${repetition === run.shown && run.status === 'complete' ? ', the median' : ''} of ${run.repetitions.length}`,
  ]
  const paint = (ink: InkName, text: string) => inkColors[ink]?.(text) ?? text
  const devices = leadingDevices(summary, summary.devices)
  const error = run.error && colors.red(plain(run.error))
  const headline = (open || run.status !== 'unread') && colors.bold(wrap(summary.headline))
  const sections = [
    `Run ${run.id}: ${plain(run.name)} ${colors.dim(`(${facts.filter(Boolean).join(', ')})`)}`,
    // The fault in the headline explains a crash better than its signal does.
    ...(run.status === 'crashed' ? [headline, error] : [error, headline]),
    ranksText(summary),
    open && [scope.type === 'run' && wallText(open), memoryText(open)].filter(Boolean).join('\n'),
    open && kernelsText(open, scope),
    open && openingGantt(open, scope, terminalWidth(), paint, summary.ranks && devices.map(({ device }) => device)),
    open && loopText(open, loopsIn(open.header, open.phases(), scope)),
    [...devices.map(deviceText), ...(summary.remarks ?? []).map((remark) => wrap(remark))].join('\n'),
    ...summary.findings.map((finding) => findingText(withCommandIds(open?.header ?? {}, finding))),
    checksText(run),
    run.overhead && wrap(overheadSentence(run.overhead)),
    open?.header.notes
      .filter((note) => !summary.headline.includes(note) && !summary.remarks?.includes(note))
      .map((note) => colors.dim(wrap(note)))
      .join('\n'),
    rowsNote(run) && colors.dim(wrap(rowsNote(run)!)),
  ]
  return sections.filter(Boolean).join('\n\n')
}
