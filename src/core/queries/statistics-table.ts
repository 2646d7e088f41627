import { formatSize } from '../analysis/usage/launch-sizes.ts'
import { plainLine } from '../text.ts'
import { formatBandwidth, formatBytes, formatCount, formatNs, formatPercent } from '../units.ts'
import type { Group, Grouping, Statistics } from './statistics-model.ts'
import { cell, noValue, textTable, type TextColumn, type TextTable } from './text-table.ts'

/** `nothing` begins the sentence that says that there are no rows. */
export const groupingTitles: Record<
  Grouping,
  { readonly one: string; readonly many: string; readonly nothing: string }
> = {
  kernel: { one: 'Kernel', many: 'Kernels', nothing: 'No kernels' },
  transfer: { one: 'Direction', many: 'Transfers', nothing: 'No transfers' },
  queue: { one: 'Queue', many: 'Queues', nothing: 'No work' },
  call: { one: 'API call', many: 'API calls', nothing: 'No API calls' },
  site: { one: 'Line', many: 'Lines', nothing: 'No calls or commands' },
  build: { one: 'Build', many: 'Builds', nothing: 'No builds' },
  memory: { one: 'Name or line', many: 'Memory', nothing: 'No recorded memory' },
  iteration: { one: 'Iteration', many: 'Iterations', nothing: 'No iterations of a loop' },
  region: { one: 'Region', many: 'Regions', nothing: 'No regions' },
  rank: { one: 'Rank', many: 'Ranks', nothing: 'No ranks of a job' },
}

export interface GroupColumn extends TextColumn<Group> {
  /** What the window sorts by. */
  key(group: Group): number | string
}

function number(
  title: string,
  value: (group: Group) => number | null | undefined,
  format: (value: number) => string,
): GroupColumn {
  return { title, numeric: true, key: (group) => value(group) ?? -1, text: (group) => cell(value(group), format) }
}

function words(title: string, value: (group: Group) => string | null | undefined): GroupColumn {
  return { title, key: (group) => value(group)?.toLowerCase() ?? '', text: (group) => value(group) || noValue }
}

/** The first few of a list, and how many more there are. */
const firstOf = (names: readonly string[], shown: number): string =>
  names.slice(0, shown).join(', ') + (names.length > shown ? ` +${formatCount(names.length - shown)}` : '')

/** The costliest size, marked if the kernel had others. */
function launchSize(title: string, size: (launch: NonNullable<Group['launches']>[number]) => string): GroupColumn {
  const text = ({ launches = [] }: Group) => {
    const sizes = new Set(launches.map(size))
    return sizes.size > 0 ? `${size(launches[0])}${sizes.size > 1 ? ' …' : ''}` : noValue
  }
  return { title, numeric: true, text, key: (group) => Number.parseInt(text(group)) || -1 }
}

const share = number(
  'Share',
  (group) => group.share,
  (part) => (part > 0 && part < 0.005 ? '<1%' : formatPercent(part)),
)
const count = number('Count', (group) => group.count, formatCount)
const total: GroupColumn = {
  ...number('Total', (group) => group.totalNs, formatNs),
  text: ({ totalNs, errorNs }) =>
    errorNs === undefined
      ? formatNs(totalNs)
      : `~${formatNs(totalNs)} ±${formatPercent(Math.max(errorNs / totalNs || 0, 0.01))}`,
}
const median = number('Median', (group) => group.medianNs, formatNs)
const spread = number('Spread (IQR)', (group) => group.spreadNs, formatNs)
const longest = number('Max', (group) => group.maxNs, formatNs)
const durations = [
  count,
  share,
  number('Untimed', (group) => group.untimed || null, formatCount),
  total,
  median,
  spread,
  number('Min', (group) => group.minNs, formatNs),
  longest,
]
const traffic = [
  number('Moved', (group) => group.bytes, formatBytes),
  number('Bandwidth', (group) => group.bandwidth, formatBandwidth),
]
/** What the driver tells of a kernel. */
export const limitColumns = [
  number('Max group', (group) => group.limits?.maxWorkGroupSize, String),
  number('Multiple', (group) => group.limits?.preferredMultiple || null, String),
  number('Local mem', (group) => group.limits?.localBytes || null, formatBytes),
  number('Private', (group) => group.limits?.privateBytes || null, formatBytes),
]
const launches = [
  launchSize('Global', ({ global }) => formatSize(global)),
  launchSize('Local', ({ local }) => (local ? formatSize(local) : 'auto')),
  ...limitColumns,
]
const commands = number('Commands', (group) => group.commands, formatCount)
const inFunction = words('Function', (group) => group.function)

