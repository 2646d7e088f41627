import { skippedDurations, type SkippedDurations } from '../analysis/figures/estimates/skipped-durations.ts'
import { commandsOfScope } from '../analysis/figures/scope-commands.ts'
import { limitsLookup } from '../analysis/usage/kernel-limits.ts'
import { LaunchSizes } from '../analysis/usage/launch-sizes.ts'
import { Lines } from '../analysis/usage/lines.ts'
import type { RunReader } from '../run-reader.ts'
import { isTransfer, isWork, Kind, none } from '../trace/model.ts'
import { pickRows, valueAt } from '../trace/pick.ts'
import type { Scope } from '../trace/scope.ts'
import { bandwidthColumns, type BandwidthColumns } from './bandwidth.ts'
import { directionNames, directionWords, exactTerm } from './search-terms.ts'
import type { Group, GroupFacts } from './statistics-model.ts'

/** Consecutive commands or calls, each with a duration and the number of its group. */
export interface Block {
  readonly first: number
  /** The rows that count, from 0 at `first`. */
  readonly members: Uint32Array
  readonly groupOf: Uint8Array | Uint32Array | Int32Array
  readonly startNs: Float64Array
  readonly endNs: Float64Array
  /** Null where no member moves bytes. */
  readonly transfers: BandwidthColumns | null
  /** Only of a run in which the recorder skipped some commands. */
  readonly skipped?: () => SkippedDurations
}

/** What one grouping of statistics counts. */
export interface Population {
  readonly groupCount: number
  /** Whether each group gets its bandwidth by size. */
  readonly bySize?: boolean
  /** Each call begins a new pass. */
  blocks(): Iterable<Block>
  /** Sees each block once, before any group is described. */
  observe?(block: Block): void
  commandOf(row: number): number | null
  describe(group: number): Pick<Group, 'name'> & Partial<Pick<Group, 'direction' | 'search'>> & GroupFacts
}

/** The rows in scope whose kind has a 1 in `wanted`. It has no branch, as kinds follow no pattern that predicts well. */
function listMembers(inScope: Uint8Array, kind: Uint8Array, wanted: Uint8Array): Uint32Array {
  const members = new Uint32Array(kind.length)
  let count = 0
  for (let row = 0; row < kind.length; row++) {
    members[count] = row
    count += inScope[row] & wanted[kind[row]]
  }
  return members.subarray(0, count)
}

function commandsOfKind(
  { source, remember }: RunReader,
  scope: Scope,
  wanted: (kind: number) => boolean,
  read: (first: number, end: number) => Omit<Block, 'first' | 'members'>,
): Pick<Population, 'blocks' | 'commandOf'> {
  const kinds = Uint8Array.from(Object.values(Kind), (each) => Number(wanted(each)))
  const inScope = commandsOfScope(source, scope, remember)
  const skippedIn = skippedDurations({ source, remember })
  function* blocks(): Generator<Block> {
    for (const { first, end } of inScope.blocks()) {
      const members = listMembers(inScope.maskIn(first), source.load('commands', ['kind'], first, end).kind, kinds)
      const skipped = skippedIn ? () => skippedIn(first, end) : undefined
      if (members.length > 0) yield { first, members, skipped, ...read(first, end) }
    }
  }
  return { blocks, commandOf: (command) => command }
}

const withBandwidth =
  ({ source }: RunReader, by: 'direction' | 'queue') =>
  (first: number, end: number) => {
    const rows = source.load('commands', [by, ...bandwidthColumns], first, end)
    return { groupOf: rows[by], startNs: rows.startNs, endNs: rows.endNs, transfers: rows }
  }

const compilingLaunchesOf = (run: RunReader) =>
  run.phases().devices.flatMap((device) => device?.compilingLaunches ?? [])

/** Times in which a launch that compiled its kernel starts only once that is done. */
function runningTimes(run: RunReader, first: number, end: number): Pick<Block, 'startNs' | 'endNs' | 'transfers'> {
  const { startNs, endNs } = run.source.load('commands', ['startNs', 'endNs'], first, end)
  const compiling = compilingLaunchesOf(run).filter(({ command }) => command >= first && command < end)
  const laterNs = compiling.length > 0 ? startNs.slice() : startNs
  for (const { command, excessNs } of compiling) laterNs[command - first] += excessNs
  return { startNs: laterNs, endNs, transfers: null }
}

const mostLaunchSizes = 16

export function kernels(run: RunReader, scope: Scope): Population {
  const { source, remember } = run
  const { strings, queues: queueList } = source.header
  const sizes = new LaunchSizes(source)
  const limitsOf = limitsLookup(source.header)
  const deviceOfQueue = Uint32Array.from(queueList, ({ device }) => device)
  const compilingNs = new Map<number, number>()
  const inScope = commandsOfScope(source, scope, remember)
  for (const { command, excessNs } of compilingLaunchesOf(run).filter((launch) => inScope.has(launch.command))) {
    const name = valueAt(source, 'commands', 'name', command)
    compilingNs.set(name, (compilingNs.get(name) ?? 0) + excessNs)
  }
  const read = (first: number, end: number) => ({
    groupOf: source.load('commands', ['name'], first, end).name,
    ...runningTimes(run, first, end),
  })
  return {
    ...commandsOfKind(run, scope, (kind) => kind === Kind.kernel, read),
    groupCount: strings.length,
    observe({ first, members, groupOf, startNs, endNs }) {
      const { detail, queue } = source.load('commands', ['detail', 'queue'], first, first + groupOf.length)
      for (let i = 0; i < members.length; i++) {
        const row = members[i]
        sizes.add(groupOf[row], detail[row], deviceOfQueue[queue[row]], endNs[row] - startNs[row])
      }
    },
    describe(name) {
      const launches = sizes.of(name).slice(0, mostLaunchSizes)
      return {
        name: strings[name],
        search: `kind:kernel ${exactTerm('name', strings[name])}`,
        launches,
        otherLaunches: launches.reduce((rest, { count }) => rest - count, sizes.countOf(name)),
        limits: launches.length > 0 ? limitsOf(strings[name], launches[0].device) : null,
        compilingNs: compilingNs.get(name) ?? 0,
      }
    },
  }
}

export const transfers = (run: RunReader, scope: Scope): Population => ({
  ...commandsOfKind(run, scope, isTransfer, withBandwidth(run, 'direction')),
  groupCount: directionNames.length,
  bySize: true,
  describe: (direction) => ({ name: directionNames[direction], direction, search: `is:${directionWords[direction]}` }),
})

export function queues(run: RunReader, scope: Scope): Population {
  const names = run.source.header.queues.map(({ name }) => name)
  return {
    ...commandsOfKind(run, scope, isWork, withBandwidth(run, 'queue')),
    groupCount: names.length,
    describe: (queue) => ({ name: names[queue], search: exactTerm('queue', names[queue]) }),
  }
}

export function commandsBySite(run: RunReader, scope: Scope): Population {
  const { source } = run
  const lines = new Lines(source.header)
  const read = (first: number, end: number) => {
    const { call } = source.load('commands', ['call'], first, end)
    const { site } = pickRows(source, 'calls', ['site'], call)
    const groupOf = site.map((each, row) => lines.of(call[row] === none ? none : each))
    return { groupOf, ...runningTimes(run, first, end) }
  }
  return {
    ...commandsOfKind(run, scope, isWork, read),
    groupCount: lines.count,
    describe: (line) => lines.describe(line),
  }
}
