import type { DeviceMemory } from '../run/memory.ts'
import { ownerOf, wallParts, type Wall, type WallPart } from '../analysis/usage/wall.ts'
import { sentence } from '../trace/describe.ts'
import { formatBytes, formatCount, formatNs, formatPercent, plural } from '../units.ts'
import { cell, noValue, textTable, type TextColumn, type TextTable } from './text-table.ts'

// Wall time and memory in words, for the terminal, the window and the reports.

export interface WallRow {
  readonly part: WallPart
  readonly title: string
  readonly ns: number
  readonly share: number
  readonly remark: string | null
}

export const wallTitle = (wall: Wall): string =>
  sentence([ownerOf(wall) ?? [], wall.fromProcessStart ? 'wall time' : 'recorded time'].flat().join(' '))

/** The parts that took any time, in their fixed order. */
export function wallRows({ totalNs, parts, builds, compilingNs }: Wall): WallRow[] {
  const remarks: Partial<Record<WallPart, string | false>> = {
    buildNs: builds > 0 && plural(builds, 'build'),
    deviceWaitNs: compilingNs > 0 && `${formatNs(compilingNs)} of it compiling in first launches`,
  }
  return (Object.keys(wallParts) as WallPart[])
    .filter((part) => parts[part] > 0)
    .map((part) => ({
      part,
      title: wallParts[part],
      ns: parts[part],
      share: parts[part] / totalNs,
      remark: remarks[part] || null,
    }))
}

export function wallTable(wall: Wall | null): TextTable {
  const columns: TextColumn<WallRow>[] = [
    { title: 'Spent on', text: ({ title, remark }) => (remark ? `${title} (${remark})` : title) },
    { title: 'Time', numeric: true, text: ({ ns }) => formatNs(ns) },
    { title: 'Share', numeric: true, text: ({ share }) => formatPercent(share) },
  ]
  return textTable(wall ? `${wallTitle(wall)}: ${formatNs(wall.totalNs)}` : '', columns, wall ? wallRows(wall) : [])
}

/** Such as `4 MiB from main.c:42`. Those that read alike are given once. */
export function largestInWords({ largest }: DeviceMemory): string[] {
  return [
    ...new Set(largest.map(({ name, bytes, site }) => `${formatBytes(bytes)} ${site ? `from ${site}` : `(${name})`}`)),
  ]
}

/** Such as `peak 1.5 GiB`, `160 MiB not released`. */
export function memoryInWords(memory: DeviceMemory): string[] {
  const { peakBytes, allocations, allocatedBytes, unreleasedBytes, uploadedBytes } = memory
  return [
    peakBytes !== null && `peak ${formatBytes(peakBytes)}`,
    `${plural(allocations, 'allocation')}${allocatedBytes === peakBytes ? '' : ` of ${formatBytes(allocatedBytes)} in all`}`,
    Boolean(unreleasedBytes) && `${formatBytes(unreleasedBytes!)} not released`,
    uploadedBytes > 0 && `${formatBytes(uploadedBytes)} copied in by CL_MEM_COPY_HOST_PTR`,
  ].filter((words) => words !== false)
}

export function memoryTable(memories: readonly DeviceMemory[]): TextTable {
  const bytes = (title: string, value: (memory: DeviceMemory) => number | null): TextColumn<DeviceMemory> => ({
    title,
    numeric: true,
    text: (memory) => cell(value(memory) || null, formatBytes),
  })
  const columns: TextColumn<DeviceMemory>[] = [
    { title: 'Device', text: ({ label }) => (memories.length > 1 ? label : noValue) },
    bytes('Peak', ({ peakBytes }) => peakBytes),
    { title: 'Allocations', numeric: true, text: ({ allocations }) => formatCount(allocations) },
    bytes('In all', ({ allocatedBytes }) => allocatedBytes),
    bytes('Not released', ({ unreleasedBytes }) => unreleasedBytes),
    bytes('Copied in at creation', ({ uploadedBytes }) => uploadedBytes),
    { title: 'Largest', text: (memory) => largestInWords(memory).slice(0, 3).join(', ') },
  ]
  return textTable('Device memory, over the whole run', columns, memories)
}
