import type { TraceHeader } from '../../trace/header.ts'
import { none } from '../../trace/model.ts'
import type { TraceSource } from '../../trace/source.ts'

const callsSearched = 1024
/** How near to the launch's END the query must return for that to be no chance. */
const togetherNs = 5_000_000

/** The name of the calls that fetch a program's binary. They have the role of a build, but build no new program. */
export const binaryQueryIn = ({ strings }: TraceHeader): number => strings.indexOf('clGetProgramInfo')

/** For how long a launch was kept from ending while the next program's binary was fetched, as libraries do to cache it. */
export function heldByCompilerNs(source: TraceSource, command: number): number {
  const row = source.load('commands', ['call', 'startNs', 'endNs'], command, command + 1)
  const [enqueue, startNs, endNs] = [row.call[0], row.startNs[0], row.endNs[0]]
  if (enqueue === none) return 0
  const binaryQuery = binaryQueryIn(source.header)
  const calls = source.load('calls', ['name', 'enterNs', 'exitNs'], enqueue, enqueue + callsSearched)
  const query = calls.name.findIndex(
    (name, call) => name === binaryQuery && Math.abs(calls.exitNs[call] - endNs) <= togetherNs,
  )
  return query < 0 ? 0 : Math.max(endNs - Math.max(startNs, calls.enterNs[query]), 0)
}