/** Those after the group's name. A table leaves out the ones in which no row has a value. */
export const groupColumns: Record<Grouping, readonly GroupColumn[]> = {
  kernel: [...durations, ...launches, number('Compiling', (group) => group.compilingNs || null, formatNs)],
  transfer: [...durations, ...traffic],
  queue: [...durations, ...traffic],
  call: durations,
  site: [
    count,
    share,
    total,
    number('On device', (group) => group.deviceNs || null, formatNs),
    number('In calls', (group) => group.hostNs, formatNs),
    longest,
    inFunction,
    words('Calls', (group) => firstOf(group.calls ?? [], 1)),
  ],
  build: [
    count,
    share,
    total,
    words('Line', (group) => group.site),
    words('Failed', (group) => group.error),
    words('Kernels', (group) => firstOf(group.kernels ?? [], 3)),
    words('Options', (group) => group.options),
  ],
  memory: [
    words('Type', (group) => group.type),
    number('Peak', (group) => group.peakBytes, formatBytes),
    count,
    number('Largest', (group) => group.largestBytes, formatBytes),
    number('Unreleased', (group) => group.unreleasedBytes || null, formatBytes),
    number('Copied in', (group) => group.uploadedBytes || null, formatBytes),
    { ...total, title: 'In calls' },
    words('Line', (group) => (group.site === group.name ? null : group.site)),
    inFunction,
  ],
  iteration: [
    share,
    { ...total, title: 'Time' },
    commands,
    number(
      'First command',
      (group) => group.firstCommand,
      (id) => `#${id}`,
    ),
    words('Timed', (group) => (group.averaged ? 'as a mean of several' : null)),
  ],
  rank: [
    words('Host', (group) => group.host),
    share,
    count,
    { ...total, text: ({ totalNs, estimated }) => `${estimated ? '~' : ''}${formatNs(totalNs)}` },
    words('Costliest', (group) => group.costliest),
    number('In it', (group) => group.costliestNs, formatNs),
  ],
  region: [count, total, median, spread, longest, commands],
}

/** Longer text would push the other columns off the page. JSON and CSV have all of it. */
const widestCell = 72

function tableOf(
  { by, groups }: Statistics,
  title: string,
  columns: readonly TextColumn<Group>[],
  width = widestCell,
): TextTable {
  const all = [{ title: groupingTitles[by].one, text: ({ name }: Group) => name }, ...columns]
  return textTable(
    title,
    all.map((column) => ({ ...column, text: (group: Group) => plainLine(column.text(group), width) })),
    groups,
  )
}

const titleOf = ({ by, omitted }: Statistics) =>
  `${groupingTitles[by].many}${omitted > 0 ? ` (${formatCount(omitted)} smaller ones left out)` : ''}`

export const statisticsTable = (statistics: Statistics): TextTable =>
  tableOf(statistics, titleOf(statistics), groupColumns[statistics.by])

/** For a page: the durations, and the launch sizes if the run has them. One table would be too wide. */
export function kernelTables(statistics: Statistics): TextTable[] {
  const sizes = tableOf(statistics, 'Launch sizes, and what the driver tells of each kernel', launches)
  const times = tableOf(
    statistics,
    titleOf(statistics),
    groupColumns.kernel.filter((column) => !launches.includes(column)),
  )
  return sizes.columns.length > 1 ? [times, sizes] : [times]
}

/** The few costliest kernels, in fewer columns. */
export function topKernelsTable(statistics: Statistics, most: number): TextTable {
  const groups = statistics.groups.slice(0, most)
  const all = statistics.groups.length + statistics.omitted
  const title = all > most ? `Top ${most} of ${formatCount(all)} kernels` : 'Kernel'
  return tableOf(
    { ...statistics, groups },
    title,
    [count, share, total, median, { ...spread, title: 'IQR' }, ...launches],
    28,
  )
}

/** The compiler's words on each build that failed, under a title. */
export const buildLogsOf = ({ groups }: Statistics): { title: string; log: string }[] =>
  groups.flatMap(({ name, site, log }) =>
    log ? [{ title: `Log of the failed ${name}${site ? ` (${site})` : ''}`, log: log.trim() }] : [],
  )

const logsInReports = 3

/** The first few logs, a line in each row. */
export const buildLogTables = (statistics: Statistics): TextTable[] =>
  buildLogsOf(statistics)
    .slice(0, logsInReports)
    .map(({ title, log }) =>
      textTable(
        title,
        [{ title: 'The compiler said', text: (line) => line }],
        log.split('\n').filter((line) => line.trim()),
      ),
    )
