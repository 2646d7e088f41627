import { callTest } from '../analysis/usage/call-scope.ts'
import { Lines } from '../analysis/usage/lines.ts'
import { rowsWhere } from '../columns/order.ts'
import type { RunReader } from '../run-reader.ts'
import { errorName } from '../trace/error-names.ts'
import { Role, none } from '../trace/model.ts'
import { commandOfCall, valueAt } from '../trace/pick.ts'
import type { Scope } from '../trace/scope.ts'
import { scan, type TraceSource } from '../trace/source.ts'
import type { Block, Population } from './populations.ts'

type GroupsOf = (first: number, end: number, members: Uint32Array) => Block['groupOf']

const isAny = () => true
const isOfProgram = (role: number) => role !== Role.recorder
const isBuild = (role: number) => role === Role.build

function callsInRoles(
  source: TraceSource,
  scope: Scope,
  isWanted: (role: number) => boolean,
  groupsOf: GroupsOf,
): Pick<Population, 'blocks' | 'commandOf'> {
  const holds = callTest(source, scope)
  function* blocks(): Generator<Block> {
    for (const { role, first, length } of scan(source, 'calls', ['role'])) {
      if (!role.some(isWanted)) continue
      const { enterNs, exitNs, thread } = source.load('calls', ['enterNs', 'exitNs', 'thread'], first, first + length)
      const members = rowsWhere(length, (row) => isWanted(role[row]) && holds(enterNs[row], exitNs[row], thread[row]))
      if (members.length === 0) continue
      yield {
        first,
        members,
        groupOf: groupsOf(first, first + length, members),
        startNs: enterNs,
        endNs: exitNs,
        transfers: null,
      }
    }
  }
  return { blocks, commandOf: (call) => commandOfCall(source, call) }
}

export const callsByFunction = ({ source }: RunReader, scope: Scope): Population => ({
  ...callsInRoles(source, scope, isAny, (first, end) => source.load('calls', ['name'], first, end).name),
  groupCount: source.header.strings.length,
  describe: (name) => ({ name: source.header.strings[name] }),
})

export function callsBySite({ source }: RunReader, scope: Scope): Population {
  const lines = new Lines(source.header)
  /** By line: the time in each function. */
  const functions: Map<number, number>[] = []
  return {
    ...callsInRoles(source, scope, isOfProgram, (first, end) =>
      source.load('calls', ['site'], first, end).site.map((site) => lines.of(site)),
    ),
    groupCount: lines.count,
    observe({ first, members, groupOf, startNs, endNs }) {
      const { name } = source.load('calls', ['name'], first, first + groupOf.length)
      for (const row of members) {
        const times = (functions[groupOf[row]] ??= new Map())
        times.set(name[row], (times.get(name[row]) ?? 0) + (endNs[row] - startNs[row] || 0))
      }
    },
    describe: (line) => ({
      ...lines.describe(line),
      calls: [...functions[line]].sort(([, a], [, b]) => b - a).map(([name]) => source.header.strings[name]),
    }),
  }
}

/** Calls that built the same code in the same way are one group. Where that was not recorded, those of one line are. */
export function builds({ source }: RunReader, scope: Scope): Population {
  const { builds: described = [], strings } = source.header
  const lines = new Lines(source.header)
  const firstCalls = new Map<number, { api: string; line: number; status: number }>()
  // Each process describes its own builds.
  const firstAlike = new Map<string, number>()
  const groupOfBuild = (build: number, api: number, status: number) => {
    const { code, options, kernels } = described[build]
    const key = JSON.stringify([api, status, code, options, kernels])
    return firstAlike.get(key) ?? firstAlike.set(key, build).get(key)!
  }
  const groupsOf: GroupsOf = (first, end, members) => {
    const { target, site, status, name } = source.load('calls', ['target', 'site', 'status', 'name'], first, end)
    const groupOf = new Uint32Array(end - first)
    for (const row of members) {
      const line = lines.of(site[row])
      const group = (groupOf[row] =
        target[row] === none
          ? described.length + 2 * line + Number(status[row] < 0)
          : groupOfBuild(target[row], name[row], status[row]))
      if (!firstCalls.has(group)) firstCalls.set(group, { api: strings[name[row]], line, status: status[row] })
    }
    return groupOf
  }
  return {
    ...callsInRoles(source, scope, isBuild, groupsOf),
    groupCount: described.length + 2 * lines.count,
    describe(group) {
      const { api, line, status } = firstCalls.get(group)!
      const { options = null, kernels = null, log = null } = described.at(group) ?? {}
      return { name: api, site: lines.title(line), options, kernels, error: status < 0 ? errorName(status) : null, log }
    },
  }
}

/** Each time that a region was open, on the host's clock. */
export function regions({ source }: RunReader, scope: Scope): Population {
  const holds = callTest(source, scope)
  const { regions: all, strings } = source.header
  const listed = all.filter(({ rangeCount }) => rangeCount === undefined)
  const names = [...new Set(all.map(({ name }) => name))]
  const groupOf = new Map(names.map((name, group) => [name, group]))
  const commandCounts = new Float64Array(names.length)
  // Rows of the header's stretches follow those of `ranges`.
  const firstListed = source.lengths.ranges
  function* blocks(): Generator<Block> {
    for (const rows of scan(source, 'ranges', ['name', 'thread', 'mark', 'startNs', 'endNs'])) {
      const { first, length, startNs } = rows
      const endNs = rows.endNs.map((ns) => (ns >= 0 ? ns : source.header.endNs))
      const members = rowsWhere(length, (row) => !rows.mark[row] && holds(startNs[row], endNs[row], rows.thread[row]))
      const groups = rows.name.map((name) => groupOf.get(strings[name]) ?? 0)
      yield { first, members, groupOf: groups, startNs, endNs, transfers: null }
    }
    yield {
      first: firstListed,
      members: rowsWhere(listed.length, (row) => holds(listed[row].startNs, listed[row].endNs)),
      groupOf: Uint32Array.from(listed, ({ name }) => groupOf.get(name)!),
      startNs: Float64Array.from(listed, ({ startNs }) => startNs),
      endNs: Float64Array.from(listed, ({ endNs }) => endNs),
      transfers: null,
    }
  }
  const countsIn = ({ first, groupOf: { length } }: Block) =>
    first < firstListed
      ? source.load('ranges', ['commandCount'], first, first + length).commandCount
      : listed.map(({ firstCommand, endCommand }) => endCommand - firstCommand)
  return {
    groupCount: names.length,
    blocks,
    observe(block) {
      const counts = countsIn(block)
      for (const row of block.members) commandCounts[block.groupOf[row]] += counts[row]
    },
    commandOf(row) {
      const value = (name: 'firstCommand' | 'endCommand') =>
        row < firstListed ? valueAt(source, 'ranges', name, row) : listed[row - firstListed][name]
      return value('firstCommand') < value('endCommand') ? value('firstCommand') : null
    },
    describe: (group) => ({ name: names[group], commands: commandCounts[group] }),
  }
}
