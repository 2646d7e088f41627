import { firstAbove, rowsWhere } from '../columns/order.ts'
import { Direction, isTransfer, isWork, Kind, none, Role, type Trace } from '../trace/model.ts'
import { commandsInScope, isNamed, stretchesOf, type Scope } from '../trace/scope.ts'
import { MovedBytes } from './bandwidth.ts'
import { blockRows, blocksOf } from './blocks.ts'
import { valueAt } from './pick.ts'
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
  readonly movedBytes: MovedBytes | null
}

export interface Population {
  /** Of members and others. */
  readonly rowCount: number
  readonly groupCount: number
  /** For one pass. */
  readonly blocks: Iterable<Block>
  commandOf(row: number): number | null
  describe(group: number): Pick<Group, 'name' | 'direction' | 'search'>
}

export function populationOf(trace: Trace, scope: Scope, by: Grouping): Population {
  const { calls, strings, queues } = trace
  const named = (name: string, search: string | null) => ({ name, direction: Direction.none, search })
  switch (by) {
    case 'kernel':
      return {
        ...commandsOfKind(trace, scope, (kind) => kind === Kind.kernel, 'name'),
        groupCount: strings.length,
        describe: (name) => named(strings[name], `kind:kernel ${exactTerm('name', strings[name])}`),
      }
    case 'transfer':
      return {
        ...commandsOfKind(trace, scope, isTransfer, 'direction'),
        groupCount: directionNames.length,
        describe: (direction) => ({
          name: directionNames[direction],
          direction,
          search: `is:${directionWords[direction]}`,
        }),
      }
    case 'queue':
      return {
        ...commandsOfKind(trace, scope, isWork, 'queue'),
        groupCount: queues.length,
        describe: (queue) => named(queues[queue].name, exactTerm('queue', queues[queue].name)),
      }
    case 'call':
      return {
        rowCount: calls.length,
        groupCount: strings.length,
        blocks: callBlocks(trace, scope),
        commandOf(call) {
          const target = valueAt(calls, 'target', call)
          return valueAt(calls, 'role', call) === Role.enqueue && target !== none ? target : null
        },
        describe: (group) => named(strings[group], null),
      }
  }
}

/** The rows in scope whose kind has a 1 in `wanted`. It has no branch, as kinds follow no pattern that predicts well. */
function listMembers(inScope: Uint8Array, kind: Uint8Array, wanted: Uint8Array, room: Uint32Array): Uint32Array {
  let count = 0
  for (let row = 0; row < kind.length; row++) {
    room[count] = row
    count += inScope[row] & wanted[kind[row]]
  }
  return room.subarray(0, count)
}

function commandsOfKind(
  trace: Trace,
  scope: Scope,
  wanted: (kind: number) => boolean,
  by: 'name' | 'direction' | 'queue',
) {
  const kinds = Uint8Array.from(Object.values(Kind), (each) => Number(wanted(each)))
  const room = new Uint32Array(Math.min(blockRows, trace.commands.length))
  // A region names its commands by their ids in the whole run.
  const inRegion = isNamed(scope) ? commandsInScope(trace, scope) : null
  function* blocks(): Generator<Block> {
    for (const { first, rows } of blocksOf(trace.commands)) {
      const inScope =
        inRegion?.subarray(first, first + rows.length) ?? commandsInScope({ ...trace, commands: rows }, scope)
      if (!inScope.includes(1)) continue
      const members = listMembers(inScope, rows.kind, kinds, room)
      if (members.length === 0) continue
      const movedBytes = by === 'name' ? null : new MovedBytes(trace, rows)
      yield { first, members, groupOf: rows[by], startNs: rows.startNs, endNs: rows.endNs, movedBytes }
    }
  }
  return { rowCount: trace.commands.length, blocks: blocks(), commandOf: (command: number) => command }
}

function* callBlocks(trace: Trace, scope: Scope): Generator<Block> {
  const all = new Uint32Array(Math.min(blockRows, trace.calls.length)).map((_, row) => row)
  const holds = scope.type === 'run' ? null : callTest(trace, scope)
  for (const { first, rows } of blocksOf(trace.calls)) {
    const { enterNs, exitNs, length } = rows
    const members = holds ? rowsWhere(length, (call) => holds(enterNs[call], exitNs[call])) : all.subarray(0, length)
    if (members.length > 0)
      yield { first, members, groupOf: rows.name, startNs: enterNs, endNs: exitNs, movedBytes: null }
  }
}

/** A region holds the calls that any thread entered while it was open; a range holds those in progress in it. */
function callTest(trace: Trace, scope: Exclude<Scope, { type: 'run' }>): (enterNs: number, exitNs: number) => boolean {
  if (scope.type === 'range') {
    const { startNs, endNs } = scope
    return (enterNs, exitNs) => enterNs < endNs && !(enterNs < startNs && exitNs <= startNs)
  }
  const regions = stretchesOf(trace, scope)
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
