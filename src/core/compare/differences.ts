import { structuredPatch } from 'diff'
import type { Origin } from '../run/model.ts'
import type { DeviceInfo } from '../trace/header.ts'
import { plural } from '../units.ts'
import type { Difference, Side } from './model.ts'

/** Diffing is quadratic in the lines that differ. */
const maxEditedLines = 400

type Values = Readonly<Record<string, string | number | boolean>>

/** What differs in how and where two runs were made. What only one of them recorded is no difference. */
export function differencesOf(first: Side, second: Side): Difference[] {
  const single = (topic: Difference['topic'], read: (side: Side) => string | undefined): Difference[] => {
    const [a, b] = [read(first), read(second)]
    return a && b && a !== b ? [{ topic, name: topic, first: a, second: b }] : []
  }
  const keyed = (topic: Difference['topic'], read: (side: Side) => Values | undefined): Difference[] => {
    const [a, b] = [read(first), read(second)].map((values) => values && new Map(Object.entries(values)))
    if (!a || !b) return []
    return [...new Set([...a.keys(), ...b.keys()])]
      .map((name) => ({ topic, name, first: a.get(name)?.toString() ?? null, second: b.get(name)?.toString() ?? null }))
      .filter((difference) => difference.first !== difference.second)
  }
  return [
    ...single('device', ({ devices }) => deviceList(devices)),
    ...single('driver', ({ devices }) => [...new Set(devices.map(driverOf))].sort().join(', ')),
    ...single('machine', ({ run }) => run.machine),
    ...single('program', ({ run }) => programOf(run.origin)),
    ...keyed('parameter', ({ run: { origin } }) => (origin.type === 'workload' ? origin.params : undefined)),
    ...keyed('environment', ({ variables }) => variables).map(withoutValues),
    ...keyed('source', ({ run }) => run.sources).map(asPatch),
  ]
}

/** Sorted, since the ranks of a job open their devices in any order. */
function deviceList(devices: readonly DeviceInfo[]): string {
  const byName = Map.groupBy(devices.map(({ name }) => name).sort(), (name) => name)
  return Array.from(byName, ([name, { length }]) => (length > 1 ? `${length} × ${name}` : name)).join(', ')
}

const driverOf = ({ platform, driver }: DeviceInfo): string => [platform, driver].filter(Boolean).join(' ')

function programOf(origin: Origin): string | undefined {
  if (origin.type === 'file') return undefined
  return origin.type === 'workload' ? origin.workload : origin.command.join(' ')
}

/** A variable may hold a secret, and comparisons get exported. */
function withoutValues({ first, second, ...difference }: Difference): Difference {
  const changed = first === null ? 'set' : 'set differently'
  return { ...difference, first: first === null ? null : 'set', second: second === null ? null : changed }
}

function asPatch({ first, second, ...difference }: Difference): Difference {
  const size = (text: string | null) => (text === null ? null : plural(text.trimEnd().split('\n').length, 'line'))
  const sized = { ...difference, first: size(first), second: size(second) }
  if (first === null || second === null) return sized
  const hunks = structuredPatch('', '', first, second, '', '', { context: 2, maxEditLength: maxEditedLines })?.hunks
  if (!hunks) return { ...sized, second: `${sized.second}, rewritten` }
  const patch = hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ])
  const count = (sign: string) => patch.filter((line) => line.startsWith(sign)).length
  return { ...sized, second: `${sized.second} (+${count('+')} −${count('-')})`, patch }
}
