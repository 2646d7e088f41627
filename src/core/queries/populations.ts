import { firstAbove } from '../columns/order.ts'
import { Direction, isTransfer, isWork, Kind, none, Role, type Trace } from '../trace/model.ts'
import { commandsInScope, type Scope } from '../trace/scope.ts'
import { MovedBytes } from './bandwidth.ts'
import { directionNames, directionWords, exactTerm } from './search-terms.ts'
import type { Group, Grouping } from './statistics-model.ts'

/** Rows of commands or calls, each with a duration and the number of its group. */
export interface Population {
  /** 1 for each row that counts. The reader may overwrite it. */
  readonly members: Uint8Array
  readonly groupOf: Uint8Array | Uint32Array
  readonly groupCount: number
  readonly startNs: Float64Array
  readonly endNs: Float64Array
  readonly movedBytes: MovedBytes | null
  commandOf(row: number): number | null
  describe(group: number): Pick<Group, 'name' | 'direction' | 'search'>
}

export function populationOf(trace: Trace, scope: Scope, by: Grouping): Population {
  const { commands, strings, queues } = trace
  const named = (name: string, search: string | null) => ({ name, direction: Direction.none, search })
  switch (by) {
    case 'kernel':
      return {
        ...commandsOfKind(trace, scope, (kind) => kind === Kind.kernel),
        groupOf: commands.name,
        groupCount: strings.length,
        movedBytes: null,
        describe: (name) => named(strings[name], `kind:kernel ${exactTerm('name', strings[name])}`),
      }
    case 'transfer':
      return {
        ...commandsOfKind(trace, scope, isTransfer),
        groupOf: commands.direction,
        groupCount: directionNames.length,
        movedBytes: new MovedBytes(trace, commands),
        describe: (direction) => ({
          name: directionNames[direction],
          direction,
          search: `is:${directionWords[direction]}`,
        }),
      }
    case 'queue':
      return {
        ...commandsOfKind(trace, scope, isWork),
        groupOf: commands.queue,
        groupCount: queues.length,
        movedBytes: new MovedBytes(trace, commands),
        describe: (queue) => named(queues[queue].name, exactTerm('queue', queues[queue].name)),
      }
    case 'call': {
      const { name, enterNs, exitNs, role, target } = trace.calls
      return {
        members: callsInScope(trace, scope),
        groupOf: name,
        groupCount: strings.length,
        startNs: enterNs,
        endNs: exitNs,
        movedBytes: null,
        commandOf: (call) => (role[call] === Role.enqueue && target[call] !== none ? target[call] : null),
        describe: (group) => named(strings[group], null),
      }
    }
  }
}

function commandsOfKind(trace: Trace, scope: Scope, wanted: (kind: number) => boolean) {
  const { kind, startNs, endNs } = trace.commands
  const members = commandsInScope(trace, scope)
  const kinds = Uint8Array.from(Object.values(Kind), (each) => Number(wanted(each)))
  for (let command = 0; command < members.length; command++) members[command] &= kinds[kind[command]]
  return { members, startNs, endNs, commandOf: (command: number) => command }
}

/** A region holds the calls that any thread entered while it was open; a range holds those in progress in it. */
function callsInScope(trace: Trace, scope: Scope): Uint8Array {
  const members = new Uint8Array(trace.calls.length)
  if (scope.type === 'run') return members.fill(1)
  const { enterNs, exitNs } = trace.calls
  if (scope.type === 'range') {
    for (let call = 0; call < members.length; call++) {
      const overBefore = enterNs[call] < scope.startNs && exitNs[call] <= scope.startNs
      if (enterNs[call] < scope.endNs && !overBefore) members[call] = 1
    }
    return members
  }
  const regions = trace.regions
    .filter(({ name, startNs }) => name === scope.name && !Number.isNaN(startNs))
    .sort((a, b) => a.startNs - b.startNs)
  const starts = Float64Array.from(regions, (region) => region.startNs)
  let reach = 0
  const reaches = Float64Array.from(
    regions,
    ({ endNs }) => (reach = Math.max(reach, Number.isNaN(endNs) ? Infinity : endNs)),
  )
  for (let call = 0; call < members.length; call++) {
    const opened = firstAbove(starts, enterNs[call])
    if (opened > 0 && enterNs[call] <= reaches[opened - 1]) members[call] = 1
  }
  return members
}
