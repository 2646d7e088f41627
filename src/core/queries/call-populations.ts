import { callTest } from '../analysis/usage/call-scope.ts'
import { Lines } from '../analysis/usage/lines.ts'
import { rowsWhere } from '../columns/order.ts'
import type { RunReader } from '../run-reader.ts'
import { errorName } from '../trace/error-names.ts'
import { Role, none } from '../trace/model.ts'
import { commandOfCall } from '../trace/pick.ts'
import type { Scope } from '../trace/scope.ts'
import { scan, type TraceSource } from '../trace/source.ts'
import type { Block, Population } from './populations.ts'

type GroupsOf = (first: number, end: number, members: Uint32Array) => Block['groupOf']

function callsInRole(
  source: TraceSource,
  scope: Scope,
  wanted: number | 'any',
  groupsOf: GroupsOf,
): Pick<Population, 'blocks' | 'commandOf'> {
  const holds = callTest(source.header, scope)
  function* blocks(): Generator<Block> {
    for (const { role, first, length } of scan(source, 'calls', ['role'])) {
      if (wanted !== 'any' && !role.includes(wanted)) continue
      const { enterNs, exitNs } = source.load('calls', ['enterNs', 'exitNs'], first, first + length)
      const members = rowsWhere(
        length,
        (row) => (wanted === 'any' || role[row] === wanted) && holds(enterNs[row], exitNs[row]),
      )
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
  ...callsInRole(source, scope, 'any', (first, end) => source.load('calls', ['name'], first, end).name),
  groupCount: source.header.strings.length,
  describe: (name) => ({ name: source.header.strings[name] }),
})

export function callsBySite({ source }: RunReader, scope: Scope): Population {
  const lines = new Lines(source.header)
  const functions: Set<number>[] = []
  return {
    ...callsInRole(source, scope, 'any', (first, end) =>
      source.load('calls', ['site'], first, end).site.map((site) => lines.of(site)),
    ),
    groupCount: lines.count,
    observe({ first, members, groupOf }) {
      const { name } = source.load('calls', ['name'], first, first + groupOf.length)
      for (const row of members) (functions[groupOf[row]] ??= new Set()).add(name[row])
    },
    describe: (line) => ({
      ...lines.describe(line),
      calls: Array.from(functions[line], (name) => source.header.strings[name]),
    }),
  }
}

/** Calls that built the same code in the same way are one group. Where that was not recorded, those of one line are. */
export function builds({ source }: RunReader, scope: Scope): Population {
  const { builds: described = [], strings } = source.header
  const lines = new Lines(source.header)
  const firstCalls = new Map<number, { api: string; line: number; status: number }>()
  const groupsOf: GroupsOf = (first, end, members) => {
    const { target, site, status, name } = source.load('calls', ['target', 'site', 'status', 'name'], first, end)
    const groupOf = new Uint32Array(end - first)
    for (const row of members) {
      const line = lines.of(site[row])
      const group = (groupOf[row] =
        target[row] === none ? described.length + 2 * line + Number(status[row] < 0) : target[row])
      if (!firstCalls.has(group)) firstCalls.set(group, { api: strings[name[row]], line, status: status[row] })
    }
    return groupOf
  }
  return {
    ...callsInRole(source, scope, Role.build, groupsOf),
    groupCount: described.length + 2 * lines.count,
    describe(group) {
      const { api, line, status } = firstCalls.get(group)!
      const { options = null, kernels = null, log = null } = described.at(group) ?? {}
      return { name: api, site: lines.title(line), options, kernels, error: status < 0 ? errorName(status) : null, log }
    },
  }
}

/** Each time that a region was open, on the host's clock. */
export function regions({ source: { header } }: RunReader, scope: Scope): Population {
  const holds = callTest(header, scope)
  const all = header.regions.filter(({ startNs, endNs }) => holds(startNs, endNs))
  const byName = [...Map.groupBy(all, ({ name }) => name)]
  const stretches = byName.flatMap(([, own], group) => own.map((region) => ({ ...region, group })))
  const block: Block = {
    first: 0,
    members: Uint32Array.from(stretches.keys()),
    groupOf: Uint32Array.from(stretches, ({ group }) => group),
    startNs: Float64Array.from(stretches, ({ startNs }) => startNs),
    endNs: Float64Array.from(stretches, ({ endNs }) => endNs),
    transfers: null,
  }
  return {
    groupCount: byName.length,
    blocks: () => [block],
    commandOf: (row) => (stretches[row].firstCommand < stretches[row].endCommand ? stretches[row].firstCommand : null),
    describe(group) {
      const [name, own] = byName[group]
      return { name, commands: own.reduce((sum, { firstCommand, endCommand }) => sum + endCommand - firstCommand, 0) }
    },
  }
}
