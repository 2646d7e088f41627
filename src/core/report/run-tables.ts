import type { Described } from '../analysis/headline/overlap.ts'
import { totalText } from '../analysis/headline/recording.ts'
import type { DeviceSummary } from '../run/summary.ts'
import { breakdownParts } from '../analysis/attribution/breakdown.ts'
import { cell, noValue, textTable, type TextColumn, type TextTable } from '../queries/text-table.ts'
import type { Origin, Run } from '../run/model.ts'
import type { Device } from '../trace/header.ts'
import { deviceLabel } from '../trace/names.ts'
import { formatCount, formatNs, formatPercent } from '../units.ts'

const nonZero = (value: number) => value || null

export function figuresTable(devices: readonly Described[]): TextTable {
  const time = (title: string, value: (figures: Described) => number | null | undefined): TextColumn<Described> => ({
    title,
    numeric: true,
    text: (figures) => cell(figures.missing ? null : value(figures), formatNs),
  })
  const total = (title: string, which: 'compute' | 'transfer'): TextColumn<Described> => ({
    title,
    numeric: true,
    text: (figures) => (figures.missing ? noValue : totalText(figures, which)),
  })
  const columns: TextColumn<Described>[] = [
    { title: 'Device', text: ({ label }) => label },
    { title: 'Verdict', text: ({ verdict }) => verdict },
    time('Span', ({ spanNs }) => spanNs),
    total('Compute', 'compute'),
    total('Transfer', 'transfer'),
    time('Overlap', ({ overlapNs }) => overlapNs),
    time('Idle', ({ idleNs }) => idleNs),
    time('Of that, other commands', ({ otherWorkNs }) => otherWorkNs),
    time('Paused', ({ pausedNs }) => pausedNs),
    time('Hideable', ({ hideableNs }) => hideableNs),
    time('Kernel overlap', ({ kernelOverlapNs }) => nonZero(kernelOverlapNs)),
    time('Duplex', ({ duplexNs }) => nonZero(duplexNs)),
    { title: 'Untimed', numeric: true, text: ({ untimedCommands }) => cell(nonZero(untimedCommands), formatCount) },
  ]
  return textTable('Figures', columns, devices)
}

/** Why each device idled, where that is a hundredth of its span or more. */
export function idleTable(devices: readonly DeviceSummary[]): TextTable {
  const rows = devices
    .filter(({ missing }) => !missing)
    .flatMap(({ label: name, spanNs, breakdown }) =>
      breakdownParts
        .filter(([part, title]) => title.startsWith('Idle') && breakdown[part] > 0 && breakdown[part] >= spanNs / 100)
        .map(([part, title]) => ({ name, reason: title.replace('Idle: ', ''), ns: breakdown[part], spanNs })),
    )
  const columns: TextColumn<(typeof rows)[number]>[] = [
    { title: 'Device', text: ({ name }) => (devices.length > 1 ? name : noValue) },
    { title: 'Reason', text: ({ reason }) => reason },
    { title: 'Time', numeric: true, text: ({ ns }) => formatNs(ns) },
    { title: 'Of the span', numeric: true, text: ({ ns, spanNs }) => formatPercent(ns / spanNs) },
  ]
  return textTable('Idle time', columns, rows)
}

/** Devices of one model and driver share a row. */
export function devicesTable(devices: readonly Device[]): TextTable {
  const modelOf = ({ name, platform, driver }: Device) => JSON.stringify([name, platform, driver])
  const alike = Map.groupBy(devices, modelOf)
  const nameOf = (device: Device) => {
    const { length } = alike.get(modelOf(device))!
    return length > 1 ? `${formatCount(length)} × ${device.name}` : deviceLabel({ devices }, devices.indexOf(device))
  }
  const field = (title: string, key: 'vendor' | 'platform' | 'driver' | 'version'): TextColumn<Device> => ({
    title,
    text: (device) => device[key] || noValue,
  })
  const columns: TextColumn<Device>[] = [
    { title: 'Device', text: nameOf },
    {
      title: 'Type',
      text: ({ type }) => (type === 'unknown' ? noValue : type.replace(/^.pu$/, (s) => s.toUpperCase())),
    },
    field('Vendor', 'vendor'),
    field('Platform', 'platform'),
    field('Driver', 'driver'),
    field('Version', 'version'),
  ]
  const table = textTable(
    'Devices',
    columns,
    Array.from(alike.values(), ([first]) => first),
  )
  // The figures name the devices already.
  return table.columns.length > 1 ? table : { ...table, rows: [] }
}

function originRows(origin: Origin): (string | undefined)[][] {
  switch (origin.type) {
    case 'workload':
      return [
        ['Workload', origin.workload],
        [
          'Parameters',
          Object.entries(origin.params)
            .map(([name, value]) => `${name}=${value}`)
            .join(' '),
        ],
      ]
    case 'capture':
      return [['Program', origin.command.join(' ')]]
    case 'file':
      return [['File', `${origin.fileName} (${origin.format})`]]
  }
}

export function runTable(run: Run): TextTable {
  const rows = [
    ...originRows(run.origin),
    [run.origin.type === 'file' ? 'Imported' : 'Recorded', `${run.createdAt.slice(0, 16).replace('T', ' ')} UTC`],
    ['Machine', run.machine],
    ['Status', run.status],
    ['Error', run.error],
    ...(run.checks ?? []).map(({ name, passed, detail }) => [
      `Check: ${name}`,
      `${passed ? 'passed' : 'failed'}${detail ? `; ${detail}` : ''}`,
    ]),
    ['Notes', run.notes],
  ]
  const columns = ['What', 'Value'].map((title, at) => ({ title, text: (row: (typeof rows)[number]) => row[at]! }))
  return textTable(
    'Run',
    columns,
    rows.filter(([, value]) => value),
  )
}
