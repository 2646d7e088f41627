import { Kind, isWork, movesBytes, type Region, type Trace, type TraceHeader } from '../../trace/model.ts'
import type { Scope } from '../../trace/scope.ts'

export const mainPhase = { type: 'region', name: 'main-phase' } as const

const isMain = (kind: number) => kind === Kind.kernel || movesBytes(kind)

/**
 * Tells a captured program's set-up and tear-down from the rest, as three regions. They are the maps, fills and
 * migrations before the first and after the last kernel, write, read or copy: pinning memory alone can take longer than
 * the pipeline that it serves. A trace with no such commands, or of several processes, stays as it is.
 */
export function withPhases(trace: Trace): Trace {
  const { kind, call, startNs, endNs, length } = trace.commands
  const first = kind.findIndex(isMain)
  const end = kind.findLastIndex(isMain) + 1
  if (first < 0 || trace.regions.length > 0 || trace.processes.length > 1) return trace
  if (!kind.subarray(0, first).some(isWork) && !kind.subarray(end).some(isWork)) return trace

  const fromNs = Math.min(trace.calls.enterNs[call[first]], startNs[first] >= 0 ? startNs[first] : Infinity)
  const toNs = endNs.subarray(first, end).reduce((last, time) => (time > last ? time : last), fromNs)
  const thread = trace.calls.thread[call[first]]
  const region = (name: string, startNs: number, endNs: number, firstCommand: number, endCommand: number): Region[] =>
    firstCommand < endCommand ? [{ name, measured: false, thread, startNs, endNs, firstCommand, endCommand }] : []
  const regions = [
    ...region('set-up', 0, fromNs, 0, first),
    ...region(mainPhase.name, fromNs, toNs, first, end),
    ...region('tear-down', toNs, trace.endNs, end, length),
  ]
  return { ...trace, regions }
}

/** For the whole of a run that has phases, the part between set-up and tear-down; else null. */
export function mainPhaseOf({ regions }: TraceHeader, scope: Scope): Scope | null {
  return scope.type === 'run' && regions.some(({ name }) => name === mainPhase.name) ? mainPhase : null
}
