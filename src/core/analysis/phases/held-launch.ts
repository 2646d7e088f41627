import { none, Role } from '../../trace/model.ts'
import { valueAt } from '../../trace/pick.ts'
import type { TraceSource } from '../../trace/source.ts'

const callsSearched = 1024
/** How near to the launch's END the thread must come back for that to be no chance. */
const togetherNs = 5_000_000

/**
 * For how long a launch was kept from ending while its thread fetched the binary of the next program, as libraries do to
 * cache it. That query is not recorded. It shows as a pause after a build, which ends when the launch does.
 */
export function heldByCompilerNs(source: TraceSource, command: number): number {
  const row = source.load('commands', ['call', 'startNs', 'endNs'], command, command + 1)
  const [enqueue, startNs, endNs] = [row.call[0], row.startNs[0], row.endNs[0]]
  if (enqueue === none) return 0
  const own = valueAt(source, 'calls', 'thread', enqueue)
  const columns = ['role', 'thread', 'enterNs', 'exitNs'] as const
  const { role, thread, enterNs, exitNs, length } = source.load('calls', columns, enqueue, enqueue + callsSearched)
  let previous = 0
  for (let call = 1; call < length && enterNs[call] <= endNs + togetherNs; call++) {
    if (thread[call] !== own) continue
    if (enterNs[call] >= endNs - togetherNs)
      return role[previous] === Role.build ? Math.max(endNs - Math.max(startNs, exitNs[previous]), 0) : 0
    previous = call
  }
  return 0
}
