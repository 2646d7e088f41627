import { sum } from 'simple-statistics'
import type { Finding } from '../run/summary.ts'
import type { Group } from '../queries/statistics-model.ts'
import type { FigureChange, FindingChange, GroupChange, GroupFigures, Side } from './model.ts'
import { medianTime } from '../run/median.ts'

const quotient = (first: number | null | undefined, second: number | null | undefined): number | null =>
  first && typeof second === 'number' ? second / first : null

const medianNs = (times: readonly number[]): number | null => (times.length > 0 ? medianTime(times) : null)

/** Wall time and span are medians of the repetitions. The rest are of the shown one, added up over its devices. */
export function figureChanges(first: Side, second: Side): FigureChange[] {
  const change = (name: FigureChange['name'], read: (side: Side) => number | null): FigureChange => {
    const [firstNs, secondNs] = [read(first), read(second)]
    return { name, firstNs, secondNs, ratio: quotient(firstNs, secondNs) }
  }
  return [
    change('wall', (side) => medianNs(side.wallsNs)),
    change('span', (side) => medianNs(side.spansNs)),
    // Iterations of one process are not independent, so these get no interval.
    ...(first.loop && second.loop
      ? [change('iteration', ({ loop }) => loop!.medianNs), change('iteration-p99', ({ loop }) => loop!.p99Ns)]
      : []),
    ...(['compute', 'transfer', 'overlap', 'idle'] as const).map((name) =>
      change(name, ({ summary: { devices } }) =>
        devices.some(({ spanNs }) => spanNs > 0) && !devices.some(({ missing }) => missing)
          ? sum(devices.map((device) => device[`${name}Ns`]))
          : null,
      ),
    ),
  ]
}

/** Pairs up what has the same key: the first list's order, then what only the second has. */
function matched<Item, Key>(first: readonly Item[], second: readonly Item[], keyOf: (item: Item) => Key) {
  const [before, after] = [Map.groupBy(first, keyOf), Map.groupBy(second, keyOf)]
  return [...new Set([...before.keys(), ...after.keys()])].map((key) => ({
    key,
    before: before.get(key),
    after: after.get(key),
  }))
}

function figuresOf(group: Group | undefined): GroupFigures | null {
  if (!group) return null
  const { count, totalNs, medianNs, spreadNs, bandwidth } = group
  return { count, totalNs, medianNs, spreadNs, bandwidth }
}

export function groupChanges(first: readonly Group[], second: readonly Group[]): GroupChange[] {
  return matched(first, second, (group) => group.name).map(({ key, before, after }) => ({
    name: key,
    first: figuresOf(before?.[0]),
    second: figuresOf(after?.[0]),
    ratio: quotient(before?.[0].medianNs, after?.[0].medianNs),
  }))
}

/** By rule, with the words of the rule's leading finding in the later run that has it. */
export function findingChanges(first: readonly Finding[], second: readonly Finding[]): FindingChange[] {
  const costOf = (findings?: readonly Finding[]) => (findings ? sum(findings.map((finding) => finding.costNs)) : null)
  return matched(first, second, (finding) => finding.rule).map(({ key, before, after }) => {
    const [{ severity, message, fix }] = (after ?? before)!
    const change = before ? (after ? 'remains' : 'gone') : 'new'
    return { rule: key, change, severity, message, fix, firstCostNs: costOf(before), secondCostNs: costOf(after) }
  })
}
