import { commandsOfScope } from '../analysis/figures/scope-commands.ts'
import { firstAbove, rowsWhere } from '../columns/order.ts'
import type { RunReader } from '../run-reader.ts'
import { Direction, isTransfer, isWork, Kind, type TraceHeader } from '../trace/model.ts'
import { commandOfCall } from '../trace/pick.ts'
import { stretchesOf, type Scope } from '../trace/scope.ts'
import { scan, type TraceSource } from '../trace/source.ts'
import { bandwidthColumns, type BandwidthColumns } from './bandwidth.ts'
import { directionNames, directionWords, exactTerm } from './search-terms.ts'
import type { Group, Grouping } from './statistics-model.ts'

/** Consecutive commands or calls, each with a duration and the number of its group. */
export interface Block {
  readonly first: number
  /** The rows that count, from 0 at `first`. */
  readonly members: Uint32Array
  readonly groupOf: Uint8Array | Uint32Array
  readonly startNs: Float64Array
  readonly endNs: Float64Array
  /** Null where no member moves bytes. */
  readonly transfers: BandwidthColumns | null
}

/** What one grouping of statistics counts. A new grouping is a new case of `populationOf`. */
export interface Population {
  readonly groupCount: number
  /** Each call begins a new pass. */
  blocks(): Iterable<Block>
  commandOf(row: number): number | null
  describe(group: number): Pick<Group, 'name' | 'direction' | 'search'>
}

export function populationOf(run: RunReader, scope: Scope, by: Grouping): Population {
  const { strings, queues } = run.source.header
  const named = (name: string, search: string | null) => ({ name, direction: Direction.none, search })
  switch (by) {
    case 'kernel':
      return {
        ...commandsOfKind(run, scope, (kind) => kind === Kind.kernel, 'name'),
        groupCount: strings.length,
        describe: (name) => named(strings[name], `kind:kernel ${exactTerm('name', strings[name])}`),
      }
    case 'transfer':
      return {
        ...commandsOfKind(run, scope, isTransfer, 'direction'),
        groupCount: directionNames.length,
        describe: (direction) => ({
          name: directionNames[direction],
          direction,
          search: `is:${directionWords[direction]}`,
        }),
      }
    case 'queue':
      return {
        ...commandsOfKind(run, scope, isWork, 'queue'),
        groupCount: queues.length,
        describe: (queue) => named(queues[queue].name, exactTerm('queue', queues[queue].name)),
      }
    case 'call':
      return {
        groupCount: strings.length,
        blocks: () => callBlocks(run.source, scope),
        commandOf: (call) => commandOfCall(run.source, call),
        describe: (group) => named(strings[group], null),
      }
  }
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

const timeColumns = ['startNs', 'endNs'] as const

function commandsOfKind(
  { source, remember }: RunReader,
  scope: Scope,
  wanted: (kind: number) => boolean,
  by: 'name' | 'direction' | 'queue',
): Pick<Population, 'blocks' | 'commandOf'> {
  const kinds = Uint8Array.from(Object.values(Kind), (each) => Number(wanted(each)))
  const inScope = commandsOfScope(source, scope, remember)
  function* blocks(): Generator<Block> {
    for (const { first, end } of inScope.blocks()) {
      const members = listMembers(inScope.maskIn(first), source.load('commands', ['kind'], first, end).kind, kinds)
      if (members.length === 0) continue
      const rows = source.load('commands', [by, ...(by === 'name' ? timeColumns : bandwidthColumns)], first, end)
      const { startNs, endNs } = rows
      yield { first, members, groupOf: rows[by], startNs, endNs, transfers: by === 'name' ? null : rows }
    }
  }
  return { blocks, commandOf: (command) => command }
}

function* callBlocks(source: TraceSource, scope: Scope): Generator<Block> {
  const holds = callTest(source.header, scope)
  for (const { enterNs, exitNs, first, length } of scan(source, 'calls', ['enterNs', 'exitNs'])) {
    const members = rowsWhere(length, (call) => holds(enterNs[call], exitNs[call]))
    if (members.length === 0) continue
    const { name } = source.load('calls', ['name'], first, first + length)
    yield { first, members, groupOf: name, startNs: enterNs, endNs: exitNs, transfers: null }
  }
}

/** A region holds the calls that any thread entered while it was open; a range holds those in progress in it. */
function callTest(header: TraceHeader, scope: Scope): (enterNs: number, exitNs: number) => boolean {
  if (scope.type === 'run') return () => true
  if (scope.type === 'range') {
    const { startNs, endNs } = scope
    return (enterNs, exitNs) => enterNs < endNs && !(enterNs < startNs && exitNs <= startNs)
  }
  const regions = stretchesOf(header, scope)
    .filter(({ startNs }) => !Number.isNaN(startNs))
    .sort((a, b) => a.startNs - b.startNs)
  const starts = Float64Array.from(regions, (region) => region.startNs)
  let reach = 0
  const reaches = Float64Array.from(
    regions,
    ({ endNs }) => (reach = Math.max(reach, Number.isNaN(endNs) ? Infinity : endNs)),
  )
  return (enterNs) => {
    const opened = firstAbove(starts, enterNs)
    return opened > 0 && enterNs <= reaches[opened - 1]
  }
}
