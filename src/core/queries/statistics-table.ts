import { formatBandwidth, formatBytes, formatCount, formatNs } from '../units.ts'
import type { Group, Grouping, Statistics } from './statistics-model.ts'
import { cell, textTable, type TextTable } from './text-table.ts'

export const groupingTitles: Record<Grouping, { readonly one: string; readonly many: string }> = {
  kernel: { one: 'Kernel', many: 'Kernels' },
  transfer: { one: 'Direction', many: 'Transfers' },
  queue: { one: 'Queue', many: 'Queues' },
  call: { one: 'API call', many: 'API calls' },
}

/** How a sentence begins that says that a grouping has no rows. */
export const nothingIn = (by: Grouping): string =>
  `No ${by === 'call' ? 'API calls' : by === 'queue' ? 'work' : groupingTitles[by].many.toLowerCase()}`

export interface Measure {
  readonly title: string
  value(group: Group): number | null
  format(value: number): string
}

export const groupMeasures: readonly Measure[] = [
  { title: 'Count', value: (group) => group.count, format: formatCount },
  { title: 'Untimed', value: (group) => group.untimed || null, format: formatCount },
  { title: 'Total', value: (group) => group.totalNs, format: formatNs },
  { title: 'Median', value: (group) => group.medianNs, format: formatNs },
  { title: 'Spread (IQR)', value: (group) => group.spreadNs, format: formatNs },
  { title: 'Min', value: (group) => group.minNs, format: formatNs },
  { title: 'Max', value: (group) => group.maxNs, format: formatNs },
  { title: 'Moved', value: (group) => group.bytes, format: formatBytes },
  { title: 'Bandwidth', value: (group) => group.bandwidth, format: formatBandwidth },
]

export function statisticsTable({ by, groups, omitted }: Statistics): TextTable {
  const { one, many } = groupingTitles[by]
  const measures = groupMeasures.map(({ title, value, format }) => ({
    title,
    numeric: true,
    text: (group: Group) => cell(value(group), format),
  }))
  const title = omitted > 0 ? `${many} (${formatCount(omitted)} smaller ones left out)` : many
  return textTable(title, [{ title: one, text: (group) => group.name }, ...measures], groups)
}
